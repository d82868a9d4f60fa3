#pragma once

#include "sim/formats/config/section.h"
#include "sim/plan/scene/surface.h"

namespace hilsense {

/// Given as sRGB, and returned as linear light.
std::optional<Float3> read_colour(Section& section, const std::string& key,
                                  const std::string& help);

/// What an entry of the scene says of its surfaces, over what its mesh does.
class CoatingSettings {
 public:
  CoatingSettings(Section& entry, PictureFiles& pictures);

  Coating on(const Surface& surface) const;

 private:
  Section& entry_;
  Material given_;
  std::optional<Float3> colour_;
  std::shared_ptr<const Picture> texture_;
  std::optional<double> alpha_cutoff_;
  std::optional<double> metallic_;
  std::optional<double> roughness_;
  std::optional<Float3> emission_;
  float emissive_strength_ = 1;
};

}  // namespace hilsense
