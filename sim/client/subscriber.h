#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <poll.h>

#include "sim/base/os/unique_id.h"
#include "sim/client/loss_counter.h"
#include "sim/client/socket_receiver.h"

namespace hilsense {

struct SubscriberOptions {
  std::string prefix{};  // of the topics that it takes
  std::string client_id = std::to_string(unique_id());
  /// False if the run may have begun since it was described, so that missing its start is no loss.
  bool is_description_fresh = true;
};

/// Receives one run's topics from all of its endpoints, with the reserved topics, and counts what
/// the transport loses.
class Subscriber {
 public:
  /// It counts as one subscription for --wait-for.
  Subscriber(ConnectOptions connection, const v1::Describe& description,
             const SubscriberOptions& options = {});

  /// Waits a tenth of a second at most. Of the end messages, it gives only the last.
  std::optional<Delivery> receive(bool waits = true);

  /// "shared", "socket", or "shared and socket" if that depends on the endpoint.
  const std::string& transport() const { return transport_; }
  /// Whether the run has ended, or its publisher has fallen silent or been replaced.
  bool is_over() const { return end_ || is_gone_; }
  /// Absent until every endpoint has ended, and for good if the publisher went away instead.
  const std::optional<v1::End>& end() const { return end_; }
  /// For each topic of the description. Loss at the tail shows only with the end message.
  const std::vector<LossCounter>& counts() const { return counts_; }
  std::uint64_t lost() const;
  /// Throws if the run failed, or if its publisher went away.
  void throw_if_run_failed() const;

 private:
  using Topics = std::vector<Receiver::Topic>;

  bool add_shared(const v1::EndpointInfo& endpoint, const Topics& topics, v1::SharedJoin join);
  void add_sockets(const v1::Describe& description, const std::set<std::string>& endpoints,
                   const v1::SharedJoin& join, const Topics& topics);
  Receiver* await_message(Delivery& delivery, bool waits);
  void sleep(std::int64_t until_ns);
  bool is_last_end(const Delivery& delivery, Receiver& from);
  void count_tail(const v1::End& end);

  ConnectOptions connection_;
  std::uint64_t run_id_;
  std::int64_t heard_ns_;
  std::int64_t spin_ns_;
  std::vector<std::unique_ptr<Receiver>> receivers_;
  std::size_t turn_ = 0;
  std::vector<pollfd> watched_;
  std::string transport_;
  std::vector<LossCounter> counts_;
  std::map<std::string, std::size_t> taken_;  // each topic's place in the description
  std::optional<v1::End> end_;
  bool is_gone_ = false;
};

}  // namespace hilsense
