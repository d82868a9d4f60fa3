#include "sim/formats/tables/stray_stamps.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/warnings.h"

namespace hilsense {

std::vector<std::size_t> stray_stamps(const std::vector<long double>& times_ns,
                                      const std::string& file, const std::string& remedy,
                                      const std::function<int(std::size_t)>& line_of) {
  constexpr long double year_ns = 365 * 86'400e9L;
  std::vector<std::size_t> known;
  for (std::size_t i = 0; i < times_ns.size(); ++i) {
    if (!std::isnan(times_ns[i])) known.push_back(i);
  }
  const std::size_t longest_run = std::max<std::size_t>(3, known.size() / 100);
  std::vector<std::size_t> kept;
  std::vector<std::size_t> strays;
  for (std::size_t next = 0; next < known.size();) {
    const long double time_ns = times_ns[known[next]];
    const long double latest_ns = kept.empty() ? time_ns : times_ns[kept.back()];
    if (time_ns - latest_ns > year_ns && kept.size() <= known.size() / 2 &&
        times_ns[known.back()] >= time_ns && times_ns[known.back()] - time_ns < year_ns / 12) {
      strays.insert(strays.end(), kept.begin(), kept.end());
      kept.clear();
    }
    if (time_ns >= latest_ns) {
      kept.push_back(known[next++]);
      continue;
    }
    // Of the stamps that are too early and those before them that are too late, the fewer go.
    std::size_t run = 1;
    const auto are_more_early = [&] {
      return next + run < known.size() && times_ns[known[next + run]] < latest_ns;
    };
    while (are_more_early() && run < kept.size() && times_ns[kept[kept.size() - 1 - run]] > time_ns)
      ++run;
    if (run > longest_run || 4 * (strays.size() + run) > known.size()) {
      throw InputError(fmt::format(
          "{}:{}: time runs backward here, by {:.9g} s; a file must hold one run, in order; {}",
          file, line_of(known[next]), static_cast<double>((latest_ns - time_ns) / 1e9), remedy));
    }
    for (const bool drops_late = are_more_early(); run > 0; --run) {
      strays.push_back(drops_late ? kept.back() : known[next++]);
      if (drops_late) kept.pop_back();
    }
  }
  std::ranges::sort(strays);
  if (!strays.empty()) {
    raise_warning(
        fmt::format("{}:{}: this stamp is out of order, and is dropped{}", file, line_of(strays[0]),
                    strays.size() == 1 ? ""
                                       : fmt::format(" with {} more, the last on line {}",
                                                     strays.size() - 1, line_of(strays.back()))));
  }
  return strays;
}

void warn_of_unstamped(const std::string& file, const std::vector<int>& lines) {
  if (lines.empty()) return;
  raise_warning(
      fmt::format("{}:{}: this row has no stamp, and is dropped{}", file, lines[0],
                  lines.size() == 1 ? "" : fmt::format(" with {} more", lines.size() - 1)));
}

}  // namespace hilsense
