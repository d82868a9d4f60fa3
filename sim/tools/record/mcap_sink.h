#pragma once

#include "sim/formats/mcap/writer.h"
#include "sim/tools/record/bag_metadata.h"
#include "sim/tools/record/sink.h"
#include "sim/tools/record/translator.h"
#include "sim/wire/schedule.h"

namespace hilsense::recording {

class McapSink final : public Sink {
 public:
  /// The file must outlive it.
  McapSink(const v1::Describe& run, std::unique_ptr<Translator> translator, mcap::OutputFile& file,
           mcap::Compression compression);

  void take(const Delivery& delivery, const v1::Describe& run) override;
  void flush() override { writer_.flush(); }
  bool has_failed() const override { return writer_.has_failed(); }
  void finish(const v1::Describe& run) override;

 private:
  /// Writes the description. `first` is the first frame, if there is one.
  void begin(v1::Describe run, const Delivery* first = nullptr);
  /// At the time of the latest frame.
  void write(const Delivery& delivery);
  std::uint64_t log_time_of(const Delivery& frame) const;

  std::unique_ptr<Translator> translator_;
  mcap::Writer writer_;
  std::filesystem::path path_;
  Tally tally_;
  std::vector<FrameSchedule> schedules_;
  std::vector<std::size_t> streams_;        // of each topic: one for each endpoint
  std::vector<std::string> early_journal_;  // that came before the first frame

  bool has_begun_ = false;
  std::int64_t log_time_zero_ = 0;
  std::size_t latest_stream_ = 0;
  std::uint64_t latest_log_time_ = 0;
  std::int64_t longest_delay_ns_ = 0;
  std::int64_t latest_stats_ns_ = -1;
};

}  // namespace hilsense::recording
