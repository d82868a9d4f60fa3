#pragma once

#include <zmq.hpp>

namespace hilsense {

/// Wakes a context's I/O thread without a subscriber's seeing anything: a byte goes round a private
/// connection that the same thread serves at both ends.
class Alarm {
 public:
  explicit Alarm(zmq::context_t& context);
  void ring();

 private:
  zmq::socket_t sender_;
  zmq::socket_t receiver_;
};

}  // namespace hilsense
