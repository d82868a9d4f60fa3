// Hides the difference between Catch2 2 (Debian 12) and 3 (Ubuntu 24.04).
#pragma once

#include <string>

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace hilsense::test {

inline auto contains(const std::string& text) {
#if __has_include(<catch2/catch_all.hpp>)
  return Catch::Matchers::ContainsSubstring(text);
#else
  return Catch::Matchers::Contains(text);
#endif
}

inline auto near(double expected, double margin) {
  return Catch::Matchers::WithinAbs(expected, margin);
}
inline auto within_share(double expected, double share) {
  return Catch::Matchers::WithinRel(expected, share);
}

}  // namespace hilsense::test
