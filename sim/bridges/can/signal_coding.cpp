#include "sim/bridges/can/signal_coding.h"

#include <bit>
#include <cfloat>

#include <fmt/core.h>

namespace hilsense::bridges::can {
namespace {

/// Of a number that already counts in the signal's steps.
std::uint64_t raw_of_steps(long double steps, const dbc::Signal& signal) {
  if (signal.kind == dbc::Signal::Kind::floating) {
    if (signal.bits == 64) return std::bit_cast<std::uint64_t>(static_cast<double>(steps));
    return std::bit_cast<std::uint32_t>(
        static_cast<float>(std::clamp<long double>(steps, -FLT_MAX, FLT_MAX)));
  }
  if (signal.kind == dbc::Signal::Kind::unsigned_integer) {
    if (std::isnan(steps)) return all_ones(signal.bits);
    return static_cast<std::uint64_t>(
        std::clamp<long double>(std::rint(steps), 0, all_ones(signal.bits)));
  }
  const long double half = std::ldexp(1.0L, static_cast<int>(signal.bits) - 1);
  const long double whole =
      std::isnan(steps) ? -half : std::clamp(std::rint(steps), -half, half - 1);
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(whole)) & all_ones(signal.bits);
}

}  // namespace

std::uint64_t all_ones(std::uint32_t bits) { return bits >= 64 ? ~0ULL : (1ULL << bits) - 1; }

std::uint64_t raw_in(const Data& data, const dbc::Signal& signal) {
  std::uint64_t raw = 0;
  for (std::uint32_t i = 0; i < signal.bits; ++i) {
    const std::uint32_t place = signal.place_of(i);
    raw |= std::uint64_t{(data[place / 8] >> place % 8) & 1U} << i;
  }
  return raw;
}

void put_raw(Data& data, const dbc::Signal& signal, std::uint64_t raw) {
  for (std::uint32_t i = 0; i < signal.bits; ++i) {
    const std::uint32_t place = signal.place_of(i);
    std::uint8_t& byte = data[place / 8];
    byte = static_cast<std::uint8_t>((byte & ~(1U << place % 8)) | (raw >> i & 1) << place % 8);
  }
}

std::uint64_t raw_of(double value, const dbc::Signal& signal) {
  if (signal.lowest < signal.highest) value = std::clamp(value, signal.lowest, signal.highest);
  return raw_of_steps((value - signal.offset) / signal.factor, signal);
}

bool saturates(double value, const dbc::Signal& signal) {
  const bool is_float = signal.kind == dbc::Signal::Kind::floating;
  const double step = is_float ? FLT_EPSILON * (std::abs(value) + std::abs(signal.offset)) + FLT_MIN
                               : 0.999 * std::abs(signal.factor);
  return std::abs(value_of(raw_of(value, signal), signal) - value) > step;
}

std::uint64_t start_raw_of(const dbc::Signal& signal) {
  // Tools write a negative one either way.
  if (signal.kind == dbc::Signal::Kind::signed_integer && signal.start_raw > 0 &&
      signal.start_raw < 0x1p64)
    return static_cast<std::uint64_t>(signal.start_raw);
  return raw_of_steps(signal.start_raw, signal);
}

double value_of(std::uint64_t raw, const dbc::Signal& signal) {
  const std::uint32_t spare = 64 - signal.bits;
  auto steps = static_cast<double>(raw);
  if (signal.kind == dbc::Signal::Kind::signed_integer)
    steps = static_cast<double>(static_cast<std::int64_t>(raw << spare) >> spare);
  if (signal.kind == dbc::Signal::Kind::floating)
    steps = spare == 0 ? std::bit_cast<double>(raw)
                       : std::bit_cast<float>(static_cast<std::uint32_t>(raw));
  return steps * signal.factor + signal.offset;
}

bool is_present(const dbc::Signal& signal, const dbc::Message& message, const Data& data) {
  if (!signal.multiplexer) return true;
  const dbc::Signal& multiplexer = message.signals[*signal.multiplexer];
  if (problem_with(multiplexer, message)) return false;
  const std::uint64_t raw = raw_in(data, multiplexer);
  const auto holds = [raw](const auto& range) { return range.first <= raw && raw <= range.second; };
  return std::ranges::any_of(signal.ranges, holds) && is_present(multiplexer, message, data);
}

std::optional<std::string> problem_with(const dbc::Signal& signal, const dbc::Message& message) {
  if (signal.bits == 0 || signal.bits > 64)
    return fmt::format("it has {} bits, and may have 1 to 64", signal.bits);
  if (std::max(signal.place_of(0), signal.place_of(signal.bits - 1)) >= 8 * message.bytes)
    return fmt::format("it reaches beyond the message's {} bytes", message.bytes);
  if (signal.kind == dbc::Signal::Kind::floating && signal.bits != 32 && signal.bits != 64)
    return fmt::format("it is a float of {} bits", signal.bits);
  if (signal.factor == 0) return "its factor is zero";
  return std::nullopt;
}

std::bitset<512> bits_of(const dbc::Signal& signal) {
  std::bitset<512> bits;
  for (std::uint32_t i = 0; i < signal.bits; ++i) bits.set(signal.place_of(i));
  return bits;
}

}  // namespace hilsense::bridges::can
