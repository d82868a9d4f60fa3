#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace hilsense::gltf {

/// The text and the binary chunk of a GLB file. A text file is all text.
struct Chunks {
  explicit Chunks(std::string_view bytes);

  std::string_view text;
  std::string_view binary;
};

/// A glTF 2 document, with all of its buffers joined in one. Its members throw InputError, or the
/// JSON library's exceptions where the document has the wrong shape.
class Asset {
 public:
  Asset(nlohmann::json parsed, std::string_view binary_chunk, const std::filesystem::path& folder);

  /// The elements of an accessor, each of that many components, as the numbers that they stand for.
  std::vector<float> numbers(const nlohmann::json& accessor, std::size_t components) const;
  /// Rewrites an accessor as plain floats.
  void widen(nlohmann::json& accessor, std::size_t components);

  std::string to_glb() &&;

  nlohmann::json document;

 private:
  /// Gives where they begin.
  std::size_t append(std::string_view bytes);
  /// `source` has a buffer view, and may have an offset in it.
  std::vector<double> read(const nlohmann::json& source, int component_type, std::size_t count,
                           std::size_t components, bool is_normalised) const;

  std::string binary_;
};

/// The name of the file that a URI means. One that exists as it is written is left so.
std::string file_name_in(const std::string& uri, const std::filesystem::path& folder);

}  // namespace hilsense::gltf
