#include "sim/run/control/server.h"

#include <fmt/format.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "kernels/host/spin.h"
#include "sim/base/text/format.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

/// Room for a step with two states of every live platform and variable.
std::size_t largest_request_bytes(const Plan& plan) {
  std::size_t bytes = 1'000'000;
  for (const std::string& name : plan.live_platforms)
    bytes +=
        2 * sizeof(double) * plan.platforms.at(name).trajectory.live.start_of(LiveTrack::travel);
  for (const VariablePlan& variable : plan.variables)
    bytes += 2 * (sizeof(double) * variable.count + variable.name.size() + 32);
  return bytes;
}

BoundSocket listen(const Plan& plan, std::size_t largest_bytes) {
  return {zmq::socket_type::router, plan.control.value_or(""), plan.security.keys,
          [&](zmq::socket_t& socket) {
            constexpr std::size_t queue_bytes = 256'000'000;
            // ZeroMQ hangs up on a larger message, so one that is only somewhat too large gets a
            // reply.
            socket.set(zmq::sockopt::maxmsgsize, static_cast<std::int64_t>(4 * largest_bytes));
            socket.set(zmq::sockopt::rcvhwm, static_cast<int>(queue_bytes / largest_bytes + 2));
            socket.set(zmq::sockopt::sndhwm, 2000);
          }};
}

}  // namespace

ControlServer::ControlServer(const Plan& plan, RunState& run, Controller& controller)
    : run_(run),
      controller_(controller),
      largest_request_bytes_(largest_request_bytes(plan)),
      io_core_(is_inproc(plan.control.value_or("")) ? 0 : run.spin_ns, run.punctual),
      bound_(io_core_.host([&] { return listen(plan, largest_request_bytes_); })),
      channels_(largest_request_bytes_) {}

void ControlServer::open() {
  serving_ = std::jthread([this] {
    set_up_thread("control");
    const WarningHandler warn(run_.options.warn);
    run_.halt.on_failure_of([this] { serve(); });
  });
}

void ControlServer::close() {
  is_closing_ = true;
  if (serving_.joinable()) serving_.join();
}

// A look at a socket is a system call, which a request in shared memory should rarely wait for.
void ControlServer::serve() {
  constexpr std::int64_t quiet_socket_interval_ns = 500 * microsecond;
  constexpr std::int64_t admission_interval_ns = 2 * millisecond;
  std::int64_t busy_ns = 0;
  std::int64_t socket_busy_ns = 0;
  std::int64_t looked_ns = 0;
  std::int64_t waited_ns = 0;
  while (!is_closing_) {
    const std::uint32_t seen = run_.progress.count();
    controller_.poll();
    const bool has_taken = take_from_channel();
    const std::int64_t now_ns = host_now_ns();
    if (has_taken) busy_ns = now_ns;
    const bool is_socket_busy = now_ns - socket_busy_ns < run_.spin_ns;
    const bool spins = now_ns - busy_ns <= run_.spin_ns;
    if (is_socket_busy || !spins || now_ns - looked_ns > quiet_socket_interval_ns) {
      looked_ns = now_ns;
      if (take_from_socket()) {
        busy_ns = socket_busy_ns = host_now_ns();
        io_core_.keep_until(busy_ns + run_.spin_ns);
      }
    }
    const bool is_idle = !spins && busy_ns < now_ns;
    if (is_idle && controller_.is_busy()) run_.progress.sleep(seen, now_ns + millisecond);
    if (const bool sleeps = is_idle && !controller_.is_busy();
        sleeps || now_ns - waited_ns > admission_interval_ns) {
      wait(sleeps ? now_ns + 20 * millisecond : 0);
      waited_ns = now_ns;
    } else if (spins && busy_ns < now_ns) {
      is_socket_busy ? yield_core() : spin_once(run_.spin_ns);
    }
  }
  controller_.close();
  channels_.reset();
}

