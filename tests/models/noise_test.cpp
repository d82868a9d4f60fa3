#include "models/core/noise.h"

#include <fstream>
#include <sstream>

#include <Random123/boxmuller.hpp>

#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

TEST_CASE("Philox gives its authors' known answers") {
  CHECK(philox({0, 0, 0, 0}, 0) == Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0ULL) ==
        Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822) ==
        Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("Philox agrees with Random123's file of known answers") {
  const auto path = reference_file_or_skip("random123/kat_vectors");
  if (!path) return;
  std::ifstream file(*path);
  int compared = 0;
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with("philox4x32 10 ")) continue;
    std::istringstream fields(line.substr(line.find(" 10 ") + 4));
    std::array<std::uint32_t, 10> w{};
    for (std::uint32_t& word : w) fields >> std::hex >> word;
    CHECK(philox({w[0], w[1], w[2], w[3]}, std::uint64_t{w[5]} << 32 | w[4]) ==
          Words{w[6], w[7], w[8], w[9]});
    ++compared;
  }
  CHECK(compared == 3);
}

TEST_CASE("the vectorisable normals are those of Random123's transform") {
  const auto check = [](std::uint32_t angle, std::uint32_t radius) {
    const auto exact = r123::boxmuller(angle, radius);
    const std::array<float, 2> pair = normal_pair(angle, radius);
    return std::hypot(pair[0] - exact.x, pair[1] - exact.y) <= 1e-6 * std::hypot(exact.x, exact.y);
  };
  std::uint32_t unlike = 0;
  for (std::uint32_t i = 0; i < 1'000'000; ++i) {
    const Words words = philox({i, 0, 0, 0}, 0);
    unlike += check(words[0], words[1] >> i % 32) ? 0 : 1;
  }
  CHECK(unlike == 0);
  for (const std::uint32_t edge : {0U, 1U << 29, 1U << 30, 1U << 31, ~0U})
    CHECK((check(edge, 0) && check(1, edge)));
}

TEST_CASE("the hashes of the noise key are the published ones") {
  CHECK(fnv1a("foobar") == 0x85944171f73967e8);
  CHECK(splitmix64(0) == 0xe220a8397b1dcdaf);
}

TEST_CASE("instances and sensors have uncorrelated noise") {
  const std::string seed = GENERATE("0", "1", "18446744073709551615");
  const Traces traces = record("seed: " + seed + R"(
sensors:
  a: {type: analog, rate: 1 MHz, block: 1000, count: 2, noise_density: 1e-3}
  b: {type: analog, rate: 1 MHz, block: 1000, noise_density: 1e-3}
)",
                               1);
  const std::vector<double> first = traces.at("a.values").over_time(0, 0);
  REQUIRE(first.size() == 1'000'000);
  CHECK(std::abs(correlation(first, traces.at("a.values").over_time(0, 1))) < 0.005);
  CHECK(std::abs(correlation(first, traces.at("b.values").values)) < 0.005);
  CHECK(std::abs(correlation(Numbers(first).subspan(1), Numbers(first).first(first.size() - 1))) <
        0.005);
}

TEST_CASE("noise has the tails of a normal distribution") {
  const std::vector<double> values =
      record("sensors: {a: {type: analog, rate: 1 MHz, block: 1000, noise_density: 1e-3}}", 1)
          .at("a.values")
          .values;
  for (const double sigmas : {1, 2, 3}) {
    const auto beyond = static_cast<double>(
        std::ranges::count_if(values, [&](double value) { return std::abs(value) > sigmas; }));
    const double expected = 1e6 * std::erfc(sigmas / std::sqrt(2));
    CHECK_THAT(beyond, near(expected, 4 * std::sqrt(expected)));
  }
}

}  // namespace hilsense::test
