#include "sim/bridges/mavlink/listener.h"

#include "kernels/host/host_clock.h"

namespace hilsense::bridges::mavlink {

Line::Callbacks Listener::callbacks(const Line::Callbacks& others) {
  constexpr std::int64_t silence_ns = 10 * millisecond;
  return {[this](ByteSpan bytes) {
            heard_ns_ = host_now_ns();
            parser_.feed(bytes, std::ref(take_));
          },
          [this, others] {
            parser_.reset();
            others.on_departure();
          },
          [this, others] {
            if (parser_.pending() > 0 && host_now_ns() - heard_ns_ > silence_ns)
              parser_.settle(std::ref(take_));
            others.on_tick();
          }};
}

}  // namespace hilsense::bridges::mavlink
