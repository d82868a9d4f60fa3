#include "sim/tools/record/mcap_sink.h"

#include <utility>

#include "sim/base/text/utc.h"
#include "sim/tools/record/format.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::recording {

McapSink::McapSink(const v1::Describe& run, std::unique_ptr<Translator> translator,
                   mcap::OutputFile& file, mcap::Compression compression)
    : translator_(std::move(translator)),
      writer_(file, translator_->catalog(), compression),
      path_(file.path()) {
  std::map<std::string, std::size_t> endpoints;
  for (const v1::TopicInfo& info : run.topics()) {
    schedules_.push_back(schedule_of(info));
    streams_.push_back(endpoints.emplace(info.endpoint(), endpoints.size()).first->second);
  }
}

void McapSink::take(const Delivery& delivery, const v1::Describe& run) {
  if (delivery.topic_index >= 0) {
    longest_delay_ns_ = std::max(longest_delay_ns_, delivery.header.delay_ns);
    if (!has_begun_) begin(run, &delivery);
    latest_stream_ = streams_[static_cast<std::size_t>(delivery.topic_index)];
    latest_log_time_ = log_time_of(delivery);
    write(delivery);
  } else if (delivery.topic == topics::journal) {
    has_begun_ ? write(delivery) : void(early_journal_.emplace_back(as_text(delivery.bytes)));
  } else if (delivery.topic == topics::stats) {
    // Every endpoint sends the same one.
    if (has_begun_ && delivery.header.time_ns > latest_stats_ns_) write(delivery);
    latest_stats_ns_ = std::max(latest_stats_ns_, delivery.header.time_ns);
  } else if (delivery.topic == topics::end) {
    if (!has_begun_) begin(run);
    writer_.flush();  // so that it is in the last chunk
    write(delivery);
  }
}

void McapSink::finish(const v1::Describe& run) {
  if (!has_begun_) begin(run);
  writer_.finish(
      {{closing_metadata_name, {{longest_delay_key, std::to_string(longest_delay_ns_)}}}});
  if (translator_->catalog().profile == ros2_profile)
    write_bag_metadata(path_, translator_->catalog(), tally_);
}

void McapSink::begin(v1::Describe run, const Delivery* first) {
  has_begun_ = true;
  if (!run.has_start_time_unix_ns()) run.set_start_time_unix_ns(unix_now_ns());
  for (v1::EndpointInfo& info : *run.mutable_endpoints()) info.clear_shared();
  log_time_zero_ = log_time_zero(run);
  latest_log_time_ =
      first != nullptr ? log_time_of(*first) : static_cast<std::uint64_t>(log_time_zero_);
  const std::string bytes = run.SerializeAsString();
  write({{as_bytes(bytes)}, topics::describe});
  writer_.flush();  // so that it is in the first chunk, and a small one
  for (const std::string& part : std::exchange(early_journal_, {}))
    write({{as_bytes(part)}, topics::journal});
}

void McapSink::write(const Delivery& delivery) {
  const auto sequence = static_cast<std::uint32_t>(delivery.header.sequence);
  translator_->translate(delivery, [this, sequence](std::uint16_t channel, std::string_view data) {
    writer_.add(latest_stream_, {channel, sequence, latest_log_time_, data});
    ++tally_.messages[channel];
    tally_.first_time = std::min(tally_.first_time, latest_log_time_);
    tally_.last_time = std::max(tally_.last_time, latest_log_time_);
  });
}

std::uint64_t McapSink::log_time_of(const Delivery& frame) const {
  const FrameSchedule& schedule = schedules_[static_cast<std::size_t>(frame.topic_index)];
  const std::int64_t index = frame.header.sample_index / schedule.block;
  const std::int64_t wait_ns = schedule.due_ns(index) - schedule.time_ns(index);
  return static_cast<std::uint64_t>(log_time_zero_) +
         static_cast<std::uint64_t>(frame.header.time_ns + wait_ns + frame.header.delay_ns);
}

}  // namespace hilsense::recording
