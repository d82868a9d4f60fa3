// What rank 0 knows of each rank, and what that comes to for the whole run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <hilsense/v1/shards.pb.h>

namespace hilsense {

struct Member {
  std::string route;    // its connection; empty until it has come, and for rank 0
  std::string address;  // an endpoint on its host, as the other hosts reach that
  std::string clock_id;
  std::optional<v1::Describe> description;
  std::int64_t lead_ns = 0;
  v1::Stats stats;
  bool takes_orders = false;
  bool is_complete = false;
  std::optional<v1::End> end;
  std::int64_t heard_ns = 0;
};

/// Each of these needs every member's description. Topics and endpoints are in the order of the
/// ranks. This one throws InputError if no subscriber could reach them all.
v1::RankOrder::Roster roster_of(const std::vector<Member>& members);
v1::Stats stats_of(const std::vector<Member>& members);
/// Needs every member's end too.
v1::End end_of(const std::vector<Member>& members);

}  // namespace hilsense
