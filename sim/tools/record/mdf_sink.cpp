#include "sim/tools/record/mdf_sink.h"

#include <fmt/core.h>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"
#include "sim/tools/record/format.h"
#include "sim/wire/elements.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::recording {
namespace {

void append_double(std::string& record, double value) {
  record.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void set_bit(char* bytes, std::uint32_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | 1 << bit % 8);
}

}  // namespace

MdfSink::MdfSink(const v1::Describe& run, MdfLayout layout, mcap::OutputFile& file)
    : layout_(std::move(layout)),
      writer_(file, layout_.groups),
      readers_(SampleReader::for_topics(run)) {
  for (const v1::TopicInfo& info : run.topics()) schedules_.push_back(schedule_of(info));
  for (const v1::FaultInfo& fault : run.faults()) faults_[fault.id()] = fault;
}

void MdfSink::take(const Delivery& delivery, const v1::Describe& run) {
  if (v1::Journal journal; delivery.topic == topics::journal && delivery.parse_into(journal))
    return add_journal(journal, run);
  if (delivery.topic_index < 0 || delivery.header.is_duplicate) return;
  SampleReader& reader = readers_[static_cast<std::size_t>(delivery.topic_index)];
  reader.load(delivery.bytes);
  add_frame(static_cast<std::size_t>(delivery.topic_index), delivery.header, reader.arrays(), run);
}

void MdfSink::add_frame(std::size_t topic, const FrameHeader& header,
                        std::span<const Numbers> arrays, const v1::Describe& run) {
  const std::optional<std::size_t> group = layout_.of_topics[topic];
  if (!group) return;
  if (!latest_ns_) writer_.set_start_time(run.start_time_unix_ns());
  const v1::TopicInfo& info = run.topics(static_cast<int>(topic));
  for (std::uint32_t sample = 0; sample < info.block(); ++sample) {
    record_.clear();
    for (int i = 0; const Numbers& array : arrays) {
      const std::size_t bytes = array.width() * info.count() * info.arrays(i++).axes();
      if (array.bytes.size() != bytes * info.block())
        throw std::runtime_error("a frame of " + name_of(info) + " is malformed");
      record_ += as_text(array.bytes.subspan(sample * bytes, bytes));
    }
    const std::size_t values_end = record_.size();
    record_.resize(values_end + layout_.groups[*group].invalidation_bytes);
    for (std::uint32_t i = 0;
         i < info.count() && header.valid.size() == std::size_t{info.block()} * info.count(); ++i) {
      if (header.valid[std::size_t{sample} * info.count() + i] == 0)
        set_bit(&record_[values_end], i);
    }
    const std::int64_t time_ns = schedules_[topic].clock.time_ns(header.sample_index + sample);
    latest_ns_ = std::max(latest_ns_.value_or(0), time_ns);
    writer_.add(*group, time_ns, record_);
  }
}

void MdfSink::add_write(const v1::Write& write, const v1::Describe& run) {
  const VariableElements found = find_variable(write.variable(), run);
  const Conversion to =
      write.unit().empty() ? Conversion{} : conversion(write.unit(), found.variable.unit());
  const std::uint32_t count =
      write.has_first() ? static_cast<std::uint32_t>(write.values_size()) : found.count;
  std::string unwritten((found.variable.count() + 7) / 8, '\0');
  record_.clear();
  for (std::uint32_t i = 0; i < found.variable.count(); ++i) {
    const std::uint32_t place = i - found.first - write.first();
    const bool is_written = place < count && !write.values().empty();
    append_double(record_, is_written
                               ? to(write.values(static_cast<int>(place) % write.values_size()))
                               : std::nan(""));
    if (!is_written) set_bit(unwritten.data(), i);
  }
  writer_.add(layout_.of_variables.at(found.variable.name()), write.time_ns(), record_ + unwritten);
}

void MdfSink::add_journal(const v1::Journal& journal, const v1::Describe& run) {
  for (const v1::FaultInfo& fault : journal.faults()) faults_[fault.id()] = fault;
  for (const v1::Write& write : journal.writes()) add_write(write, run);
  const auto add_whole = [&](std::size_t group, std::int64_t time_ns) {
    record_.resize(layout_.groups[group].channels.size() * sizeof(double));
    writer_.add(group, time_ns, std::exchange(record_, {}));
  };
  record_.clear();
  for (const v1::State& state : journal.states()) {
    for (const RecordedArray& array : recorded_arrays) {
      for (const double value : (state.*array.numbers)()) append_double(record_, value);
    }
    add_whole(layout_.of_platforms.at(state.platform()), state.time_ns());
  }
  if (!layout_.of_actuators) return;
  for (const v1::Actuators& actuators : journal.actuators()) {
    append_double(record_, actuators.is_armed() ? 1 : 0);
    for (const float value : actuators.controls()) append_double(record_, value);
    add_whole(*layout_.of_actuators, actuators.header().time_ns());
  }
}

void MdfSink::finish(const v1::Describe& /*run*/) {
  std::vector<mdf::Event> events;
  for (const auto& [id, fault] : faults_) {
    const std::int64_t until_ns = fault.has_until_ns() ? fault.until_ns() : never;
    if (until_ns <= fault.from_ns() || fault.from_ns() > latest_ns_) continue;
    std::string comment = fmt::format("{} on {}{}{}", fault.kind(), fault.sensor(),
                                      fault.variable(), fault.message());
    if (fault.has_every_ns())
      comment += fmt::format(", for {} s of every {} s", seconds(fault.duration_ns()),
                             seconds(fault.every_ns()));
    events.push_back({fault.name(), comment, fault.from_ns(), until_ns});
  }
  writer_.finish(events);
}

}  // namespace hilsense::recording
