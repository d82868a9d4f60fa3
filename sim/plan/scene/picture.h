#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "models/rays/material.h"
#include "sim/formats/tables/file_cache.h"

namespace hilsense {

struct Picture {
  Picture() = default;
  Picture(std::vector<Texel> rows, std::int32_t row_length);

  std::int32_t height() const { return static_cast<std::int32_t>(texels.size()) / width; }
  /// Averaged in linear light, with each colour weighted by its alpha.
  Picture halved(bool is_srgb) const;

  std::vector<Texel> texels;
  std::int32_t width = 0;
  float least_alpha = 1;
};

/// PNG, JPEG and the like. Throws InputError with the cause alone.
std::shared_ptr<const Picture> decode_picture(std::string_view bytes);

/// Decodes each file once, however many surfaces show it.
class PictureFiles {
 public:
  /// Throws InputError.
  std::shared_ptr<const Picture> load(const std::filesystem::path& path);

 private:
  FileCache loaded_;
};

}  // namespace hilsense
