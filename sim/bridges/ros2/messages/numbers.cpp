#include "sim/bridges/ros2/messages/numbers.h"

#include <cstring>

#include "sim/bridges/ros2/messages/cdr.h"
#include "sim/bridges/ros2/messages/definitions.h"

namespace hilsense::bridges::ros2 {
namespace {

class CdrReader {
 public:
  explicit CdrReader(std::string_view body) : body_(body) {}

  bool is_whole() const { return place_ <= body_.size(); }

  void read(std::string_view type, std::vector<double>& numbers) {
    static const std::map<std::string_view, double (CdrReader::*)()> takers{
        {"bool", &CdrReader::take<std::uint8_t>},    {"int8", &CdrReader::take<std::int8_t>},
        {"uint8", &CdrReader::take<std::uint8_t>},   {"int16", &CdrReader::take<std::int16_t>},
        {"uint16", &CdrReader::take<std::uint16_t>}, {"int32", &CdrReader::take<std::int32_t>},
        {"uint32", &CdrReader::take<std::uint32_t>}, {"int64", &CdrReader::take<std::int64_t>},
        {"float32", &CdrReader::take<float>},        {"float64", &CdrReader::take<double>}};
    if (const auto taker = takers.find(type); taker != takers.end())
      return numbers.push_back((this->*taker->second)());
    if (type == "string") place_ += length();
    for (const Field& field : fields_of(type)) {
      std::vector<double> unwanted;
      const bool is_data = field.name != "header" && field.name != "layout";
      for (std::size_t i = field.is_sequence ? length() : 1; i > 0 && is_whole(); --i)
        read(field.type, is_data ? numbers : unwanted);
    }
  }

 private:
  template <class Number>
  double take() {
    Number number{};
    place_ = (place_ + sizeof number - 1) / sizeof number * sizeof number + sizeof number;
    if (is_whole()) std::memcpy(&number, &body_[place_ - sizeof number], sizeof number);
    return static_cast<double>(number);
  }
  std::size_t length() { return static_cast<std::size_t>(take<std::uint32_t>()); }

  std::string_view body_;
  std::size_t place_ = 0;
};

}  // namespace

const std::vector<std::string_view>& numeric_types() {
  static const std::vector<std::string_view> types{"geometry_msgs/Twist",
                                                   "geometry_msgs/TwistStamped",
                                                   "geometry_msgs/Vector3",
                                                   "std_msgs/Bool",
                                                   "std_msgs/Int8",
                                                   "std_msgs/UInt8",
                                                   "std_msgs/Int16",
                                                   "std_msgs/UInt16",
                                                   "std_msgs/Int32",
                                                   "std_msgs/UInt32",
                                                   "std_msgs/Int64",
                                                   "std_msgs/Float32",
                                                   "std_msgs/Float64",
                                                   "std_msgs/Int32MultiArray",
                                                   "std_msgs/Int64MultiArray",
                                                   "std_msgs/Float32MultiArray",
                                                   "std_msgs/Float64MultiArray"};
  return types;
}

std::optional<std::vector<double>> numbers_in(std::string_view type, std::string_view bytes) {
  if (bytes.size() < Cdr::encapsulation.size() || bytes[1] != Cdr::encapsulation[1])
    return std::nullopt;
  CdrReader reader(bytes.substr(Cdr::encapsulation.size()));
  std::vector<double> numbers;
  reader.read(type, numbers);
  return reader.is_whole() ? std::optional(numbers) : std::nullopt;
}

}  // namespace hilsense::bridges::ros2
