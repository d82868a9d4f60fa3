// The program, with ways to make the GPU fail: a sensor type whose kernel traps at its 100th
// sample, and `--occupy` as its first word, which takes nearly all of the GPU's memory beforehand.
#include <string_view>

#include "hilsense/model.h"
#include "hilsense/simulator.h"

using namespace hilsense;

struct Trap {
  static constexpr std::string_view type = "trap";
  static constexpr std::string_view message = "Trap";
  static constexpr bool mounted = false;
  struct State {};
  using Sample = std::array<float, 1>;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }
  HILSENSE_HD static void advance(State& /*state*/, [[maybe_unused]] const Context& context,
                                  const Noise& /*noise*/) {
#ifdef __CUDA_ARCH__
    if (context.sample == 100) __trap();
#endif
  }
  HILSENSE_HD static Sample measure(const State& /*state*/, const Context& /*context*/,
                                    const Noise& /*noise*/) {
    return {};
  }
  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("value", "", sample);
  }
};

int main(int count, char** words) {
  add_model<Trap>([](Settings& /*settings*/) { return Trap{}; });
  if (count < 2 || std::string_view(words[1]) != "--occupy") return run_command_line(count, words);

  constexpr std::size_t left_bytes = 600'000'000;
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  void* taken = nullptr;
  if (cudaMemGetInfo(&free_bytes, &all_bytes) != cudaSuccess ||
      cudaMalloc(&taken, free_bytes - left_bytes) != cudaSuccess)
    return 3;
  return run_command_line(count - 1, words + 1);
}
