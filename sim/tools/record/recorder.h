#pragma once

#include <filesystem>

#include "sim/client/journal_follower.h"
#include "sim/client/subscriber.h"
#include "sim/formats/mcap/compression.h"
#include "sim/formats/mcap/output_file.h"
#include "sim/tools/record/sink.h"

namespace hilsense::recording {

/// What became of the frames that a topic sent while the recorder was there.
struct TopicCount {
  std::optional<std::uint64_t> first_sequence;  // unknown until a frame comes, in mid-run
  std::uint64_t received = 0;
  std::uint64_t lost = 0;

  /// The publisher has sent that many frames.
  void reach(std::uint64_t sent) {
    if (first_sequence && sent >= *first_sequence + received)
      lost = sent - *first_sequence - received;
  }
};

struct Format {
  /// An MDF file if it ends in .mf4, and otherwise an MCAP file.
  std::filesystem::path path;
  bool may_replace = false;
  bool is_ros2 = false;
  mcap::Compression compression{};

  bool is_mdf() const;
};

/// Writes what a subscriber receives, and counts what it does not.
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
  /// For each topic of the description.
  const std::vector<TopicCount>& counts() const { return counts_; }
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
  std::unique_ptr<Subscriber> subscriber_;
  std::vector<TopicCount> counts_;
  std::optional<std::int64_t> joined_ns_;
};

}  // namespace hilsense::recording
