// A number with an optional unit. Each parser throws InputError with the cause alone; its caller
// knows the file and the line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/core/sample_clock.h"
#include "sim/formats/config/setting_unit.h"

namespace hilsense {

/// The value in `unit`. A bare number is already in it, except that an angle must name its unit.
double parse_quantity(std::string_view text, const SettingUnit& unit);

/// What follows its number.
std::string_view unit_in(std::string_view text);

/// Whether `text` is a quantity whose zero is not that of `unit`, as "5 degC" is for "K".
bool has_another_zero(std::string_view text, const std::string& unit);

/// To the nearest nanosecond.
std::int64_t parse_duration_ns(std::string_view text);

/// Exactly: "400", "5.5 Hz", "30000/1001", "51.2 kS/s".
Rate parse_rate(std::string_view text);
std::string format_rate(Rate rate);

std::uint64_t parse_whole_number(std::string_view text);

}  // namespace hilsense
