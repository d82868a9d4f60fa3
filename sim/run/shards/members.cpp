#include "sim/run/shards/members.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

/// An address that stands for every interface would lead a subscriber to the wrong host.
std::string public_name(const std::string& endpoint, const Member& member) {
  return is_local(member.address) ? endpoint : reachable_endpoint(endpoint, member.address);
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

void add_counts(const Member& member, google::protobuf::RepeatedPtrField<v1::TopicCounts>& all) {
  if (member.stats.topics_size() == member.description->topics_size())
    return all.MergeFrom(member.stats.topics());
  for (const v1::TopicInfo& info : member.description->topics()) all.Add()->set_topic(info.topic());
}

}  // namespace

v1::RankOrder::Roster roster_of(const std::vector<Member>& members) {
  v1::RankOrder::Roster roster;
  v1::Describe& whole = *roster.mutable_description() = *members[0].description;
  whole.clear_topics();
  whole.clear_endpoints();
  if (!whole.control_endpoint().empty())
    whole.set_control_endpoint(public_name(whole.control_endpoint(), members[0]));
  const bool spans_hosts = std::ranges::any_of(
      members, [&](const Member& member) { return member.clock_id != members[0].clock_id; });
  // No subscriber shares a clock with all of them.
  if (spans_hosts) whole.set_clock_id("several");

  std::vector<std::string> backends;
  std::vector<std::string> pacers;
  for (const Member& member : members) {
    const v1::Describe& part = *member.description;
    for (const v1::TopicInfo& info : part.topics())
      (*whole.add_topics() = info).set_endpoint(public_name(info.endpoint(), member));
    for (const v1::EndpointInfo& info : part.endpoints()) {
      if (spans_hosts && !is_local(member.address) && is_local(info.endpoint())) {
        throw InputError(fmt::format(
            "the ranks are on several hosts, and only its own can reach rank {} on {}; publish on "
            "tcp://0.0.0.0:PORT",
            roster.topics_size(), printable(info.endpoint())));
      }
      (*whole.add_endpoints() = info).set_endpoint(public_name(info.endpoint(), member));
    }
    roster.add_topics(static_cast<std::uint32_t>(part.topics_size()));
    roster.add_endpoints(static_cast<std::uint32_t>(part.endpoints_size()));
    add_once(backends, part.backend());
    add_once(pacers, part.pacer());
  }
  whole.set_backend(fmt::format("{} on {} ranks", joined(backends, ", "), members.size()));
  whole.set_pacer(joined(pacers, ", "));
  return roster;
}

v1::Stats stats_of(const std::vector<Member>& members) {
  v1::Stats whole;
  *whole.mutable_plants() = members[0].stats.plants();
  for (const Member& member : members) {
    add_counts(member, *whole.mutable_topics());
    for (const v1::Pacing& pacing : member.stats.pacing())
      (*whole.add_pacing() = pacing).set_endpoint(public_name(pacing.endpoint(), member));
  }
  return whole;
}

v1::End end_of(const std::vector<Member>& members) {
  v1::End whole;
  *whole.mutable_plants() = members[0].stats.plants();
  std::vector<std::string> errors;
  for (const Member& member : members) {
    add_counts(member, *whole.mutable_topics());
    whole.set_reason(
        std::max(whole.reason(), member.end->reason()));  // they run from best to worst
    if (!member.end->error().empty()) errors.push_back(member.end->error());
  }
  whole.set_error(joined(errors, "; "));
  return whole;
}

}  // namespace hilsense
