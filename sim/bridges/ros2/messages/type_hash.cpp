#include <algorithm>

#include <fmt/format.h>
#include <openssl/sha.h>

#include "sim/base/text/strings.h"
#include "sim/bridges/ros2/messages/definitions.h"

namespace hilsense::bridges::ros2 {
namespace {

// The hash is of this very text, with its spaces and its order.
std::string hashed_text(std::string_view type) {
  static const std::map<std::string_view, int> ids{
      {"int8", 2},   {"uint8", 3},   {"int16", 4},       {"uint16", 5},   {"int32", 6},
      {"uint32", 7}, {"int64", 8},   {"uint64", 9},      {"float32", 10}, {"float64", 11},
      {"bool", 15},  {"string", 17}, {"string<=256", 21}};
  constexpr int nested = 1;
  constexpr int array = 48;
  constexpr int sequence = 144;
  std::vector<std::string> fields;
  for (const Field& field : fields_of(type)) {
    const bool is_nested = !ids.contains(field.type);
    const int shape = field.is_sequence ? sequence : field.capacity > 0 ? array : 0;
    fields.push_back(fmt::format(
        R"({{"name": "{}", "type": {{"type_id": {}, "capacity": {}, "string_capacity": {}, )"
        R"("nested_type_name": "{}"}}}})",
        field.name, (is_nested ? nested : ids.at(field.type)) + shape, field.capacity,
        field.type == "string<=256" ? 256 : 0, is_nested ? full_name(field.type) : ""));
  }
  return fmt::format(R"({{"type_name": "{}", "fields": [{}]}})", full_name(type),
                     joined(fields, ", "));
}

}  // namespace

std::string type_hash(std::string_view type) {
  std::vector<std::string_view> used = types_in(type);
  used.erase(used.begin());
  std::ranges::sort(used);
  std::vector<std::string> texts(used.size());
  std::ranges::transform(used, texts.begin(), hashed_text);
  const std::string text =
      fmt::format(R"({{"type_description": {}, "referenced_type_descriptions": [{}]}})",
                  hashed_text(type), joined(texts, ", "));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("RIHS01_{:02x}", fmt::join(digest, ""));
}

}  // namespace hilsense::bridges::ros2
