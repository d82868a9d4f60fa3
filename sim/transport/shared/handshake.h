// How a client gets its descriptors. The socket then stays open, to wake either side and to tell it
// when the other has gone.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include <hilsense/v1/shared.pb.h>
#include <poll.h>

#include "sim/base/os/segment.h"

namespace hilsense::shared {

/// The simulator's side. It never waits for a client, and lets in only its own user with the token.
class Listener {
 public:
  struct Guest {
    Descriptor socket;
    v1::SharedJoin join;

    /// The descriptors that are open go with it.
    void welcome(const v1::SharedWelcome& welcome, const std::vector<int>& files = {}) const;
    void refuse(const std::string& cause) const;
  };

  /// If there is a `problem`, or it meets one, it offers only that.
  explicit Listener(const std::string& problem = "");

  const v1::SharedOffer& offer() const { return offer_; }
  /// Adds what to wait on before the next `take`.
  void watch(std::vector<pollfd>& watched) const;
  std::optional<Guest> take();

 private:
  struct Pending {
    Guest guest;
    std::string bytes{};
  };

  void accept_all();
  /// Closes the socket of one that may not come in.
  bool has_joined(Pending& pending) const;

  v1::SharedOffer offer_;
  Descriptor socket_;
  std::deque<Pending> pending_;
  bool is_starved_ = false;  // of descriptors
};

/// The client's side.
struct Admission {
  /// Throws Unavailable with the cause.
  Admission(const v1::SharedOffer& offer, v1::SharedJoin join, std::int64_t timeout_ns);

  Descriptor socket;
  v1::SharedWelcome welcome;
  std::vector<Descriptor> files;
};

/// Tells the simulator that the memory is mapped, and waits until the subscriptions are in place.
void confirm(const Descriptor& socket);

}  // namespace hilsense::shared
