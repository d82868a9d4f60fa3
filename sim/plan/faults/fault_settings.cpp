#include "sim/plan/faults/fault_settings.h"

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"

namespace hilsense {
namespace {

using Kind = Fault::Kind;
constexpr Range times{0, 4e9};

/// The keys that a kind takes beside those that all take. `needed` must be given.
struct OwnKeys {
  std::string_view needed;
  std::string_view optional;
};
constexpr std::array<OwnKeys, Fault::kind_names.size()> own_keys{{
    {"", ""},                                       // dropout
    {"", "field"},                                  // stuck
    {"value", "field"},                             // offset
    {"rate", "field"},                              // drift
    {"factor", "field"},                            // scale
    {"deviation", "field"},                         // noise
    {"value", "field probability"},                 // spikes
    {"", "probability"},                            // garbage
    {"delay", ""},                                  // delay
    {"one_in", ""},                                 // slow
    {"", "deviation"},                              // jamming
    {"", "offset velocity acceleration platform"},  // spoofing
    {"", "drift jump"},                             // sync_loss
}};

bool takes(const OwnKeys& keys, std::string_view key) {
  return keys.needed == key || std::ranges::count(words_of(keys.optional), key) > 0;
}

void check_keys(Section& section, const Fault& fault) {
  const OwnKeys& own = own_keys.at(static_cast<std::size_t>(fault.kind));
  if (!own.needed.empty()) section.require(own.needed);
  for (const std::string_view key :
       words_of("field value rate factor deviation probability delay one_in offset velocity "
                "acceleration platform drift jump")) {
    if (section.has(key) && !takes(own, key))
      section.error(key, fmt::format("it has no effect on a fault of kind {}", fault.kind_name()));
  }
  const auto has = [&](std::string_view key) { return section.has(key); };
  if ((fault.kind == Kind::spoofing || fault.kind == Kind::sync_loss) &&
      std::ranges::none_of(words_of(own.optional), has))
    section.error("", "it needs one of: " + replaced(std::string(own.optional), " ", ", "));
}

const SensorPlan* read_target(Section& section, const Plan& plan) {
  const auto name = section.text({"sensor", "Name of the sensor that the fault affects"});
  section.require("sensor");
  if (!name) return nullptr;
  if (const auto found = plan.first_topics.find(*name); found != plan.first_topics.end())
    return &plan.sensors[found->second];
  std::vector<std::string> names;
  for (const auto& entry : plan.first_topics) names.push_back(entry.first);
  section.error("sensor", "there is no sensor " + in_quotes(*name) + suggestion(*name, names));
  return nullptr;
}

void read_window(Section& section, Fault& fault, std::int64_t earliest_ns) {
  fault.from_ns = std::max(
      earliest_ns,
      section.duration_ns(
          {"from", "Start time: the fault affects samples taken at or after it", "s", times}, 0));
  const auto until_ns = section.optional_duration_ns(
      {"until", "End time, exclusive; if absent, the fault lasts until it is cleared", "s", times});
  const auto duration_ns =
      section.optional_duration_ns({"duration",
                                    "How long the fault lasts, as an alternative to `until`",
                                    "s",
                                    {1e-9, times.highest}});
  if (section.prefers("duration", "until") && duration_ns)
    fault.until_ns = fault.from_ns + *duration_ns;
  if (until_ns) fault.until_ns = *until_ns;
  if (fault.until_ns <= fault.from_ns)
    section.error("until",
                  "it must be after the fault begins, at " + format_duration(fault.from_ns));
}

std::vector<Fault::Span> read_instances(Section& section, std::uint32_t count) {
  std::vector<Fault::Span> spans;
  section.custom_list(
      {"instances",
       "The affected instances, as a list of numbers and ranges such as 10-19; if absent, all"},
      "", [&](const Node& node) {
        const std::size_t dash = node.scalar.find('-', 1);
        const std::uint64_t first = parse_whole_number(node.scalar.substr(0, dash));
        const std::uint64_t last =
            dash == std::string::npos ? first : parse_whole_number(node.scalar.substr(dash + 1));
        if (first > last || last >= count)
          throw InputError(fmt::format("{} is not within the sensor's instances, 0-{}",
                                       in_quotes(node.scalar), count - 1));
        spans.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)});
        return printable(node.scalar);
      });
  if (spans.empty()) return {{0, count - 1}};
  std::ranges::sort(spans, {}, &Fault::Span::first);
  std::vector<Fault::Span> apart{spans[0]};
  for (const Fault::Span& span : spans) {
    if (span.first > apart.back().last + 1) apart.push_back(span);
    apart.back().last = std::max(apart.back().last, span.last);
  }
  return apart;
}

