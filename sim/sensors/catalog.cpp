#include "sim/sensors/catalog.h"

#include "models/all.h"

namespace hilsense {
namespace {

template <class Number>
constexpr ArrayLayout::Number number_kind() {
  if (std::is_same_v<Number, float>) return ArrayLayout::Number::float32;
  return std::is_same_v<Number, double> ? ArrayLayout::Number::float64 : ArrayLayout::Number::int64;
}

struct FieldLister {
  std::vector<ArrayLayout> arrays;

  template <class Number, std::size_t Axes>
  void operator()(const char* name, const char* unit, const std::array<Number, Axes>& /*values*/) {
    arrays.push_back({name, unit, number_kind<Number>(), Axes});
  }
};

template <class Model>
FrameFormat compile(Section& sensor, const Setup& setup, Program& program) {
  const Model model = read_model<Model>(sensor, setup);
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

const std::vector<SensorType>& sensor_types() {
  static const std::vector<SensorType> types = [] {
    std::vector<SensorType> list;
    AllModels::for_each([&]<class Model>(std::type_identity<Model>) {
      list.push_back({std::string(Model::type), "hilsense.v1." + std::string(Model::message),
                      Model::mounted, compile<Model>});
    });
    return list;
  }();
  return types;
}

}  // namespace hilsense
