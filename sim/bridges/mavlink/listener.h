#pragma once

#include "sim/bridges/line/line.h"
#include "sim/bridges/mavlink/framing.h"

namespace hilsense::bridges::mavlink {

/// The messages in what a line hears.
class Listener {
 public:
  using Take = std::function<void(const Message&)>;

  explicit Listener(Take take) : take_(std::move(take)) {}

  /// It adds its own work to those that are given.
  Line::Callbacks callbacks(const Line::Callbacks& others = {});
  std::uint64_t skipped() const { return parser_.skipped(); }

 private:
  Take take_;
  Parser parser_;
  std::int64_t heard_ns_ = 0;
};

}  // namespace hilsense::bridges::mavlink
