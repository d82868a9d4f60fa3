#pragma once

#include <string>
#include <vector>

namespace hilsense {

/// Evenly spaced rows that stand for a log's own, which may be uneven.
class EvenRows {
 public:
  static EvenRows at_rate(std::size_t rows, double rate_hz);

  /// The log's own rows if they are even but for jitter, and those with the missed ones added if
  /// that makes them so. Otherwise finer ones. `times_ns` start at zero and never fall. Throws
  /// InputError if they do not advance, or if their gaps would take too many rows.
  static EvenRows following(std::vector<double> times_ns, const std::string& file);

  std::size_t size() const { return size_; }
  double rate_hz() const { return rate_hz_; }
  /// The usual rate of the log's own rows.
  double logged_hz() const { return logged_hz_; }
  /// To be appended to others. Empty if the rows are the log's own.
  const std::string& assumption() const { return assumption_; }

  /// From one value for each of the log's rows, of which some may be NaN, by straight lines.
  std::vector<double> resampled(std::vector<double> values) const;

 private:
  std::vector<double> places_;  // of the log's rows among ours
  std::size_t size_ = 0;
  double rate_hz_ = 0;
  double logged_hz_ = 0;
  std::string assumption_;
};

}  // namespace hilsense
