#include "sim/client/control_client.h"

#include "kernels/host/spin.h"
#include "sim/base/errors.h"
#include "sim/base/os/tuning.h"
#include "sim/transport/zmq/waking.h"

namespace hilsense {
namespace {

constexpr std::uint64_t probe_id = UINT64_MAX;

}  // namespace

ControlClient::ControlClient(ConnectOptions connection)
    : spin_ns_(spin_for(connection.spin_ns, 1)), link_(std::move(connection), spin_ns_) {
  if (link_.connection().transport == Transport::shared) move_to_shared();
}

/// The answer to a status shows that no state can be overtaken.
void ControlClient::move_to_shared() {
  if (!offer_ || has_states_in_flight_) {
    v1::Request status;
    status.mutable_status();
    exchange(status);
  }
  link_.accept(std::exchange(offer_, {}).value_or(v1::SharedOffer()));
  has_asked_for_offer_ = false;
}

v1::Reply ControlClient::call(v1::Request& request, const std::function<bool()>& gives_up) {
  if (offer_ && !has_states_in_flight_) move_to_shared();
  if (request.has_state()) {  // which has no reply of its own
    transmit(request);
    request.mutable_status();
  }
  return exchange(request, gives_up);
}

v1::Reply ControlClient::exchange(v1::Request& request, const std::function<bool()>& gives_up) {
  constexpr std::int64_t probe_interval_ns = 250 * millisecond;
  const ConnectOptions& connection = link_.connection();
  request.set_id(++requests_);
  request.set_wants_shared(link_.wants_offer());
  transmit(request);

  v1::Reply reply;
  std::string refusal;
  for (std::int64_t heard_ns = sent_ns_; reply.id() != request.id();) {
    const std::int64_t now_ns = host_now_ns();
    const bool spins = now_ns - sent_ns_ < spin_ns_;
    if (receive(reply, !spins)) {
      heard_ns = host_now_ns();
      if (refusal.empty() && (reply.id() == 0 || reply.id() == request.id()))
        refusal = reply.error();
      if (reply.id() == 0) break;  // it may be this request that could not be read
    } else if (now_ns - heard_ns > connection.timeout_ns) {
      throw connection.silence();
    } else if (spins) {
      link_.is_shared() ? spin_once(spin_ns_) : yield_core();
    } else if (gives_up && gives_up()) {
      throw std::runtime_error("gave up waiting for " + connection.endpoint);
    } else if (now_ns - sent_ns_ > probe_interval_ns) {
      probe();
    }
  }
  if (reply.id() == request.id()) has_states_in_flight_ = false;
  if (!refusal.empty()) throw InputError(refusal);
  return reply;
}

void ControlClient::probe() {
  v1::Request status;
  status.set_id(probe_id);
  status.set_wants_shared(link_.wants_offer());
  status.mutable_status();
  transmit(status);
}

void ControlClient::send(const v1::State& state) {
  // Lent to the request, since a fleet's state is large.
  const auto give_back = [](v1::Request* borrower) { borrower->unsafe_arena_release_state(); };
  v1::Request request;
  request.unsafe_arena_set_allocated_state(const_cast<v1::State*>(&state));
  const std::unique_ptr<v1::Request, decltype(give_back)> loan(&request, give_back);
  send(request);
}

void ControlClient::send(const v1::Request& request) {
  transmit(request);
  has_states_in_flight_ = true;
  if (link_.wants_offer() && !std::exchange(has_asked_for_offer_, true)) probe();
  for (v1::Reply reply; receive(reply, false);) {
    if (reply.id() == 0) throw InputError(reply.error());
  }
  if (offer_) move_to_shared();
}

void ControlClient::wait_until(std::int64_t host_ns) {
  for (std::int64_t now_ns = 0; (now_ns = host_now_ns()) < host_ns;) {
    if (host_ns - now_ns > spin_ns_) {
      sleep_until(host_ns - spin_ns_);
    } else if (waking::is_time(now_ns, sent_ns_, host_ns)) {
      link_.rouse(host_ns);
      sent_ns_ = now_ns;
    } else if (host_ns - now_ns > waking::latest_ns) {
      yield_core();
    } else {
      relax();
    }
  }
}

void ControlClient::transmit(const v1::Request& request) {
  link_.transmit(request);
  sent_ns_ = host_now_ns();
}

bool ControlClient::receive(v1::Reply& reply, bool waits) {
  if (!link_.receive(reply, waits)) return false;
  if (reply.has_shared() && link_.wants_offer()) offer_ = reply.shared();
  reply.clear_shared();
  return true;
}

}  // namespace hilsense
