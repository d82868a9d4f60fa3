#pragma once

#include <concepts>
#include <string_view>
#include <type_traits>

#include "models/core/context.h"
#include "models/core/noise.h"

namespace hilsense {

/// Whether an array is an output of the sensor, or tells what its errors were. Faults leave the
/// truth alone.
enum class FieldRole { output, truth };

/// A model is a struct of constants with:
///
///   type, message   its name in rate files, and its Protobuf message's name
///   mounted         whether it senses motion, and so takes `platform` and `mount`
///   init            an instance's state before sample 0
///   advance         takes the state to the context's sample; called in order, and for each
///                   sample unless an overloaded run skips some of a built-in model's
///   measure         the reading for that state; pure
///   fields          calls `field(name, unit, values)` for each array that the message carries,
///                   with a FieldRole as well for one that is no output
///
/// A model that sets `traces` is also handed a tracer in `advance`. One with many rays in a sample
/// is a RayModel instead. The CPU loop and the CUDA kernel call these same functions.
template <class Model>
concept SensorModel = std::is_trivially_copyable_v<Model> &&
    std::is_trivially_copyable_v<typename Model::State> &&
    requires(const Model model, typename Model::State state, Context context, Noise noise) {
  { Model::type } -> std::convertible_to<std::string_view>;
  { Model::message } -> std::convertible_to<std::string_view>;
  { Model::mounted } -> std::convertible_to<bool>;
  { model.init(noise) } -> std::same_as<typename Model::State>;
  { model.measure(state, context, noise) } -> std::same_as<typename Model::Sample>;
};

/// In place of `advance`, such a model has `drive`, which gives all that a sample needs beside the
/// state, and `step`, the recurrence itself. A GPU then computes many samples' drives at once.
template <class Model>
concept Driven = requires(const Model model, typename Model::State state, Context context,
                          Noise noise) {
  { model.drive(context, noise) } -> std::same_as<typename Model::Drive>;
  model.step(state, model.drive(context, noise), context.sample);
};

template <class Model>
concept Traces = Model::traces;

/// Its kernel cannot keep everything in registers, so the build does not warn of that.
template <class Model>
concept Spills = Traces<Model> || Model::spills;

template <class... Models>
struct ModelList {
  /// Calls `visit(std::type_identity<Model>{})` for each model, in order.
  template <class Visit>
  static void for_each(Visit visit) {
    (visit(std::type_identity<Models>{}), ...);
  }

  template <class Model>
  static constexpr std::uint32_t index_of() {
    std::uint32_t index = 0;
    static_cast<void>(((std::is_same_v<Model, Models> || (++index, false)) || ...));
    return index;
  }
};

}  // namespace hilsense
