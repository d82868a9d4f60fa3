#include "sim/transport/shared/channel_server.h"

#include <algorithm>

#include "sim/base/os/wait.h"

namespace hilsense::shared {

std::shared_ptr<Channel> ChannelServer::receive(std::string& request, const Channel::Skim& skim) {
  for (std::size_t i = 0; i < channels_.size(); ++i) {
    turn_ = (turn_ + 1) % channels_.size();
    try {
      if (channels_[turn_]->receive(request, skim)) return channels_[turn_];
    } catch (const std::runtime_error&) {
      channels_.erase(channels_.begin() +
                      static_cast<std::ptrdiff_t>(turn_));  // it broke the rules
    }
  }
  return nullptr;
}

void ChannelServer::wait(int other, std::int64_t until_ns) {
  std::vector<pollfd> watched;
  for (const auto& channel : channels_) {
    if (until_ns > 0) channel->set_asleep(true);
    if (!channel->is_empty()) until_ns = 0;
    watched.push_back({channel->socket().get(), POLLIN, 0});
  }
  watched.push_back({other, POLLIN, 0});
  const std::ptrdiff_t first_of_listener = std::ssize(watched);
  listener_.watch(watched);
  wait_for_any(watched, until_ns);

  for (auto entry = watched.begin(); std::shared_ptr<Channel> & channel : channels_) {
    channel->set_asleep(false);
    if (entry++->revents != 0 && !take_rings(channel->socket()) && channel->is_empty())
      channel.reset();
  }
  std::erase(channels_, nullptr);
  const std::span own(watched.begin() + first_of_listener, watched.end());
  if (!own.empty() && std::ranges::count(own, 0, &pollfd::revents) == std::ssize(own)) return;
  while (std::optional<Listener::Guest> guest = listener_.take()) admit(std::move(*guest));
}

void ChannelServer::admit(Listener::Guest guest) try {
  constexpr std::size_t most_clients = 63;
  if (channels_.size() == most_clients) throw Unavailable("the endpoint has too many such clients");
  channels_.push_back(std::make_shared<Channel>(guest, request_bytes_));
} catch (const Unavailable& problem) {
  guest.refuse(problem.what());
}

}  // namespace hilsense::shared
