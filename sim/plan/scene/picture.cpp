#include "sim/plan/scene/picture.h"

#include <memory>

#include <fmt/core.h>
#include <stb_image.h>
#include <stb_image_resize.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"

namespace hilsense {

Picture::Picture(std::vector<Texel> rows, std::int32_t row_length)
    : texels(std::move(rows)),
      width(row_length),
      least_alpha(static_cast<float>(std::ranges::min(texels, {}, &Texel::alpha).alpha) / 255) {}

Picture Picture::halved(bool is_srgb) const {
  const std::int32_t columns = std::max(width / 2, 1);
  const std::int32_t rows = std::max(height() / 2, 1);
  std::vector<Texel> smaller(static_cast<std::size_t>(columns) * rows);
  if (stbir_resize_uint8_generic(
          &texels[0].red, width, height(), 0, &smaller[0].red, columns, rows, 0, 4,
          least_alpha < 1 ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
          is_srgb ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, nullptr) == 0)
    throw std::bad_alloc();
  return {std::move(smaller), columns};
}

std::shared_ptr<const Picture> decode_picture(std::string_view bytes) {
  constexpr std::int64_t most_texels = 300'000'000;
  // No format packs them tighter, and stb would fill up a TGA or BMP file that is cut short.
  constexpr std::int64_t most_texels_a_byte = 10'000;
  constexpr const char* not_whole = "it is not a whole PNG, JPEG, BMP or TGA image";
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &width, &height, &channels) != 0) {
    const std::int64_t claimed = std::int64_t{width} * std::abs(std::int64_t{height});
    if (claimed > most_texels) throw InputError(fmt::format("it has over {} pixels", most_texels));
    if (claimed > most_texels_a_byte * size) throw InputError(not_whole);
  }
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &width, &height, &channels, 4), stbi_image_free);
  const char* failure = pixels ? nullptr : stbi_failure_reason();
  if (failure != nullptr && failure == std::string_view("too large"))
    throw InputError(fmt::format("it has over {} pixels, or over 1 GB of them", most_texels));
  if (!pixels || width == 0 || height == 0) throw InputError(not_whole);
  const auto* texels = reinterpret_cast<const Texel*>(pixels.get());
  return std::make_shared<const Picture>(std::vector(texels, texels + std::int64_t{width} * height),
                                         width);
}

std::shared_ptr<const Picture> PictureFiles::load(const std::filesystem::path& path) {
  constexpr std::size_t most_bytes = 500'000'000;
  return loaded_.get<std::shared_ptr<const Picture>>(
      path, "", [&] { return decode_picture(read_file(path, most_bytes)); });
}

}  // namespace hilsense
