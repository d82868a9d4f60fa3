#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/transport/shared/channel.h"

namespace hilsense::shared {

/// The simulator's ends of its clients' channels, for one thread.
class ChannelServer {
 public:
  explicit ChannelServer(std::size_t request_bytes) : request_bytes_(request_bytes) {}

  const v1::SharedOffer& offer() const { return listener_.offer(); }

  /// Takes a request from each client in turn, and gives the channel that it came by, or null.
  std::shared_ptr<Channel> receive(std::string& request, const Channel::Skim& skim);
  /// Sleeps until there is a request or `other` is readable, or until that time: not at all for
  /// zero. Clients come and go only here.
  void wait(int other, std::int64_t until_ns);

 private:
  void admit(Listener::Guest guest);

  std::size_t request_bytes_;
  Listener listener_;
  std::vector<std::shared_ptr<Channel>> channels_;
  std::size_t turn_ = 0;
};

}  // namespace hilsense::shared
