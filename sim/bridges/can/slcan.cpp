#include "sim/bridges/can/slcan.h"

#include <charconv>
#include <map>
#include <optional>

#include <fmt/format.h>

#include "sim/base/errors.h"

namespace hilsense::bridges::can {
namespace {

constexpr std::string_view frame_letters = "tTdDbB";  // classic, FD, and FD that switches its rate
constexpr std::size_t longest_slcan_line = 150;

std::optional<Frame> frame_in(std::string_view line) {
  const std::size_t letter = frame_letters.find(line[0]);
  Frame frame{0, letter % 2 == 1, letter >= 2, letter >= 4};
  line.remove_prefix(1);
  const auto take = [&](std::size_t digits, auto& number) {
    if (line.size() < digits) return false;
    const char* end = line.data() + digits;
    const bool is_whole = std::from_chars(line.data(), end, number, 16).ptr == end;
    line.remove_prefix(digits);
    return is_whole;
  };
  std::uint8_t code = 0;
  if (!take(frame.is_extended ? 8 : 3, frame.id) ||
      frame.id >> (frame.is_extended ? 29 : 11) != 0 || !take(1, code))
    return std::nullopt;
  frame.bytes = frame.is_fd ? lengths.at(code) : std::min<std::uint8_t>(code, 8);
  for (std::size_t i = 0; i < frame.bytes; ++i) {
    if (!take(2, frame.data.at(i))) return std::nullopt;
  }
  constexpr std::size_t stamp_digits = 4;
  return line.empty() || line.size() == stamp_digits ? std::optional(frame) : std::nullopt;
}

}  // namespace

Bytes slcan_line(const Frame& frame) {
  const std::size_t letter = (frame.switches_rate ? 4
                              : frame.is_fd       ? 2
                                                  : 0) +
                             (frame.is_extended ? 1 : 0);
  Bytes line;
  fmt::format_to(std::back_inserter(line), "{}{:0{}X}{:X}{:02X}\r", frame_letters[letter], frame.id,
                 frame.is_extended ? 8 : 3, frame.length_code(),
                 fmt::join(std::span(frame.data).first(frame.bytes), ""));
  return line;
}

Bytes slcan_setup(const Bitrates& bitrates) {
  const std::map<double, std::string> codes{{0, ""},         {10e3, "S0\r"},  {20e3, "S1\r"},
                                            {50e3, "S2\r"},  {100e3, "S3\r"}, {125e3, "S4\r"},
                                            {250e3, "S5\r"}, {500e3, "S6\r"}, {1e6, "S8\r"},
                                            {2e6, "Y2\r"},   {5e6, "Y5\r"}};
  if (!codes.contains(bitrates.nominal) || !codes.contains(bitrates.data) ||
      (bitrates.data > 0 && bitrates.data < 2e6)) {
    throw InputError(
        "an slcan adapter runs at 10, 20, 50, 100, 125, 250, 500 or 1000 kbit/s, with data at 2 or "
        "5 Mbit/s");
  }
  const std::string text = "C\r" + codes.at(bitrates.nominal) + codes.at(bitrates.data) + "O\r";
  return {text.begin(), text.end()};
}

void SlcanParser::feed(ByteSpan bytes, const std::function<void(const Frame&)>& on_frame,
                       const std::function<void(char)>& on_command) {
  for (const std::uint8_t byte : bytes) {
    if (byte != '\r' && byte != '\n' && byte != '\a') {
      if (line_.size() < longest_slcan_line) line_ += static_cast<char>(byte);
      continue;
    }
    if (line_.empty()) continue;
    if (frame_letters.find(line_[0]) == std::string_view::npos) {
      on_command(line_[0]);
    } else if (const std::optional<Frame> frame = frame_in(line_)) {
      on_frame(*frame);
    } else {
      ++malformed_;
    }
    line_.clear();
  }
}

}  // namespace hilsense::bridges::can
