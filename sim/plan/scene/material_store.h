#pragma once

#include <span>

#include "kernels/table_builder.h"
#include "sim/plan/scene/surface.h"

namespace hilsense {

/// A scene's materials. Each picture goes into the tables once, with its mipmaps.
class MaterialStore {
 public:
  explicit MaterialStore(TableBuilder& tables) : tables_(tables) {}

  /// Gives the number of the first.
  std::uint32_t add(std::span<const Coating> coatings);
  std::span<const Material> from(std::uint32_t first) const {
    return std::span(materials_).subspan(first);
  }
  Table<Material> finish() { return tables_.add(materials_); }

 private:
  Table<MipLevel> mipmaps_of(const std::shared_ptr<const Picture>& picture, bool is_srgb);
  Table<float> values_of_codes(bool is_srgb);

  TableBuilder& tables_;
  std::vector<Material> materials_;
  std::map<std::pair<std::shared_ptr<const Picture>, bool>, Table<MipLevel>> mipmaps_;
  std::map<bool, Table<float>> values_;
};

}  // namespace hilsense
