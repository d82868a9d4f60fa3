// The named kinds are those of AUTOSAR's CRC library, and of its E2E profiles 1, 2 and 5.
#include "sim/bridges/can/checksum.h"

#include <charconv>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/can/signal_coding.h"
#include "sim/wire/elements.h"

namespace hilsense::bridges::can {
namespace {

const std::vector<std::pair<std::string, Checksum>>& checksum_kinds() {
  constexpr auto crc = Checksum::Method::crc;
  static const std::vector<std::pair<std::string, Checksum>> kinds{
      {"crc", {}},
      {"xor", {Checksum::Method::exclusive_or}},
      {"sum", {Checksum::Method::sum}},
      {"crc8_j1850", {crc, 8, 0x1D, 0xFF, false, 0xFF}},
      {"crc8_h2f", {crc, 8, 0x2F, 0xFF, false, 0xFF}},
      {"crc16_ccitt", {crc, 16, 0x1021, 0xFFFF}},
      {"crc16_arc", {crc, 16, 0x8005, 0, true}},
      {"crc32", {crc, 32, 0x04C11DB7, 0xFFFFFFFF, true, 0xFFFFFFFF}},
      {"crc32_p4", {crc, 32, 0xF4ACFB13, 0xFFFFFFFF, true, 0xFFFFFFFF}},
      {"crc64", {crc, 64, 0x42F0E1EBA9EA3693, ~0ULL, true, ~0ULL}},
      {"e2e_p01", {crc, 8, 0x1D}},
      {"e2e_p02", {crc, 8, 0x2F, 0xFF, false, 0xFF}},
      {"e2e_p05", {crc, 16, 0x1021, 0xFFFF}}};
  return kinds;
}

/// In decimal, or in hexadecimal after 0x.
std::uint64_t bits_in(std::string_view text, std::uint32_t most_bits) {
  const std::string word = lower_case(trimmed(text));
  const bool is_hex = word.starts_with("0x");
  const char* last = word.data() + word.size();
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(word.data() + (is_hex ? 2 : 0), last, value, is_hex ? 16 : 10);
  if (error == std::errc{} && end == last && value <= all_ones(most_bits)) return value;
  throw InputError(
      fmt::format("{} is not a number from 0 to {:#x}", in_quotes(text), all_ones(most_bits)));
}

std::vector<std::uint64_t> read_bits(Section& section, const Setting& setting,
                                     std::uint32_t most_bits) {
  std::vector<std::uint64_t> values;
  section.custom_list(setting, "", [&](const Node& node) {
    return fmt::format("{:#x}", values.emplace_back(bits_in(node.scalar, most_bits)));
  });
  return values;
}

void read_parameters(Section& section, Checksum& checksum, const std::string& kind) {
  const auto read = [&](const Setting& setting, std::uint64_t& value) {
    section.custom(setting, "", [&](const Node& node) {
      return fmt::format("{:#x}",
                         value = bits_in(node.scalar, checksum.bits > 0 ? checksum.bits : 64));
    });
  };
  read({"polynomial", "For `crc`: its polynomial without the highest term, such as 0x1D"},
       checksum.polynomial);
  checksum.is_reflected = section.flag(
      {"reflected", "For `crc`: take each byte, and give the result, from the lowest bit"},
      checksum.is_reflected);
  read({"initial", "The value that it starts from; if absent, 0 or that of its kind"},
       checksum.initial);
  read({"final_xor", "What the result is xored with; if absent, 0 or that of its kind"},
       checksum.final_xor);
  for (const char* key : {"polynomial", "reflected"})
    section.only_with(key, kind == "crc", "'kind: crc'");
  if (kind == "crc" && !section.documenting()) section.require("polynomial");
}

void read_data_id(Section& section, Checksum& checksum, const std::string& kind) {
  const bool is_list = kind == "e2e_p02";
  const std::vector<std::uint64_t> ids = read_bits(
      section, {"data_id", "For an E2E profile: its data id, or for `e2e_p02` a list of 16"},
      is_list ? 8 : 16);
  const bool is_profile = kind.starts_with("e2e");
  section.only_with("data_id", is_profile, "an E2E profile as 'kind'");
  if (!is_profile) return;
  section.require("data_id");
  if (ids.empty()) return;
  if (ids.size() != (is_list ? 16 : 1))
    return section.error("data_id",
                         is_list ? "expected a list of 16 bytes" : "expected one number");
  if (is_list) return checksum.after_by_counter.assign(ids.begin(), ids.end());
  put<std::uint16_t>(kind == "e2e_p01" ? checksum.before : checksum.after, ids[0]);
  if (kind == "e2e_p01") checksum.highest_count = 14;
}

std::uint64_t crc_of(const Bytes& bytes, const Checksum& checksum, std::uint32_t bits) {
  std::uint64_t crc = checksum.initial;
  for (const std::uint8_t byte : bytes) {
    for (int i = 0; i < 8; ++i) {
      const bool carries =
          ((crc >> (bits - 1) ^ byte >> (checksum.is_reflected ? i : 7 - i)) & 1) != 0;
      crc = crc << 1 ^ (carries ? checksum.polynomial : 0);
    }
  }
  if (!checksum.is_reflected) return crc;
  std::uint64_t reflected = 0;
  for (std::uint32_t i = 0; i < bits; ++i) reflected = reflected << 1 | (crc >> i & 1);
  return reflected;
}

}  // namespace

Checksum Checksum::read(Section& section) {
  std::vector<std::string> names;
  for (const auto& kind : checksum_kinds()) names.push_back(kind.first);
  const auto chosen = section.choice({"kind", "How it is worked out"}, names, std::nullopt);
  section.require("kind");
  auto [kind, checksum] = checksum_kinds()[chosen.value_or(0)];
  if (!chosen && !section.documenting()) {
    section.abandon();
    return checksum;
  }
  read_parameters(section, checksum, kind);
  std::ranges::copy(
      read_bits(section, {"before", "Bytes that are taken in ahead of the data, such as the id's"},
                8),
      std::back_inserter(checksum.before));
  read_data_id(section, checksum, kind);
  std::ranges::copy(read_bits(section, {"after", "Bytes that are taken in behind the data"}, 8),
                    std::back_inserter(checksum.after));
  section.custom_list(
      {"bytes", "The data bytes that it covers, such as 0-6; if absent, all but its own"}, "",
      [&own = checksum](const Node& node) {
        const Elements some = find_elements(trimmed(node.scalar), lengths.back(), {}, "a frame");
        for (std::uint32_t i = 0; i < some.count; ++i) own.covered.push_back(some.first + i);
        return printable(node.scalar);
      });
  return checksum;
}

std::uint64_t Checksum::of(const Frame& frame, const dbc::Signal& signal,
                           std::uint64_t count) const {
  Data own{};
  put_raw(own, signal, ~0ULL);
  Bytes bytes = before;
  for (std::uint32_t i = 0; i < frame.bytes && covered.empty(); ++i) {
    if (own[i] != 0xFF) bytes.push_back(frame.data[i]);
  }
  for (const std::uint32_t i : covered) bytes.push_back(frame.data[i]);
  if (!after_by_counter.empty()) bytes.push_back(after_by_counter[count % after_by_counter.size()]);
  append(bytes, after);

  std::uint64_t result = method == Method::crc ? crc_of(bytes, *this, signal.bits) : initial;
  for (const std::uint8_t byte : bytes) {
    if (method == Method::sum) result += byte;
    if (method == Method::exclusive_or) result ^= byte;
  }
  return (result ^ final_xor) & all_ones(signal.bits);
}

}  // namespace hilsense::bridges::can
