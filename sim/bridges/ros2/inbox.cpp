#include "sim/bridges/ros2/inbox.h"

#include <fmt/core.h>

#include "sim/base/os/tuning.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/ros2/messages/definitions.h"
#include "sim/bridges/ros2/messages/numbers.h"
#include "sim/formats/config/setting.h"
#include "sim/wire/drive.h"

namespace hilsense::bridges::ros2 {
namespace {

std::string_view usual_type(const VariableElements& target) {
  if (target.count == 1) return "std_msgs/Float64";
  const bool is_command = std::ranges::equal(target.variable.names(), drive::command_names);
  return is_command ? "geometry_msgs/Twist" : "std_msgs/Float64MultiArray";
}

}  // namespace

Inbox::Inbox(Node& node, Receipts receipts, const Session& session)
    : node_(node), receipts_(std::move(receipts)), session_(session) {
  if (!receipts_.empty()) session.reach(control_.emplace(session.control()));
  for (const auto& [topic, target] : receipts_) subscribe(topic, usual_type(target), true);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    set_up_thread("ros2 inbox");
    while (!stop.stop_requested())
      node_.spin(20 * millisecond, std::bind_front(&Inbox::meet, this));
  });
}

void Inbox::subscribe(const std::string& topic, std::string_view type, bool is_reliable) {
  if (!subscribed_.emplace(topic, type, is_reliable).second) return;
  node_.subscribe(topic, type, is_reliable, [=, this](std::string_view message, auto offer) {
    // A reliable publisher reaches both kinds of subscription.
    if (is_reliable || best_effort_offers_.contains(offer)) write(topic, type, message);
  });
}

void Inbox::meet(const Node::Offer& offer) try {
  if (!receipts_.contains(offer.topic)) return;
  const auto type = std::ranges::find(numeric_types(), offer.dds_type, dds_name);
  if (type == numeric_types().end())
    throw std::runtime_error("its type " + in_quotes(offer.dds_type) + " cannot write a variable");
  if (!offer.is_reliable) best_effort_offers_.insert(offer.id);
  subscribe(offer.topic, *type, offer.is_reliable);
  has_offers_ = true;
} catch (const std::runtime_error& problem) {
  session_.tell(
      fmt::format("warning: a publisher of /{} is ignored: {}", offer.topic, problem.what()));
}

void Inbox::write(const std::string& topic, std::string_view type, std::string_view message) try {
  const VariableElements& target = receipts_.at(topic);
  std::optional<std::vector<double>> values = numbers_in(type, message);
  if (!values) throw std::runtime_error("they are malformed, or big-endian");
  if (type.starts_with("geometry_msgs/Twist") && target.count == 2)
    values = {values->front(), values->back()};
  if (values->size() == 1) values->resize(target.count, double{values->front()});
  if (values->size() != target.count)
    throw std::runtime_error(fmt::format("they do not hold {} number(s)", target.count));
  if (!std::ranges::all_of(*values, [](double value) { return Range{}.contains(value); }))
    throw std::runtime_error("they hold NaN or an infinity");
  v1::Request request;
  v1::Write& write = *request.mutable_stream()->add_writes();
  write.set_variable(target.variable.name());
  write.set_first(target.first);
  write.mutable_values()->Add(values->begin(), values->end());
  control_.value().send(request);
  ++taken_[topic];
} catch (const std::runtime_error& problem) {
  const std::string cause =
      fmt::format("message(s) of /{} were left out: {}", topic, problem.what());
  if (refused_[cause]++ == 0) session_.tell("warning: " + cause);
}

void Inbox::finish() {
  thread_ = {};
  if (taken_.empty() && !receipts_.empty())
    session_.host.on_loss("no message came on /" + receipts_.begin()->first);
  for (const auto& [topic, target] : receipts_)
    session_.tell(fmt::format("{} message(s) received on /{}", taken_[topic], topic));
  for (const auto& [cause, count] : refused_) session_.tell_loss(count, cause);
  session_.tell_loss(node_.lost_messages(), "message(s) were lost on their way here");
}

}  // namespace hilsense::bridges::ros2
