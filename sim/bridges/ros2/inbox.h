#pragma once

#include <set>
#include <thread>

#include "sim/bridges/ros2/node.h"
#include "sim/bridges/session.h"
#include "sim/client/control_client.h"
#include "sim/wire/elements.h"

namespace hilsense::bridges::ros2 {

/// What each topic writes.
using Receipts = std::map<std::string, VariableElements>;

/// Spins a node on a thread of its own, and writes what comes to variables. ROS lets a topic have
/// any type and either reliability, so it subscribes in each way that it sees offered.
class Inbox {
 public:
  /// Nobody else may use the node while it lives, except through its publishers.
  Inbox(Node& node, Receipts receipts, const Session& session);

  bool has_offers() const { return has_offers_; }
  /// Stops, and tells what came.
  void finish();

 private:
  void subscribe(const std::string& topic, std::string_view type, bool is_reliable);
  void meet(const Node::Offer& offer);
  void write(const std::string& topic, std::string_view type, std::string_view message);

  Node& node_;
  Receipts receipts_;
  const Session& session_;
  std::optional<ControlClient> control_;
  std::set<std::tuple<std::string, std::string_view, bool>> subscribed_;
  std::set<std::uint64_t> best_effort_offers_;
  std::atomic<bool> has_offers_ = false;
  std::map<std::string, std::uint64_t> taken_;    // by topic
  std::map<std::string, std::uint64_t> refused_;  // by cause
  std::jthread thread_;
};

}  // namespace hilsense::bridges::ros2
