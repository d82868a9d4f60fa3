#include "sim/cli/progress.h"

#include <algorithm>
#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/format.h"

namespace hilsense::cli {
namespace {

bool is_terminal() {
  static const bool answer = isatty(STDERR_FILENO) != 0;
  return answer;
}

}  // namespace

Progress::~Progress() {
  if (is_terminal() && shown_ns_ != began_ns_) std::cerr << "\r\x1b[K";
}

void Progress::reached(std::int64_t time_ns) {
  constexpr std::size_t width = 40;
  static const std::atomic<bool>& stop = stop_signal();
  if (stop)
    throw std::runtime_error(fmt::format("interrupted at {} of {}", format_duration(time_ns),
                                         format_duration(duration_ns_)));
  const std::int64_t now_ns = host_now_ns();
  if (now_ns - shown_ns_ < (is_terminal() ? 100 * millisecond : 5 * second)) return;
  shown_ns_ = now_ns;
  const double share = std::clamp(seconds(time_ns) / seconds(duration_ns_), 0.0, 1.0);
  std::string bar =
      fmt::format("[{:<{}}] {:3.0f}%", std::string(static_cast<std::size_t>(share * width), '#'),
                  width, 100 * share);
  if (share >= 0.005)
    bar += fmt::format(", {:.0f} s left", seconds(now_ns - began_ns_) * (1 - share) / share);
  std::cerr << (is_terminal() ? "\r" + bar + "\x1b[K" : bar + "\n");
}

}  // namespace hilsense::cli
