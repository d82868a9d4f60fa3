#include "kernels/cpu/run_edits.h"

#include "kernels/cpu/cloned.h"
#include "kernels/run_edit.h"

namespace hilsense {
namespace {

/// The luck of neighbouring elements, which is drawn in one vectorised pass.
struct LuckBatch {
  static constexpr std::uint32_t width = 32;
  template <class Value>
  using Four = std::array<std::array<Value, width>, 4>;

  std::array<std::uint64_t, width> keys{};
  Four<std::uint32_t> words{};  // first the counters
  Four<float> normals{};

  Luck of(std::uint32_t lane) const {
    return {{words[0][lane], words[1][lane]},
            {normals[0][lane], normals[1][lane], normals[2][lane]}};
  }
};

HILSENSE_CLONED void draw(LuckBatch& batch, std::uint32_t normals) {
  auto& words = batch.words;
  for (std::uint32_t lane = 0; lane < LuckBatch::width; ++lane) {
    const Words block =
        philox({words[0][lane], words[1][lane], words[2][lane], words[3][lane]}, batch.keys[lane]);
    for (int i = 0; i < 4; ++i) words[i][lane] = block[i];
  }
  for (std::uint32_t i = 0; i < normals; i += 2) {
    for (std::uint32_t lane = 0; lane < LuckBatch::width; ++lane) {
      const std::array<float, 2> pair = normal_pair(words[i][lane], words[i + 1][lane]);
      batch.normals[i][lane] = pair[0];
      batch.normals[i + 1][lane] = pair[1];
    }
  }
}

template <bool OnRecords>
void run_elements(const Memory& memory, const Edit& edit, std::uint32_t begin, std::uint32_t end) {
  using Element = EditedElement<OnRecords>;
  end = std::min(end, Element::count(memory, edit));
  LuckBatch batch;
  Element element(memory, edit, begin);
  for (std::uint32_t first = begin; first < end; first += LuckBatch::width) {
    const std::uint32_t lanes = std::min(LuckBatch::width, end - first);
    if (edit.draws_words()) {
      Element ahead = element;
      for (std::uint32_t lane = 0; lane < lanes; ++lane, ahead.step()) {
        batch.keys[lane] = ahead.key();
        const Words counter = ahead.counter();
        for (int i = 0; i < 4; ++i) batch.words[i][lane] = counter[i];
      }
      draw(batch, edit.draws_normals() ? edit.access.axes : 0);
    }
    for (std::uint32_t lane = 0; lane < lanes; ++lane, element.step())
      element.apply(batch.of(lane));
  }
}

}  // namespace

void run_edit(const Memory& memory, const Edit& edit, std::uint32_t begin, std::uint32_t end) {
  (edit.is_on_records ? run_elements<true> : run_elements<false>)(memory, edit, begin, end);
}

}  // namespace hilsense
