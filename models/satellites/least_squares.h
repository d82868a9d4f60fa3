#pragma once

#include "models/core/vector.h"

namespace hilsense {

/// Solves for an antenna's offset and its clock from the errors of its ranges, or of their rates.
/// The clock is taken out first, by measuring each direction from their weighted mean.
class RangeSolver {
 public:
  HILSENSE_HD void add(Vec3 toward_satellite, double weight, double error = 0) {
    const Vec3 row = -1 * toward_satellite;
    weight_ += weight;
    rows_ += weight * row;
    products_ = {products_.x + weight * row.x * row, products_.y + weight * row.y * row,
                 products_.z + weight * row.z * row};
    errors_ += weight * error;
    row_errors_ += weight * error * row;
    squares_ += weight * error * error;
  }

  /// Of the three axes and the clock, for a range of weight 1 that has a variance of 1.
  HILSENSE_HD std::array<double, 4> variances() const {
    const Mat3 own = covariance();
    const Vec3 mean = 1 / weight_ * rows_;
    return {own.x.x, own.y.y, own.z.z, 1 / weight_ + dot(mean, own * mean)};
  }

  HILSENSE_HD Vec3 offset() const { return covariance() * centred_errors(); }

  /// The weighted sum of the squared residuals.
  HILSENSE_HD double misfit() const {
    return squares_ - errors_ * errors_ / weight_ - dot(offset(), centred_errors());
  }

 private:
  HILSENSE_HD Vec3 centred_errors() const { return row_errors_ - errors_ / weight_ * rows_; }

  HILSENSE_HD Mat3 covariance() const {
    const Vec3 mean = 1 / weight_ * rows_;
    const Mat3 m{products_.x - rows_.x * mean, products_.y - rows_.y * mean,
                 products_.z - rows_.z * mean};
    const double share = 1 / determinant_of(m);
    return {share * cross(m.y, m.z), share * cross(m.z, m.x), share * cross(m.x, m.y)};
  }

  double weight_ = 0;
  Vec3 rows_;
  Mat3 products_;
  double errors_ = 0;
  Vec3 row_errors_;
  double squares_ = 0;
};

}  // namespace hilsense
