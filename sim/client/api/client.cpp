#include <algorithm>
#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/text/strings.h"
#include "sim/client/api/client_options.h"
#include "sim/client/api/run_search.h"
#include "sim/client/subscriber.h"
#include "sim/wire/topics.h"

namespace hilsense {

struct Client::Parts {
  ConnectOptions connection;
  std::string prefix;
  bool follows_restarts;
  v1::Describe description{};
  std::unique_ptr<Subscriber> subscriber{};
  std::unique_ptr<RunSearch> search{};

  /// False if there is none yet, and it may not wait.
  bool join_next_run(bool waits) {
    if (!search) search = std::make_unique<RunSearch>(connection, description.header().run_id());
    if (!waits && !search->is_done()) return false;
    v1::Describe found = std::exchange(search, nullptr)->result();
    const auto is_taken = [this](const v1::TopicInfo& info) {
      return info.topic().starts_with(prefix);
    };
    if (std::ranges::none_of(found.topics(), is_taken))
      throw InputError("there is no topic " + in_quotes(prefix));
    subscriber = std::make_unique<Subscriber>(connection, found, SubscriberOptions{prefix});
    description = std::move(found);
    return true;
  }
};

Client::Client(const std::string& endpoint, const std::string& prefix, const ClientOptions& options)
    : parts_(new Parts{connect_options_for(endpoint, options),
                       prefix.empty() || prefix.ends_with('/') ? prefix : prefix + "/",
                       options.follows_restarts}) {
  parts_->join_next_run(true);
}
Client::Client(Client&& other) noexcept = default;
Client& Client::operator=(Client&& other) noexcept = default;
Client::~Client() = default;

const v1::Describe& Client::description() const { return parts_->description; }
const std::string& Client::transport() const { return parts_->subscriber->transport(); }
const std::optional<v1::End>& Client::end() const { return parts_->subscriber->end(); }
std::optional<Received> Client::next() { return receive(true); }
std::optional<Received> Client::poll() { return receive(false); }

std::optional<Received> Client::receive(bool waits) {
  for (;;) {
    Subscriber& subscriber = *parts_->subscriber;
    if (subscriber.is_over() && !parts_->follows_restarts) {
      subscriber.throw_if_run_failed();
      return std::nullopt;
    }
    if (subscriber.is_over()) {
      if (!parts_->join_next_run(waits)) return std::nullopt;
      continue;
    }
    std::optional<Delivery> delivery = subscriber.receive(waits);
    if (!delivery && !waits) return std::nullopt;
    if (!delivery) continue;
    if (delivery->topic == topics::describe) delivery->parse_into(parts_->description);
    if (delivery->topic_index < 0) continue;
    Received frame;
    frame.topic_ = delivery->topic;
    frame.received_ns_ = delivery->received_ns;
    frame.bytes_ = delivery->bytes;
    frame.owner_ = std::move(delivery->owner);
    frame.device_ = std::move(delivery->device);
    return frame;
  }
}

std::map<std::string, Received> Client::newest() {
  constexpr std::int64_t longest_ns = 100 * millisecond;  // a sender may be faster than this loop
  std::map<std::string, Received> latest;
  const std::int64_t began_ns = host_now_ns();
  while (const std::optional<Received> frame = poll()) {
    latest[frame->topic()] = *frame;
    if (frame->received_ns() - began_ns > longest_ns) break;
  }
  return latest;
}

std::uint64_t Client::lost() const { return parts_->subscriber->lost(); }

}  // namespace hilsense
