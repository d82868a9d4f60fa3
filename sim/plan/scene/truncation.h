#pragma once

#include <string_view>

namespace hilsense {

/// Assimp reads some files that were cut short without a word, and others without end.
/// Throws InputError with the cause alone.
void check_is_whole(std::string_view extension, std::string_view bytes);

}  // namespace hilsense
