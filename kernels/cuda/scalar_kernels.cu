// A file of their own, which the build compiles with a warning for any register that spills.
#include <kernels/cuda/batch_kernel.cuh>

#include "kernels/cuda/model_kernels.h"
#include "models/all.h"

namespace hilsense {

std::vector<const void*> cuda::scalar_kernels() {
  std::vector<const void*> kernels;
  AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
    kernels.emplace_back();
    if constexpr (!RayModel<Model> && !Spills<Model>)
      kernels.back() = reinterpret_cast<const void*>(&run_batch<Model, Bvh>);
  });
  return kernels;
}

}  // namespace hilsense
