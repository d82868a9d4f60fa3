#pragma once

#include <optional>

#include "sim/bridges/bytes.h"

namespace hilsense::bridges {

/// Finds frames in a stream that may be cut anywhere and may hold anything. Between calls it keeps
/// about one frame at most.
class Scanner {
 public:
  /// The length of the sound frame at the front of some bytes; zero if none begins there; nothing
  /// if more bytes are needed to tell.
  using Measure = std::optional<std::size_t> (*)(ByteSpan);

  explicit Scanner(Measure measure) : measure_(measure) {}

  template <class Take>
  void feed(ByteSpan bytes, Take take) {
    append(pending_, bytes);
    scan(measure_, take);
  }

  /// Goes through what it has kept once more, by another measure.
  template <class Take>
  void scan(Measure measure, Take take) {
    ByteSpan rest = pending_;
    while (!rest.empty()) {
      const std::optional<std::size_t> length = measure(rest);
      if (!length) break;
      if (*length > 0) take(rest.first(*length));
      skipped_ += *length == 0 ? 1 : 0;
      rest = rest.subspan(std::max<std::size_t>(*length, 1));
    }
    pending_.erase(pending_.begin(), pending_.end() - static_cast<std::ptrdiff_t>(rest.size()));
  }

  /// Gives up an unfinished frame, whose sender has left.
  void reset() {
    skipped_ += pending_.size();
    pending_.clear();
  }

  /// Bytes that were part of no sound frame.
  std::uint64_t skipped() const { return skipped_; }
  std::size_t pending() const { return pending_.size(); }

 private:
  Measure measure_;
  Bytes pending_;
  std::uint64_t skipped_ = 0;
};

}  // namespace hilsense::bridges
