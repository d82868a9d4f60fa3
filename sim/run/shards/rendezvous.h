#pragma once

#include <optional>
#include <string>

#include "sim/run/shards/team.h"
#include "sim/transport/zmq/bound_socket.h"

namespace hilsense {

/// Rank 0's sockets, on which the others report and get their orders.
class Rendezvous {
 public:
  struct Arrival {
    std::string route;    // the sender's connection
    std::string address;  // an endpoint, of which only the sender's host counts
    v1::RankReport report;
  };

  explicit Rendezvous(const Team::Terms& terms);

  const std::string& endpoint() const { return bound_.endpoint(); }
  BoundSocket& orders() { return orders_; }
  BoundSocket& reports() { return reports_; }
  /// Does not wait.
  std::optional<Arrival> receive();
  /// False if that connection is gone.
  bool send(const std::string& route, v1::RankOrder order);
  /// Tells a rank why it cannot take part.
  void turn_away(const std::string& route, const std::exception& problem);

 private:
  BoundSocket bound_;
  BoundSocket orders_;
  BoundSocket reports_;
};

}  // namespace hilsense
