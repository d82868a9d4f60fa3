#include "kernels/cpu/embree_tracer.h"
#include "kernels/cpu/run_instances.h"
#include "kernels/rays/run_frame.h"
#include "kernels/runner.h"
#include "models/all.h"

namespace hilsense {
namespace {

template <class Model>
void run_slice(const Memory& memory, const Job& job, std::uint32_t begin, std::uint32_t end,
               const EmbreeTracer& tracer) {
  if constexpr (RayModel<Model>) {
    for (std::uint32_t i = begin; i < end; ++i) run_tile<Model>({memory, job}, i, tracer);
  } else {
    run_instances<Model>(memory, job, begin, end, tracer);
  }
}

}  // namespace

std::vector<Runner>& runners() {
  static std::vector<Runner> all = [] {
    std::vector<Runner> list;
    const std::vector<const void*> kernels = built_in_kernels(false);
    const std::vector<const void*> for_detail = built_in_kernels(true);
    AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
      list.push_back({Model::type.data(), run_slice<Model>,
                      kernels.empty() ? nullptr : kernels[list.size()], true,
                      kernels.empty() ? nullptr : for_detail[list.size()],
                      AveragesPaths<Model> ? path_threads_per_block : usual_threads_per_block});
    });
    return list;
  }();
  return all;
}

}  // namespace hilsense
