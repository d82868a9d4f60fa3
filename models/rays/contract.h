#pragma once

#include <concepts>
#include <string_view>

#include "models/core/noise.h"
#include "models/rays/cells.h"

namespace hilsense {

struct Cell {
  std::uint32_t row;
  std::uint32_t column;
  std::int64_t sample;
  const Noise& noise;
  Tables tables;

  /// Four random words that are this cell's alone.
  HILSENSE_HD Words words(Channel channel, const CellLayout& layout, std::uint32_t draw = 0) const {
    return noise.block({channel.id + draw}, sample, row * layout.columns + column);
  }
};

/// A ray in the sensor's frame, and when it leaves, from the frame's time. Its `near` is the
/// minimum range, and `gather` may still be given a hit within that, which has blocked it.
struct Aim {
  Ray ray;
  float time_s = 0;
};

/// A model that looks at the scene. It has no state, and so every cell is independent:
///
///   layout, scene   its grid, and what it looks at
///   aim             a cell's n-th ray
///   gather          adds what that ray found to the cell's `Gathered`
///   finish          writes the cell's records, wherever among the frame's they belong
template <class Model>
concept RayModel = std::is_trivially_copyable_v<Model> &&
    requires(const Model model, typename Model::Gathered gathered, Cell cell, Aim aim,
             SurfaceHit hit, std::byte* records) {
  { Model::type } -> std::convertible_to<std::string_view>;
  { Model::message } -> std::convertible_to<std::string_view>;
  { model.layout } -> std::convertible_to<CellLayout>;
  { model.scene } -> std::convertible_to<Scene>;
  { model.aim(cell, 0U) } -> std::same_as<Aim>;
  model.gather(gathered, 0U, aim, hit, cell);
  model.finish(gathered, cell, records);
};

/// Such a model's tiles have one cell each, whose rays, 32 at most, are traced together.
template <class Model>
concept CastsBundles = Model::casts_bundles;

/// In place of `gather`, such a model has `radiance`, which may cast further rays through a probe.
/// `finish` gets the mean of a cell's, after the model's `auto_exposure`.
template <class Model>
concept AveragesPaths = Model::averages_paths;

}  // namespace hilsense
