#include "sim/plan/sensors/catalog.h"

#include "models/all.h"
#include "sim/plan/sensors/field_lister.h"

namespace hilsense {
namespace {

template <class Model>
FrameFormat install(const Model& model, const Setup& setup, Program& program) {
  program.model_index = AllModels::index_of<Model>();
  program.model_offset = setup.tables.add(std::vector{model}).offset;
  program.traces = RayModel<Model> || Traces<Model>;
  if constexpr (RayModel<Model>) {
    AutoExposure auto_exposure;
    if constexpr (AveragesPaths<Model>) auto_exposure = model.auto_exposure;
    if (auto_exposure.exists()) program.state_bytes = sizeof(AutoExposure::State);
    program.rays = RayWork::of(model.layout, model.scene, auto_exposure);
    program.frame_bytes = RayWork::count_bytes + program.rays.record_bytes();
    return format_of(model, setup.tables.tables());
  } else {
    FieldLister lister;
    model.fields(typename Model::Sample{}, lister);
    program.state_bytes = sizeof(typename Model::State);
    return {lister.arrays};
  }
}

template <class Model>
FrameFormat compile(Section& sensor, const Setup& setup, Program& program) {
  const Model model = read_model<Model>(sensor, setup);
  if constexpr (std::is_same_v<Model, Imu>) {
    if (model.averaging_s > 0) return install(MeanImu{model}, setup, program);
  }
  if constexpr (std::is_same_v<Model, SampledCamera>) {
    if (model.is_plain()) return install<Camera>(model, setup, program);
  }
  if constexpr (std::is_same_v<Model, SatelliteGnss>) {
    if (model.arrays == SatelliteArrays::none) return install(model.receiver, setup, program);
  }
  return install(model, setup, program);
}

template <class Model>
SensorType type_of() {
  return {std::string(Model::type), "hilsense.v1." + std::string(Model::message), Model::mounted,
          compile<Model>, true};
}

template <class Model, class... Others>
constexpr bool is_any_of = (std::is_same_v<Model, Others> || ...);

/// A type with two models is read by one of them, and `compile` chooses.
std::vector<SensorType>& known_types() {
  static std::vector<SensorType> types = [] {
    std::vector<SensorType> list;
    AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
      if constexpr (!is_any_of<Model, VariableProbe, MeanImu, Camera, Gnss>)
        list.push_back(type_of<Model>());
    });
    return list;
  }();
  return types;
}

}  // namespace

std::uint64_t lay_out(std::vector<ArrayLayout>& arrays, const Program& program) {
  std::uint64_t frame_bytes = 0;
  for (ArrayLayout& array : arrays) {
    array.offset = frame_bytes;
    array.bytes = std::uint64_t{program.block} * program.count * array.sample_bytes();
    frame_bytes += aligned(array.bytes);
  }
  return frame_bytes;
}

const std::vector<SensorType>& sensor_types() { return known_types(); }

const SensorType& variable_type() {
  static const SensorType type = type_of<VariableProbe>();
  return type;
}

void add_sensor_type(SensorType type) { known_types().push_back(std::move(type)); }

}  // namespace hilsense