void ControlServer::wait(std::int64_t until_ns) {
  zmq::socket_t& socket = bound_.socket();
  const auto events = [&] { return socket.get(zmq::sockopt::events); };
  const bool sleeps = until_ns > 0 && (despite_signals(events) & ZMQ_POLLIN) == 0;
  channels_->wait(socket.get(zmq::sockopt::fd), sleeps ? until_ns : 0);
}

bool ControlServer::take_from_channel() {
  bool is_skimmed = false;
  const std::weak_ptr<shared::Channel> sender =
      channels_->receive(body_, [&](auto& stream, std::size_t bytes) {
        return is_skimmed =
                   bytes <= largest_request_bytes_ && controller_.skim(stream, bytes, request_);
      });
  if (sender.expired()) return false;
  if (body_.empty() && !is_skimmed) return true;  // it only keeps this thread awake
  const auto reply = [sender](const v1::Reply& answer) {
    const std::string bytes = answer.SerializeAsString();
    if (const auto channel = sender.lock()) channel->send(std::as_bytes(std::span(bytes)));
  };
  is_skimmed ? submit(false, reply) : handle(std::as_bytes(std::span(body_)), false, reply);
  return true;
}

/// The parts are the sender's identity, an empty one if it is a REQ socket, and the request.
bool ControlServer::take_from_socket() {
  constexpr std::size_t most_kept = 4;
  std::vector<zmq::message_t> parts;
  for (bool has_more = true; has_more;) {
    zmq::message_t part;
    if (!despite_signals([&] { return bound_.socket().recv(part, zmq::recv_flags::dontwait); }))
      return false;
    has_more = part.more();
    if (parts.size() < most_kept) parts.push_back(std::move(part));
  }
  if (parts.size() == 2 && parts[1].empty()) return true;  // it only keeps the threads awake
  const bool is_req = parts.size() > 2 && parts[1].empty();
  const auto reply = [this, is_req, sender = parts[0].to_string()](const v1::Reply& answer) {
    const auto send = [&](const std::string& bytes, zmq::send_flags flags) {
      despite_signals([&] { return bound_.socket().send(zmq::buffer(bytes), flags); });
    };
    send(sender, zmq::send_flags::sndmore);
    if (is_req) send("", zmq::send_flags::sndmore);
    send(answer.SerializeAsString(), zmq::send_flags::none);
  };
  if (parts.size() == (is_req ? 3 : 2)) {
    handle({parts.back().data<std::byte>(), parts.back().size()}, is_req, reply);
  } else {
    reply(controller_.refusal("a request is one part"));
  }
  return true;
}

void ControlServer::handle(std::span<const std::byte> body, bool is_always_answered,
                           Controller::Answer reply) {
  if (body.size() > largest_request_bytes_) {
    return reply(controller_.refusal(fmt::format("the request takes {}, and the limit is {}",
                                                 format_bytes(body.size()),
                                                 format_bytes(largest_request_bytes_))));
  }
  const auto bytes = static_cast<int>(body.size());
  google::protobuf::io::ArrayInputStream stream(body.data(), bytes);
  const bool is_skimmed = body.size() >= shared::Channel::large_bytes &&
                          controller_.skim(stream, body.size(), request_);
  if (!is_skimmed && !request_.ParseFromArray(body.data(), bytes))
    return reply(controller_.refusal("that is not a hilsense.v1.Request"));
  submit(is_always_answered, std::move(reply));
}

void ControlServer::submit(bool is_always_answered, Controller::Answer reply) {
  if (request_.has_follow() && is_always_answered)
    return reply(controller_.refusal("'follow' has many replies, and so needs a DEALER socket"));
  if ((request_.has_state() || request_.has_stream() || request_.has_actuators()) &&
      !is_always_answered) {
    reply = [reply](const v1::Reply& answer) {
      if (!answer.error().empty()) reply(answer);
    };
  } else if (request_.wants_shared()) {
    reply = [reply, offer = channels_->offer()](v1::Reply answer) {
      if (answer.phase() != v1::Reply::ENDED) *answer.mutable_shared() = offer;
      reply(answer);
    };
  }
  controller_.submit(request_, std::move(reply));
}

}  // namespace hilsense
