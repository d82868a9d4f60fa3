#include "sim/tools/record/recorder.h"

#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/client/dated_subscriber.h"
#include "sim/tools/record/format.h"
#include "sim/tools/record/mcap_sink.h"
#include "sim/tools/record/mdf_sink.h"
#include "sim/wire/topics.h"

namespace hilsense::recording {
namespace {

constexpr std::int64_t flush_interval_ns = 500 * millisecond;  // bounds what a kill can cost

}  // namespace

bool Format::is_mdf() const { return lower_case(path.extension().string()) == ".mf4"; }

Recorder::Recorder(v1::Describe description, const Format& format, const ConnectOptions& connection,
                   const ConnectOptions& control)
    : description_(std::move(description)) {
  open(format);
  if (description_.has_journal() && !format.is_ros2) follow_journal(control);
  subscriber_ = std::make_unique<Subscriber>(connection, description_);
}

void Recorder::open(const Format& format) {
  const auto make_file = [&]() -> mcap::OutputFile& {
    return *(file_ = std::make_unique<mcap::OutputFile>(format.path, format.may_replace));
  };
  if (format.is_mdf()) {
    MdfLayout layout(description_);
    sink_ = std::make_unique<MdfSink>(description_, std::move(layout), make_file());
    return;
  }
  auto translator =
      format.is_ros2 ? make_ros2_translator(description_) : make_protobuf_translator(description_);
  sink_ = std::make_unique<McapSink>(description_, std::move(translator), make_file(),
                                     format.compression);
}

void Recorder::follow_journal(ConnectOptions control) {
  control.timeout_ns = std::min(control.timeout_ns, 2 * second);
  try {
    journal_.emplace(control, v1::Follow());
  } catch (const std::runtime_error& silence) {
    raise_warning(std::string("states, writes and injected faults are left out: ") +
                  silence.what() +
                  "; with 'security' it needs --key, --server-key and --control-keys-only");
  }
}

void Recorder::record(const std::atomic<bool>& stop) {
  std::exception_ptr failure;
  try {
    DatedSubscriber dated(*subscriber_, description_);
    std::int64_t flushed_ns = host_now_ns();
    while (!stop && !dated.is_over() && !sink_->has_failed()) {
      if (const std::optional<Delivery> delivery = dated.receive()) take(*delivery);
      if (journal_) journal_->drain_seldom(take_part_);
      if (host_now_ns() - flushed_ns < flush_interval_ns) continue;
      sink_->flush();
      flushed_ns = host_now_ns();
    }
  } catch (const std::exception&) {
    failure = std::current_exception();  // what came before it still deserves its index
  }
  sink_->finish(description_);
  if (failure) std::rethrow_exception(failure);
}

void Recorder::take(const v1::Journal& part) {
  if (part.states_size() + part.writes_size() + part.faults_size() + part.actuators_size() == 0)
    return;
  const std::string bytes = part.SerializeAsString();
  sink_->take({{as_bytes(bytes)}, topics::journal, {.sequence = part.header().sequence()}},
              description_);
}

void Recorder::take(const Delivery& delivery) {
  if (delivery.topic_index >= 0) {
    const LossCounter& count =
        subscriber_->counts()[static_cast<std::size_t>(delivery.topic_index)];
    if (!joined_ns_ && count.first() > 0) joined_ns_ = delivery.header.time_ns;
  } else if (delivery.topic == topics::end && journal_) {
    journal_->finish(take_part_);
  }
  sink_->take(delivery, description_);
}

}  // namespace hilsense::recording
