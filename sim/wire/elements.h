// Some elements of an array, as users write them: cell_v, cell_v[3], cell_v[0-47], wheel[left].
// All of these throw InputError with the cause alone.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <hilsense/v1/run.pb.h>

namespace hilsense {

struct Elements {
  std::uint32_t first = 0;
  std::uint32_t count = 1;
};

struct Subscripted {
  std::string_view name;
  std::string_view subscript = "*";

  explicit Subscripted(std::string_view text);
};

/// `*`, a number from 0, a range such as 10-19, or one of the `names`, among `count` of `owner`.
Elements find_elements(std::string_view subscript, std::uint32_t count,
                       std::span<const std::string> names, std::string_view owner);

struct VariableElements : Elements {
  v1::VariableInfo variable;
};

VariableElements find_variable(std::string_view text, const v1::Describe& run);
/// The same for one that a client may write.
VariableElements find_writable_variable(std::string_view text, const v1::Describe& run);

/// The number that a pattern's one `*` stands for in `name`, if it matches.
std::optional<std::uint64_t> number_in(std::string_view name, std::string_view pattern);

}  // namespace hilsense
