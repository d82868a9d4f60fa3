#pragma once

#include <optional>
#include <string_view>

namespace hilsense {

/// The sample rate that the lines above a table state, as a rate or as an interval. The figure may
/// follow its label, as in "Sample rate: 1 kHz" and "Delta_X,0.01", or stand below it.
std::optional<double> rate_in_preamble(std::string_view preamble, char separator);

}  // namespace hilsense
