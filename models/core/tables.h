#pragma once

#include <cstddef>
#include <cstdint>

#include "models/core/portable.h"

namespace hilsense {

/// A constant array, located by its offset so that it means the same on the host and the GPU.
template <class Row>
struct Table {
  std::uint64_t offset = 0;
  std::int64_t size = 0;
};

template <class Row>
struct Rows {
  const Row* first = nullptr;
  std::int64_t size = 0;

  HILSENSE_HD const Row* begin() const { return first; }
  HILSENSE_HD const Row* end() const { return first + size; }
  HILSENSE_HD const Row& operator[](std::int64_t index) const { return first[index]; }
};

struct LiveCopy;

/// One processor's copy of every table, and one executor's of the live states.
struct Tables {
  const std::byte* base = nullptr;
  const LiveCopy* live = nullptr;  // by the live input's number

  template <class Row>
  HILSENSE_HD Rows<Row> operator[](Table<Row> table) const {
    return {reinterpret_cast<const Row*>(base + table.offset), table.size};
  }
};

/// The first of `begin` to `end` that is not `is_before`, where all that are come first.
template <class IsBefore>
HILSENSE_HD std::int64_t partition_point(std::int64_t begin, std::int64_t end, IsBefore is_before) {
  while (begin < end) {
    const std::int64_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace hilsense
