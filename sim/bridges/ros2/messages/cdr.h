#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "models/motion/motion.h"

namespace hilsense::bridges::ros2 {

/// One message in little-endian CDR, the encoding of ROS 2. A number takes the width of its type.
class Cdr {
 public:
  static constexpr std::string_view encapsulation{"\0\1\0\0", 4};

  /// Starts another message in the same memory.
  Cdr& restart() {
    bytes_.assign(encapsulation);
    return *this;
  }

  template <class... Fields>
  Cdr& add(const Fields&... fields) {
    (put(fields), ...);
    return *this;
  }

  /// A builtin_interfaces/Time.
  Cdr& time(std::int64_t unix_ns) {
    const std::int64_t nanoseconds = (unix_ns % second + second) % second;
    return add(static_cast<std::int32_t>((unix_ns - nanoseconds) / second),
               static_cast<std::uint32_t>(nanoseconds));
  }

  /// A std_msgs/Header.
  Cdr& header(std::int64_t unix_ns, std::string_view frame) { return time(unix_ns).add(frame); }

  /// A sequence, which unlike an array has its length before it.
  template <class Numbers>
  Cdr& sequence(const Numbers& numbers) {
    put(static_cast<std::uint32_t>(std::size(numbers)));
    if (!std::empty(numbers)) put_numbers(std::data(numbers), std::size(numbers));
    return *this;
  }

  std::string_view bytes() const { return bytes_; }

 private:
  template <class Number>
  void put_numbers(const Number* numbers, std::size_t count) {
    while ((bytes_.size() - encapsulation.size()) % sizeof(Number) != 0) bytes_ += '\0';
    bytes_.append(reinterpret_cast<const char*>(numbers), count * sizeof(Number));
  }

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  void put(Number number) {
    put_numbers(&number, 1);
  }
  template <class Number, std::size_t count>
  void put(const std::array<Number, count>& numbers) {
    put_numbers(numbers.data(), count);
  }
  void put(Vec3 vector) { put(to_array(vector)); }
  void put(const Rotation& rotation) { put(to_array(rotation)); }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size() + 1));
    bytes_.append(text).push_back('\0');
  }

  std::string bytes_{encapsulation};
};

}  // namespace hilsense::bridges::ros2
