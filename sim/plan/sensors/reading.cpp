#include "sim/plan/sensors/reading.h"

namespace hilsense {

Access access_to(const ArrayLayout& array) {
  constexpr std::array forms{Access::Form::floats, Access::Form::doubles, Access::Form::counts,
                             Access::Form::bytes};
  return {forms.at(static_cast<std::size_t>(array.number)), array.axes};
}

std::vector<Reading> readings_of(const std::vector<ArrayLayout>& arrays) {
  std::vector<Reading> readings;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const ArrayLayout& array = arrays[i];
    if (array.axes <= 3 && !array.is_truth() && array.number != ArrayLayout::Number::byte)
      readings.push_back({array.name, array.unit, access_to(array), i});
  }
  return readings;
}

}  // namespace hilsense
