// A DBC file, as far as sending and receiving need it. Real files are seldom sound throughout, so
// what is wrong is kept with its message, for whoever comes to use that one.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hilsense::dbc {

struct Problem {
  int line;
  std::string cause;
};

struct Signal {
  enum class Kind { unsigned_integer, signed_integer, floating };

  std::string name;
  int line = 0;
  std::uint32_t start = 0;  // its least significant bit or, if it is big-endian, its most
  std::uint32_t bits = 0;
  bool is_big_endian = false;
  Kind kind = Kind::unsigned_integer;
  double factor = 1;
  double offset = 0;
  double lowest = 0;  // these apply only if they differ
  double highest = 0;
  std::string unit{};
  double start_raw = 0;
  std::map<std::string, double> labels{};  // its value table, in raw values

  bool is_multiplexer = false;
  /// It is there only while that signal of its message has a raw value in one of the ranges.
  std::optional<std::size_t> multiplexer{};
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges{};

  /// The place in a frame of its `i`-th least significant bit: 8 x byte + bit.
  std::uint32_t place_of(std::uint32_t i) const {
    return is_big_endian ? ((start ^ 7) + bits - 1 - i) ^ 7 : start + i;
  }
};

struct Message {
  std::string name;
  int line = 0;
  std::uint32_t id = 0;
  bool is_extended = false;
  std::uint32_t bytes = 0;
  bool is_fd = false;
  bool switches_rate = true;
  double cycle_ms = 0;
  std::vector<Signal> signals{};
  std::optional<Problem> problem{};  // the first
};

struct Database {
  std::vector<Message> messages;
  std::optional<double> bitrate;
};

inline constexpr std::size_t most_file_bytes = 64'000'000;

/// `text` has been through `decode_text`. Throws InputError, naming `source`, if it has no message.
Database read_database(std::string_view text, const std::string& source);

}  // namespace hilsense::dbc
