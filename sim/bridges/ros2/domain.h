#pragma once

#include <cstdint>
#include <string>

namespace hilsense::bridges::ros2 {

struct Network {
  static constexpr int highest_domain = 232;

  int domain = 0;
  std::string interface {};  // if empty, loopback

  /// Throws InputError if there is no such interface.
  void check() const;
};

/// Gives the result of a call of Cyclone DDS, or throws if it is an error.
std::int32_t checked(std::int32_t result, const char* doing);

/// A DDS participant that neither sends nor hears beyond one interface. Throws if it cannot be had.
class Domain {
 public:
  explicit Domain(const Network& network);
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;
  ~Domain();

  std::int32_t participant() const { return participant_; }

 private:
  std::int32_t domain_ = 0;
  std::int32_t participant_ = 0;
};

}  // namespace hilsense::bridges::ros2
