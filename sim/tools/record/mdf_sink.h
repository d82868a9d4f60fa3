#pragma once

#include <map>

#include "hilsense/v1/actuators.pb.h"
#include "sim/tools/record/mdf_layout.h"
#include "sim/tools/record/sink.h"
#include "sim/wire/schedule.h"
#include "sim/wire/value.h"

namespace hilsense::recording {

/// A group for each topic, with a channel for each value; groups for the journal's states, writes
/// and actuators; and an event for each fault.
class MdfSink final : public Sink {
 public:
  /// The file must outlive it.
  MdfSink(const v1::Describe& run, MdfLayout layout, mcap::OutputFile& file);

  void take(const Delivery& delivery, const v1::Describe& run) override;
  void add_frame(std::size_t topic, const FrameHeader& header, std::span<const Numbers> arrays,
                 const v1::Describe& run);
  void flush() override { writer_.flush(); }
  void finish(const v1::Describe& run) override;

 private:
  void add_journal(const v1::Journal& journal, const v1::Describe& run);
  void add_write(const v1::Write& write, const v1::Describe& run);

  MdfLayout layout_;
  mdf::Writer writer_;
  std::vector<SampleReader> readers_;
  std::vector<FrameSchedule> schedules_;
  std::map<std::uint64_t, v1::FaultInfo> faults_;  // by id
  std::optional<std::int64_t> latest_ns_;
  std::string record_;
};

}  // namespace hilsense::recording
