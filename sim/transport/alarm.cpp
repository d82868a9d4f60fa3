#include "sim/transport/alarm.h"

#include <string>

#include "sim/process/unique_id.h"
#include "sim/transport/retry.h"

namespace hilsense {

Alarm::Alarm(zmq::context_t& context)
    : sender_(context, zmq::socket_type::push), receiver_(context, zmq::socket_type::pull) {
  const std::string name = "ipc://@hilsense-alarm-" + std::to_string(unique_id());
  sender_.set(zmq::sockopt::linger, 0);
  receiver_.set(zmq::sockopt::linger, 0);
  receiver_.set(zmq::sockopt::maxmsgsize, std::int64_t{256});
  receiver_.bind(name);
  sender_.connect(name);
}

void Alarm::ring() {
  zmq::message_t nothing;
  despite_signals([&] { return sender_.send(nothing, zmq::send_flags::dontwait); });
  despite_signals([&] { return receiver_.recv(nothing, zmq::recv_flags::dontwait); });
}

}  // namespace hilsense
