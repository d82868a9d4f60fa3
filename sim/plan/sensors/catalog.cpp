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
    program.rays = RayWork::of(model.layout, model.scene);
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
  return install(model, setup, program);
}

template <class Model>
SensorType type_of() {
  return {std::string(Model::type), "hilsense.v1." + std::string(Model::message), Model::mounted,
          compile<Model>, true};
}

std::vector<SensorType>& known_types() {
  static std::vector<SensorType> types = [] {
    std::vector<SensorType> list;
    AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
      if constexpr (!std::is_same_v<Model, VariableProbe> && !std::is_same_v<Model, MeanImu>)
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