void read_field(Section& section, Fault& fault, const SensorPlan& sensor) {
  const Setting setting{"field", "The reading to change, if the sensor has several"};
  std::vector<std::string> names;
  for (const Reading& reading : sensor.readings) names.push_back(reading.name);
  if (names.empty()) {
    section.text(setting);
  } else {
    fault.reading = section.choice(setting, names, std::nullopt);
  }
  if (fault.kind == Kind::stuck && section.has("field") && sensor.program.rays.exists())
    section.error("field", "a " + sensor.type->name + " can only be stuck as a whole");
  if (fault.kind < Kind::offset || fault.kind > Kind::spikes) return;
  if (names.empty())
    return section.error("kind", sensor.source + " has no reading that this could change");
  if (section.has("field")) return;
  const bool is_count = sensor.readings.back().is_rate();
  if (names.size() > 1 && !is_count)
    return section.error("", "it needs 'field', one of: " + joined(names, ", "));
  fault.reading = 0;
  if (is_count && fault.kind == Kind::scale) {
    section.warn("factor", fmt::format("it multiplies the whole count, which therefore jumps; set "
                                       "'field' to {}, or to {} if that is meant",
                                       names[1], names[0]));
  }
}

void read_amounts(Section& section, Fault& fault, const SensorPlan& sensor) {
  const std::optional<std::size_t> index = fault.kind == Kind::jamming ? 0 : fault.reading;
  const Reading reading =
      index && *index < sensor.readings.size() ? sensor.readings[*index] : Reading{};
  const std::string& unit = reading.unit;
  const std::string unit_per_s = section.documenting() ? ""
                                 : unit.empty()        ? "Hz"
                                                       : "(" + unit + ")/s";
  for (const Setting& setting : std::initializer_list<Setting>{
           {"value", "For `offset` and `spikes`: the amount, in the reading's unit",
            difference(unit)},
           {"rate", "For `drift`: the rate of change, in the reading's unit per second",
            unit_per_s},
           {"factor", "For `scale`: the factor that multiplies the reading"},
           {"deviation",
            "For `noise`, and for `jamming` that leaves a degraded fix: the standard deviation",
            difference(unit), non_negative}}) {
    if (reading.name.empty()) {  // its unit is unknown, which has been reported
      section.ignore(setting);
      continue;
    }
    std::vector<double> values = section.per_axis(setting, reading.access.axes);
    values.resize(3);
    if (section.has(setting.key)) fault.amount = {values[0], values[1], values[2]};
  }
  fault.probability = section.number(
      {"probability",
       "Fraction of samples affected; if absent, 1% for `spikes` and 100% for `garbage`",
       "",
       {0, 1, true}},
      fault.kind == Kind::spikes ? 0.01 : 1);
}

void read_timing(Section& section, Fault& fault) {
  fault.time_ns = section.duration_ns(
      {"delay", "For `delay`: how much later frames are sent", "s", {0, 1e3}}, 0);
  fault.keeps_one_in = static_cast<std::int64_t>(section.whole_number(
      {"one_in", "For `slow`: keep one sample in this many", "", {2, 1e9}}, 1));
  fault.clock_drift = section.number(
      {"drift", "For `sync_loss`: the fraction by which the sensor's clock runs fast", "", {-1, 1}},
      0);
  fault.time_ns +=
      section.duration_ns({"jump",
                           "For `sync_loss`: the step in the sensor's clock when the fault starts",
                           "s",
                           {-1e9, 1e9}},
                          0);
}

