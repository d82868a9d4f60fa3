#include "sim/formats/gltf/asset.h"

#include <charconv>
#include <cstring>
#include <optional>

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/locate.h"
#include "sim/base/text/strings.h"

namespace hilsense::gltf {
namespace {

using nlohmann::json;

constexpr std::size_t most_binary_bytes = 4'000'000'000;  // a GLB file's sizes have 32 bits
constexpr std::size_t most_numbers = 300'000'000;
constexpr int float_component = 5126;

template <class Number>
double number_at(const char* bytes) {
  Number number{};
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

struct Component {
  std::size_t bytes;
  double full_scale;
  double (*at)(const char*);
};

Component component_of(int type) {
  static const std::map<int, Component> known{{5120, {1, INT8_MAX, number_at<std::int8_t>}},
                                              {5121, {1, UINT8_MAX, number_at<std::uint8_t>}},
                                              {5122, {2, INT16_MAX, number_at<std::int16_t>}},
                                              {5123, {2, UINT16_MAX, number_at<std::uint16_t>}},
                                              {5125, {4, UINT32_MAX, number_at<std::uint32_t>}},
                                              {float_component, {4, 1, number_at<float>}}};
  if (!known.contains(type)) throw InputError(fmt::format("{} is no componentType", type));
  return known.at(type);
}

/// Such numbers cannot overflow when they are added or multiplied.
std::size_t size_in(const json& object, const char* key) {
  const double size = object.value(key, 0.0);
  if (size < 0 || size > most_binary_bytes)
    throw InputError(fmt::format("a {} of {} is out of range", key, size));
  return static_cast<std::size_t>(size);
}

std::string bytes_at(const std::string& uri, const std::filesystem::path& folder) try {
  if (!uri.starts_with("data:"))
    return read_file(locate(folder, file_name_in(uri, folder)), most_binary_bytes);
  using namespace boost::archive::iterators;
  using Bytes = transform_width<binary_from_base64<const char*>, 8, 6>;
  std::string digits = uri.substr(uri.find(',') + 1);
  digits.append(-digits.size() % 4, '=');
  return {Bytes(digits.data()), Bytes(digits.data() + digits.size())};
} catch (const boost::archive::iterators::dataflow_exception&) {
  throw InputError("a buffer is not valid base64");
}

void append_word(std::string& bytes, std::size_t value) {
  const auto word = static_cast<std::uint32_t>(value);
  bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
}

}  // namespace

Chunks::Chunks(std::string_view bytes) : text(bytes) {
  constexpr std::size_t file_header = 12;
  constexpr std::size_t chunk_header = 8;
  if (!bytes.starts_with("glTF")) return;
  bytes.remove_prefix(std::min(file_header, bytes.size()));
  const auto take = [&]() -> std::string_view {
    if (bytes.size() < chunk_header) return {};
    const auto size = static_cast<std::size_t>(number_at<std::uint32_t>(bytes.data()));
    const std::string_view chunk = bytes.substr(chunk_header, size);
    bytes.remove_prefix(std::min(chunk_header + size + -size % 4, bytes.size()));
    return chunk;
  };
  text = take();
  text = text.substr(0, text.find('\0'));
  binary = take();
}

Asset::Asset(json parsed, std::string_view binary_chunk, const std::filesystem::path& folder)
    : document(std::move(parsed)) {
  std::vector<std::pair<std::size_t, std::size_t>> starts_and_sizes;
  std::map<std::optional<std::string_view>, std::pair<std::size_t, std::size_t>> by_uri;
  for (const json& buffer : document["buffers"]) {
    std::optional<std::string_view> uri;
    if (buffer.contains("uri")) uri = buffer.at("uri").get_ref<const std::string&>();
    if (!by_uri.contains(uri)) {
      const std::string own = uri ? bytes_at(buffer.at("uri"), folder) : "";
      const std::string_view bytes = uri ? own : binary_chunk;
      by_uri[uri] = {append(bytes), bytes.size()};
    }
    if (starts_and_sizes.emplace_back(by_uri[uri]).second < size_in(buffer, "byteLength"))
      throw InputError("it has less in a buffer than its byteLength; it may be cut short");
  }
  for (json& view : document["bufferViews"]) {
    const std::size_t buffer = size_in(view, "buffer");
    if (buffer >= starts_and_sizes.size()) throw InputError("a buffer view names no buffer");
    // One that reaches too far is cut, so that it matters only if it is used.
    const auto [start, size] = starts_and_sizes[buffer];
    const std::size_t offset = std::min(size_in(view, "byteOffset"), size);
    view["byteLength"] = std::min(size_in(view, "byteLength"), size - offset);
    view["byteOffset"] = start + offset;
    view["buffer"] = 0;
  }
}

std::size_t Asset::append(std::string_view bytes) {
  const std::size_t start = binary_.size();
  if (start + bytes.size() > most_binary_bytes) throw InputError("its buffers hold over 4 GB");
  binary_.append(bytes).append(-bytes.size() % 4, '\0');
  return start;
}

std::vector<double> Asset::read(const json& source, int component_type, std::size_t count,
                                std::size_t components, bool is_normalised) const {
  const Component component = component_of(component_type);
  const json& view = document.at("bufferViews").at(size_in(source, "bufferView"));
  const std::size_t element_bytes = components * component.bytes;
  const std::size_t stride = std::max(size_in(view, "byteStride"), element_bytes);
  const std::size_t offset = size_in(source, "byteOffset");
  if (count > 0 && offset + (count - 1) * stride + element_bytes > size_in(view, "byteLength"))
    throw InputError("an accessor reaches beyond its buffer view");
  const char* first = binary_.data() + size_in(view, "byteOffset") + offset;
  std::vector<double> values(count * components);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = component.at(first + i / components * stride + i % components * component.bytes);
    if (is_normalised) values[i] = std::max(values[i] / component.full_scale, -1.0);
  }
  return values;
}

std::vector<float> Asset::numbers(const json& accessor, std::size_t components) const {
  const std::size_t count = size_in(accessor, "count");
  const int type = accessor.at("componentType");
  const bool is_normalised = type != float_component && accessor.value("normalized", false);
  if (accessor.at("type") != fmt::format("VEC{}", components))
    throw InputError(fmt::format("an accessor must be of type VEC{} for its use", components));
  if (count * components > most_numbers)
    throw InputError(fmt::format("an accessor has over {} numbers", most_numbers));
  std::vector<float> values;
  if (accessor.contains("bufferView")) {  // which bounds the count before memory is spent on it
    const std::vector<double> stored = read(accessor, type, count, components, is_normalised);
    values.assign(stored.begin(), stored.end());
  }
  values.resize(count * components);
  if (!accessor.contains("sparse")) return values;
  const json& sparse = accessor.at("sparse");
  const json& indices = sparse.at("indices");
  const std::size_t changed = size_in(sparse, "count");
  const auto others = read(sparse.at("values"), type, changed, components, is_normalised);
  const double* next = others.data();
  for (const double index : read(indices, indices.at("componentType"), changed, 1, false)) {
    if (!(index >= 0 && index < static_cast<double>(count)))
      throw InputError("a sparse index is beyond its accessor");
    std::copy_n(next, components, &values[static_cast<std::size_t>(index) * components]);
    next += components;
  }
  return values;
}

void Asset::widen(json& accessor, std::size_t components) {
  if (accessor.at("componentType") == float_component) return;
  if (!accessor.contains("bufferView") && !accessor.contains("sparse"))
    throw InputError("an attribute is both compressed and quantised; export it as only one");
  const std::vector<float> values = numbers(accessor, components);
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(float));
  json& views = document["bufferViews"];
  accessor = {{"bufferView", views.size()},
              {"componentType", float_component},
              {"count", values.size() / components},
              {"type", accessor.at("type")}};
  views.push_back({{"buffer", 0}, {"byteOffset", append(bytes)}, {"byteLength", bytes.size()}});
}

std::string Asset::to_glb() && {
  constexpr std::size_t headers = 28;
  document["buffers"] = json::array({{{"byteLength", binary_.size()}}});
  std::string text = document.dump();
  text.append(-text.size() % 4, ' ');
  std::string start = "glTF";
  for (const std::size_t word :
       {std::size_t{2}, headers + text.size() + binary_.size(), text.size()})
    append_word(start, word);
  append_word(start.append("JSON").append(text), binary_.size());
  return std::move(binary_.insert(0, start.append("BIN", 4)));
}

std::string file_name_in(const std::string& uri, const std::filesystem::path& folder) {
  std::error_code problem;
  if (uri.find('%') == npos || exists(locate(folder, uri), problem)) return uri;
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = uri[i] == '%' && i + 2 < uri.size() &&
                           std::from_chars(&uri[i + 1], &uri[i + 3], byte, 16).ptr == &uri[i + 3];
    name += is_escape ? static_cast<char>(byte) : uri[i];
    i += is_escape ? 2 : 0;
  }
  return name;
}

}  // namespace hilsense::gltf
