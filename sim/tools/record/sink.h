#pragma once

#include "hilsense/v1/run.pb.h"
#include "sim/client/delivery.h"

namespace hilsense::recording {

/// One format of recording.
class Sink {
 public:
  virtual ~Sink() = default;

  /// A frame, or a message on a reserved topic, the journal included. `run` has its start time by
  /// the first frame.
  virtual void take(const Delivery& delivery, const v1::Describe& run) = 0;
  virtual void flush() = 0;
  virtual bool has_failed() const { return false; }
  /// Completes the file, even after a failure.
  virtual void finish(const v1::Describe& run) = 0;
};

}  // namespace hilsense::recording