void read_spoofing(Section& section, Fault& fault, const Plan& plan) {
  fault.drag.position = section.vector(
      {"offset", "For `spoofing`: the initial position offset (east, north, up)", "m"});
  fault.drag.velocity =
      section.vector({"velocity", "For `spoofing`: the velocity at which the offset grows", "m/s"});
  fault.drag.acceleration =
      section.vector({"acceleration", "For `spoofing`: the acceleration of the offset", "m/s^2"});
  const auto name = section.text(
      {"platform", "For `spoofing`: report this platform's path instead of the true one"});
  if (!name) return;
  const auto platform = plan.platforms.find(*name);
  if (platform == plan.platforms.end() || platform->second.trajectory.is_live())
    return section.error("platform", "there is no scripted platform " + in_quotes(*name));
  fault.ghost = platform->second.trajectory;
}

void check_fit(Section& section, const Fault& fault, const SensorPlan& sensor, const Plan& plan) {
  const std::string& type = sensor.type->name;
  if (type == "truth") return section.error("sensor", "the truth cannot have a fault");
  if ((fault.kind == Kind::jamming || fault.kind == Kind::spoofing) && type != "gnss")
    section.error("kind", fmt::format("{} is for type gnss, and {} is of type {}",
                                      fault.kind_name(), sensor.source, type));
  const Fault::Span& first = fault.instances[0];
  const bool takes_all = first.first == 0 && first.last + 1 == sensor.source_count;
  if (fault.acts_on_frames() && !takes_all && !sensor.program.rays.exists())
    section.error("instances",
                  fmt::format("{} acts on whole frames, and {} has its instances in one",
                              fault.kind_name(), sensor.source));
  if (fault.kind == Kind::delay) check_held_back(section, "delay", fault.time_ns, sensor, plan);
}

}  // namespace

void check_held_back(Section& section, std::string_view key, std::int64_t delay_ns,
                     const SensorPlan& sensor, const Plan& plan) {
  const double bytes = seconds(delay_ns) * sensor.bytes_per_s();
  if (bytes <= static_cast<double>(plan.queue_bytes)) return;
  section.error(key, fmt::format("it would hold back {} of frames; shorten it, or raise 'queue'",
                                 format_scaled(bytes, "B")));
}

Fault read_fault(Section& section, const Plan& plan, std::int64_t earliest_ns) {
  Fault fault;
  const SensorPlan* target = read_target(section, plan);
  const auto kind =
      section.choice({"kind", "The kind of fault"},
                     {Fault::kind_names.begin(), Fault::kind_names.end()}, std::nullopt);
  section.require("kind");
  if ((target == nullptr || !kind) && !section.documenting()) {
    section.abandon();
    return fault;
  }
  const SensorPlan none;
  const SensorPlan& sensor = target != nullptr ? *target : none;
  fault.kind = static_cast<Kind>(kind.value_or(0));
  fault.sensor = sensor.source;
  fault.name =
      printable(section.text({"name", "The fault's label in frame headers; if absent, its kind"})
                    .value_or(std::string(fault.kind_name())));
  if (fault.name.empty() || fault.name.size() > 200 || fault.name == "*")
    section.error("name", "it must have from 1 to 200 bytes, and may not be '*'");
  read_window(section, fault, earliest_ns);
  fault.instances = read_instances(section, sensor.source_count);
  read_field(section, fault, sensor);
  read_amounts(section, fault, sensor);
  read_timing(section, fault);
  read_spoofing(section, fault, plan);
  if (target == nullptr) return fault;

  check_keys(section, fault);
  check_fit(section, fault, sensor, plan);
  fault.noise_key =
      sensor_noise_key(plan.seed, fmt::format("{}={}={}={}", fault.sensor, fault.name,
                                              fault.kind_name(), fault.reading.value_or(0)));
  return fault;
}

}  // namespace hilsense
