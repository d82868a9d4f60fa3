#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/host/host_clock.h"
#include "kernels/live_ring.h"
#include "models/core/variable.h"
#include "sim/plan/world/platform.h"
#include "sim/wire/elements.h"

namespace hilsense {

/// One entry of `variables`.
struct VariablePlan {
  std::string name;
  std::string unit;
  std::uint32_t count = 1;
  std::vector<std::string> names;
  VariableSource source;
  bool is_live = false;
  bool is_shaft = false;  // a signal follows its integral

  std::optional<Rate> rate;  // of its topic, if the file gives one
  bool has_topic = true;

  // Of a live one
  std::int64_t max_age_ns = never;
  OnStale on_stale = OnStale::hold;
  std::string plant;  // that writes it, if any
  std::uint32_t depth = 1;

  /// That of its topic, and of its faults.
  std::string source_name() const;
  LiveRing::Shape ring_shape() const {
    constexpr std::int64_t heading = VariableSource::heading_numbers;
    return LiveRing::Shape::of(source.input, depth, heading + 2 * std::int64_t{count},
                               heading + count);
  }
};

class Variables {
 public:
  struct Found : Elements {
    std::uint32_t variable;
  };

  void add(VariablePlan variable);
  /// Such as cell_v[3]. Throws InputError with the nearest valid name.
  Found find(std::string_view text) const;
  std::optional<std::uint32_t> place_of(std::string_view name) const;

  std::size_t size() const { return all_.size(); }
  VariablePlan& operator[](std::size_t place) { return all_[place]; }
  const VariablePlan& operator[](std::size_t place) const { return all_[place]; }
  auto begin() { return all_.begin(); }
  auto end() { return all_.end(); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  std::vector<VariablePlan> all_;
  std::map<std::string, std::uint32_t, std::less<>> places_;
};

}  // namespace hilsense
