#include "kernels/cpu/noise_tape.h"

#include "kernels/cpu/cloned.h"

namespace hilsense {
namespace {

constexpr std::uint32_t width = NoiseTape::width;

HILSENSE_CLONED void compute(const Words counter, const std::array<std::uint64_t, width> keys,
                             std::array<std::array<float, width>, 4>& values) {
  std::array<std::array<std::uint32_t, width>, 4> words{};
  for (std::uint32_t lane = 0; lane < width; ++lane) {
    const Words block = philox(counter, keys[lane]);
    for (int i = 0; i < 4; ++i) words[i][lane] = block[i];
  }
  for (int i = 0; i < 4; i += 2) {
#pragma GCC unroll 1
    for (std::uint32_t lane = 0; lane < width; ++lane) {
      const std::array<float, 2> pair = normal_pair(words[i][lane], words[i + 1][lane]);
      values[i][lane] = pair[0];
      values[i + 1][lane] = pair[1];
    }
  }
}

}  // namespace

void NoiseTape::record(const Words& counter, Entry& entry) const {
  entry.counter = counter;
  compute(counter, keys_, entry.values);
}

}  // namespace hilsense
