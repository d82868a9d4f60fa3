#include "hilsense/model.h"

#include <algorithm>

#include <google/protobuf/descriptor.pb.h>

#include "sim/formats/config/quantity.h"
#include "sim/plan/sensors/catalog.h"
#include "sim/plan/sensors/error_terms.h"
#include "sim/wire/schema.h"

namespace hilsense {
namespace {

using google::protobuf::FieldDescriptorProto;

google::protobuf::FileDescriptorProto schema_of(const detail::AddedModel& model) {
  constexpr std::array types{FieldDescriptorProto::TYPE_FLOAT, FieldDescriptorProto::TYPE_DOUBLE,
                             FieldDescriptorProto::TYPE_SFIXED64};
  google::protobuf::FileDescriptorProto file;
  file.set_name("hilsense/v1/" + model.type + ".proto");
  file.set_package("hilsense.v1");
  file.set_syntax("proto3");
  file.add_dependency("hilsense/v1/header.proto");
  google::protobuf::DescriptorProto& message = *file.add_message_type();
  own_schema().type("hilsense.v1.Envelope").CopyTo(&message);
  message.set_name(model.message);
  for (const ArrayLayout& array : model.arrays) {
    FieldDescriptorProto& field = *message.add_field();
    field.set_name(array.name);
    field.set_number(message.field_size());
    field.set_label(FieldDescriptorProto::LABEL_REPEATED);
    field.set_type(types.at(static_cast<std::size_t>(array.number)));
  }
  return file;
}

/// A model that gives plain "K" has its setting read as a temperature, which may be wrong.
SettingUnit stated(const SettingUnit& unit, Section& section, const std::string& key) {
  const Node* given = section.find(key);
  if (given == nullptr || unit.kind != SettingUnit::Kind::unstated) return unit;
  const auto is_in_doubt = [&](const Node& node) {
    return has_another_zero(node.scalar, unit.symbol);
  };
  if (is_in_doubt(*given) || std::ranges::any_of(given->children, is_in_doubt)) {
    section.warn(key,
                 "it is read as a temperature, since the model declares it with neither absolute() "
                 "nor difference(); if it is a difference, give it in " +
                     unit.symbol);
  }
  return absolute(unit.symbol);
}

}  // namespace

double Settings::rate_hz() const { return setup_.rate_hz; }

double Settings::number(const std::string& key, const std::string& help, const SettingUnit& unit,
                        double fallback, double lowest, double highest) {
  return section_.number({key, help, stated(unit, section_, key), {lowest, highest}}, fallback);
}

Vec3 Settings::vector(const std::string& key, const std::string& help, const SettingUnit& unit) {
  return section_.vector({key, help, stated(unit, section_, key)});
}

bool Settings::flag(const std::string& key, const std::string& help, bool fallback) {
  return section_.flag({key, help}, fallback);
}

VariableReader Settings::variable(const std::string& key, const std::string& help,
                                  const SettingUnit& unit, double fallback) {
  VariableReader reader = setup_.variables.read(section_, {key, help, unit});
  if (!reader.exists()) reader.offset = fallback;
  return reader;
}

template <int Axes>
ErrorChain<Axes> Settings::errors(const std::string& key, const std::string& unit) {
  Section section = section_.child({key, "Its errors"});
  ErrorChain<Axes> chain = read_error_terms<Axes>(section, {key, unit}, setup_);
  chain.converter = read_converter(section, unit);
  return chain;
}
template ErrorChain<1> Settings::errors<1>(const std::string& key, const std::string& unit);
template ErrorChain<3> Settings::errors<3>(const std::string& key, const std::string& unit);

void detail::add_model(const AddedModel& model) {
  if (std::ranges::count(sensor_types(), model.type, &SensorType::name) > 0)
    throw std::runtime_error("there is already a sensor type '" + model.type + "'");
  try {
    extend_schema(schema_of(model));
  } catch (const std::runtime_error&) {
    throw std::runtime_error("the message '" + model.message + "' of '" + model.type +
                             "' and each of its fields need a Protobuf name that is not taken");
  }
  const auto index = static_cast<std::uint32_t>(runners().size());
  runners().push_back(model.runner);
  add_sensor_type({model.type, "hilsense.v1." + model.message, model.mounted,
                   [model, index](Section& sensor, const Setup& setup, Program& program) {
                     Settings settings(sensor, setup);
                     const AddedModel::Configured configured = model.read(settings);
                     program.model_index = index;
                     program.model_offset = setup.tables.add(configured.constants).offset;
                     program.state_bytes = model.state_bytes;
                     return FrameFormat{configured.arrays};
                   }});
}

}  // namespace hilsense
