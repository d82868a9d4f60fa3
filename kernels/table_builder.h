#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "kernels/program.h"

namespace hilsense {

/// Gathers every constant array into one block, which a GPU receives in one copy.
class TableBuilder {
 public:
  template <class Row>
  Table<Row> add(const std::vector<Row>& rows) {
    static_assert(std::is_trivially_copyable_v<Row> && alignof(Row) <= data_alignment);
    const std::size_t offset = aligned(bytes_.size());
    const auto source = std::as_bytes(std::span(rows));
    bytes_.resize(offset);
    bytes_.insert(bytes_.end(), source.begin(), source.end());
    return {offset, static_cast<std::int64_t>(rows.size())};
  }

  std::span<const std::byte> bytes() const { return bytes_; }
  /// Valid until the next `add`.
  Tables tables() const { return {bytes_.data()}; }

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace hilsense
