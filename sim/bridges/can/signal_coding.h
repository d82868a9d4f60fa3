// A signal's bits in a frame. The signal must fit there.
#pragma once

#include <bitset>

#include "sim/bridges/can/frame.h"
#include "sim/formats/dbc/dbc.h"

namespace hilsense::bridges::can {

std::uint64_t raw_in(const Data& data, const dbc::Signal& signal);
void put_raw(Data& data, const dbc::Signal& signal, std::uint64_t raw);
std::uint64_t all_ones(std::uint32_t bits);

/// Rounds to the nearest step, and saturates at the signal's limits and at what its bits hold. NaN
/// stays NaN in a float, and becomes all ones or, if it is signed, the most negative number.
std::uint64_t raw_of(double value, const dbc::Signal& signal);
/// Whether it is a step or more beyond what the signal carries.
bool saturates(double value, const dbc::Signal& signal);
std::uint64_t start_raw_of(const dbc::Signal& signal);
double value_of(std::uint64_t raw, const dbc::Signal& signal);

/// Whether the multiplexers in the data select it.
bool is_present(const dbc::Signal& signal, const dbc::Message& message, const Data& data);

/// Why it cannot be used, if it cannot.
std::optional<std::string> problem_with(const dbc::Signal& signal, const dbc::Message& message);
std::bitset<512> bits_of(const dbc::Signal& signal);

}  // namespace hilsense::bridges::can
