#pragma once

#include <functional>
#include <string>
#include <vector>

namespace hilsense {

/// Finds the few stamps that keep the others from being in order: those that step back, those that
/// leap ahead and return, and those of a clock that was not yet set. Warns of them, and gives their
/// places in ascending order. Throws InputError with `remedy` if there are more than a few. NaN is
/// passed over.
std::vector<std::size_t> stray_stamps(const std::vector<long double>& times_ns,
                                      const std::string& file, const std::string& remedy,
                                      const std::function<int(std::size_t)>& line_of);

/// Says that the rows on those lines, if any, are dropped for lack of a stamp. Their values are
/// lost, and the loss of the first row moves all the others in time.
void warn_of_unstamped(const std::string& file, const std::vector<int>& lines);

}  // namespace hilsense
