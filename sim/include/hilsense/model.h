// A sensor model of your own. Compiled by nvcc it runs on both back ends, and otherwise on the CPU.
// docs/own-sensor.md lists the types that a model may rely on.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/cpu/run_instances.h"
#include "kernels/runner.h"
#include "models/core/error_chain.h"
#include "models/core/variable.h"
#include "sim/formats/config/setting_unit.h"
#include "sim/plan/sensors/field_lister.h"

#ifdef __CUDACC__
#include "kernels/cuda/batch_kernel.cuh"
#endif

namespace hilsense {

class Section;
struct Setup;

/// One sensor's entry in the rate file. Reading a key declares it, and any other key is an error.
class Settings {
 public:
  Settings(Section& section, const Setup& setup) : section_(section), setup_(setup) {}

  double rate_hz() const;
  /// In `unit`, which is SI. The file may give it in any unit of the same dimension. For kelvin,
  /// pass `absolute("K")` or `difference("K")`, which says what a value in degC means.
  double number(const std::string& key, const std::string& help, const SettingUnit& unit,
                double fallback, double lowest = -1e30, double highest = 1e30);
  Vec3 vector(const std::string& key, const std::string& help, const SettingUnit& unit);
  bool flag(const std::string& key, const std::string& help, bool fallback);
  /// The variable that `key` names, whose `at(context)` is then in `unit`. If the key is absent,
  /// that gives `fallback`.
  VariableReader variable(const std::string& key, const std::string& help, const SettingUnit& unit,
                          double fallback = 0);
  /// The usual noise, bias and converter settings under `key`, for 1 or 3 axes.
  template <int Axes>
  ErrorChain<Axes> errors(const std::string& key, const std::string& unit);

 private:
  Section& section_;
  const Setup& setup_;
};

namespace detail {

struct NoTracer {};

struct AddedModel {
  struct Configured {
    std::vector<std::byte> constants;
    std::vector<ArrayLayout> arrays;
  };
  std::string type;
  std::string message;
  bool mounted;
  std::size_t state_bytes;
  std::vector<ArrayLayout> arrays;
  Runner runner;
  std::function<Configured(Settings&)> read;
};

void add_model(const AddedModel& model);

/// nvcc lets a model's `fields` call only what also compiles for the GPU.
struct PortableLister {
  FieldLister& lister;

  template <class Values>
  HILSENSE_HD void operator()(const char* name, const char* unit, const Values& values) {
#ifndef __CUDA_ARCH__
    lister(name, unit, values);
#endif
  }
};

template <class Model>
std::vector<ArrayLayout> arrays_of(const Model& model) {
  FieldLister lister;
  PortableLister portable{lister};
  model.fields(typename Model::Sample{}, portable);
  return lister.arrays;
}

}  // namespace detail

/// Makes `Model::type` a type in rate files, with a message made from the `fields` of `Model{}`.
/// Call it before any rate file is read.
template <SensorModel Model>
void add_model(Model (*read)(Settings&)) {
  static_assert(alignof(Model) <= data_alignment &&
                alignof(typename Model::State) <= data_alignment);
  Runner runner{.on_cpu = [](const Memory& memory, const Job& job, std::uint32_t begin,
                             std::uint32_t end, const EmbreeTracer& /*tracer*/) {
    run_instances<Model>(memory, job, begin, end, detail::NoTracer{});
  }};
#ifdef __CUDACC__
  runner.kernel = reinterpret_cast<const void*>(&cuda::run_batch<Model, detail::NoTracer>);
#endif
  detail::add_model({std::string(Model::type), std::string(Model::message), Model::mounted,
                     sizeof(typename Model::State), detail::arrays_of(Model{}), runner,
                     [read](Settings& settings) -> detail::AddedModel::Configured {
                       const Model model = read(settings);
                       const auto* bytes = reinterpret_cast<const std::byte*>(&model);
                       return {{bytes, bytes + sizeof model}, detail::arrays_of(model)};
                     }});
}

}  // namespace hilsense
