#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

#include "sim/base/os/descriptor.h"

namespace hilsense::shared {

/// Shared memory cannot be had, for the reason that it gives.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// With the cause in errno.
Unavailable failure_to(const char* action);

inline constexpr std::size_t page_bytes = 4096;

inline constexpr std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Mapped memory, whose pages exist once they are touched. It has no name, so it goes when the last
/// process that maps it does. All that make one throw Unavailable.
class Segment {
 public:
  /// What another process can do with its descriptor. None can resize it, which would crash us.
  enum class Access { none, read, write };

  Segment() = default;
  Segment(std::size_t bytes, Access others);
  /// Maps all of another process's.
  Segment(const Descriptor& file, Access own);
  Segment(Segment&& other) noexcept { *this = std::move(other); }
  Segment& operator=(Segment&& other) noexcept;
  ~Segment();

  std::span<std::byte> bytes() const { return bytes_; }
  const Descriptor& file() const { return file_; }
  Descriptor take_file() { return std::move(file_); }

 private:
  void map(std::size_t bytes, int protection, int file);

  Descriptor file_;
  std::span<std::byte> bytes_;
};

/// Makes the pages exist in this process now, ahead of any deadline.
void touch(std::span<const std::byte> bytes);
/// The same for those pages of a file that the other process has already used.
void touch_existing(const Segment& mapping, const Descriptor& file);

}  // namespace hilsense::shared
