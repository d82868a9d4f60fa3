#pragma once

#include <filesystem>

#include "sim/client/journal_follower.h"
#include "sim/client/subscriber.h"
#include "sim/formats/mcap/compression.h"
#include "sim/formats/mcap/output_file.h"
#include "sim/tools/record/sink.h"

namespace hilsense::recording {

struct Format {
  /// An MDF file if it ends in .mf4, and otherwise an MCAP file.
  std::filesystem::path path;
  bool may_replace = false;
  bool is_ros2 = false;
  mcap::Compression compression{};

  bool is_mdf() const;
};

/// Writes what a subscriber receives.
class Recorder {
 public:
  /// Makes the file, and subscribes. If `control` is silent, it warns and goes on without the
  /// journal.
  Recorder(v1::Describe description, const Format& format, const ConnectOptions& connection,
           const ConnectOptions& control);

  /// Records until the run is over, `stop` is set or the file fails, and then completes the file.
  /// Throws if that could not be done.
  void record(const std::atomic<bool>& stop);

  const Subscriber& subscriber() const { return *subscriber_; }
  std::uint64_t lost_journal_parts() const { return journal_ ? journal_->lost() : 0; }
  /// The simulated time of the first frame, if the run had already sent others.
  std::optional<std::int64_t> joined_ns() const { return joined_ns_; }
  std::uint64_t file_bytes() const { return file_->size(); }

 private:
  void open(const Format& format);
  void follow_journal(ConnectOptions control);
  void take(const Delivery& delivery);
  void take(const v1::Journal& part);

  v1::Describe description_;
  std::unique_ptr<mcap::OutputFile> file_;
  std::unique_ptr<Sink> sink_;
  std::optional<JournalFollower> journal_;
  JournalFollower::Take take_part_ = [this](const v1::Reply& reply) { take(reply.journal()); };
  std::unique_ptr<Subscriber> subscriber_;
  std::optional<std::int64_t> joined_ns_;
};

}  // namespace hilsense::recording
