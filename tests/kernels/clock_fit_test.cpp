#include "kernels/clock_fit.h"

#include <cmath>

#include "models/core/constants.h"
#include "tests/support/catch.h"

namespace hilsense::test {

namespace {

constexpr std::int64_t epoch_ns = 1'800'000'000 * second;

std::int64_t device_ns(std::int64_t host_ns) {
  return epoch_ns + host_ns + std::llround(1.6e-6 * static_cast<double>(host_ns));
}

}  // namespace

TEST_CASE("a clock fit finds offset and drift despite slow readings") {
  ClockFit fit;
  for (std::int64_t i = 0; i < 600; ++i) {
    const std::int64_t host_ns = i * 100 * millisecond;
    const std::int64_t delay_ns = i % 7 == 0 ? 400 * microsecond : 500;
    fit.add({host_ns - 500, device_ns(host_ns), host_ns + delay_ns});
  }
  CHECK_THAT(fit.drift_ppm(), near(1.6, 0.01));
  CHECK(std::abs(fit.device_time_ns(61 * second) - device_ns(61 * second)) < 100);
}

TEST_CASE("a clock fit starts afresh when the device's clock is stepped") {
  ClockFit fit;
  for (std::int64_t host_ns = 0; host_ns < 10 * second; host_ns += second)
    fit.add({host_ns, device_ns(host_ns), host_ns});
  fit.add({10 * second, device_ns(10 * second) + second, 10 * second});
  CHECK(fit.device_time_ns(10 * second) == device_ns(10 * second) + second);
}

}  // namespace hilsense::test
