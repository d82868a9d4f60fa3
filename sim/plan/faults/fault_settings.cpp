#include "sim/plan/faults/fault_settings.h"

#include <fmt/format.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/plan/faults/fault_target.h"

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
    {"", "field"},                                  // dropout
    {"", "field value"},                            // stuck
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
    {"", ""},                                       // bad_checksum
    {"", ""},                                       // stuck_counter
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

void read_window(Section& section, Fault& fault, std::int64_t earliest_ns) {
  fault.from_ns = std::max(
      earliest_ns,
      section.duration_ns(
          {"from", "Start time: the fault affects samples taken at or after it", "s", times}, 0));
  const auto until_ns = section.optional_duration_ns(
      {"until", "End time, exclusive; if absent, the fault lasts until it is cleared", "s", times});
  const auto duration_ns = section.optional_duration_ns(
      {"duration",
       "How long the fault lasts, as an alternative to `until`; with `every`, each time",
       "s",
       {1e-9, times.highest}});
  fault.every_ns = section
                       .optional_duration_ns({"every",
                                              "The fault comes back at this interval, as a loose "
                                              "contact does; if absent, it comes once",
                                              "s",
                                              {1e-6, times.highest}})
                       .value_or(0);
  section.only_with("every", section.has("duration"), "'duration'");
  if (section.has("every")) {
    fault.duration_ns = duration_ns.value_or(0);
    if (fault.every_ns > 0 && fault.duration_ns >= fault.every_ns)
      section.error("every", "it must be longer than 'duration'");
  } else if (section.prefers("duration", "until") && duration_ns) {
    fault.until_ns = fault.from_ns + *duration_ns;
  }
  if (until_ns) fault.until_ns = *until_ns;
  if (fault.until_ns <= fault.from_ns)
    section.error("until",
                  "it must be after the fault begins, at " + format_duration(fault.from_ns));
}

void read_field(Section& section, Fault& fault, const FaultTarget& target) {
  const Setting setting{
      "field",
      "The reading to change, if the sensor has several; for `dropout`, the only one to lose"};
  std::vector<std::string> names;
  for (const Reading& reading : target.readings) names.push_back(reading.name);
  if (names.empty()) {
    section.text(setting);
  } else {
    fault.reading = section.choice(setting, names, std::nullopt);
    if (fault.reading) fault.field = names[*fault.reading];
  }
  if (fault.kind == Kind::dropout && fault.reading) {
    const Access::Form form = target.readings[*fault.reading].access.form;
    if (target.sensor == nullptr || target.has_rays() || form != Access::Form::floats)
      section.error("field", fmt::format("{} can only drop out as a whole", fault.target_name));
  }
  fault.is_stuck_at_amount = fault.kind == Kind::stuck && section.has("value");
  if (!fault.is_stuck_at_amount) {
    if (fault.kind == Kind::stuck && section.has("field") && target.has_rays()) {
      section.error("field", "a " + target.sensor->type->name +
                                 " can only be stuck as a whole, or at a 'value'");
    }
    if (fault.kind < Kind::offset || fault.kind > Kind::spikes) return;
  }
  if (names.empty())
    return section.error("kind", fault.target_name + " has no reading that this could change");
  if (section.has("field")) return;
  const bool is_count = target.readings.back().is_rate();
  if (names.size() > 1 && !is_count)
    return section.error("", "it needs 'field', one of: " + joined(names, ", "));
  fault.reading = 0;
  if (is_count && fault.kind == Kind::scale) {
    section.warn("factor", fmt::format("it multiplies the whole count, which therefore jumps; set "
                                       "'field' to {}, or to {} if that is meant",
                                       names[1], names[0]));
  }
}

void read_amounts(Section& section, Fault& fault, const FaultTarget& target) {
  const std::optional<std::size_t> index = fault.kind == Kind::jamming ? 0 : fault.reading;
  const Reading reading =
      index && *index < target.readings.size() ? target.readings[*index] : Reading{};
  const std::string& unit = reading.unit;
  const std::string unit_per_s = section.documenting() ? ""
                                 : unit.empty()        ? "Hz"
                                                       : "(" + unit + ")/s";
  for (const Setting& setting : std::initializer_list<Setting>{
           {"value",
            "For `offset` and `spikes`: the amount, in the reading's unit; for `stuck`: the value "
            "that it sticks at",
            fault.is_stuck_at_amount ? absolute(unit) : difference(unit)},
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

void read_stage(Section& section, Fault& fault, const FaultTarget& target) {
  if (!section.flag({"before_adc",
                     "For type `analog`: act on the signal, ahead of the channel's errors, "
                     "saturation and quantisation"},
                    false))
    return;
  if (target.sensor == nullptr || !target.sensor->fault_target)
    return section.error("before_adc", "it is only for a sensor of type analog");
  fault.input_target = target.sensor->fault_target;
}

}  // namespace

void check_held_back(Section& section, std::string_view key, std::int64_t delay_ns,
                     const SensorPlan& sensor, const Plan& plan) {
  const double bytes = seconds(delay_ns) * sensor.bytes_per_s();
  if (bytes <= static_cast<double>(plan.queue_bytes)) return;
  section.error(key, fmt::format("it would hold back {} of frames; shorten it, or raise 'queue'",
                                 format_scaled(bytes, "B")));
}

Fault read_fault(Section& section, const Plan& plan, std::span<const std::string> bus_messages,
                 const std::function<std::int64_t(const Fault&)>& earliest_ns) {
  Fault fault;
  const std::optional<FaultTarget> found = read_target(section, fault, plan, bus_messages);
  const auto kind =
      section.choice({"kind", "The kind of fault"},
                     {Fault::kind_names.begin(), Fault::kind_names.end()}, std::nullopt);
  section.require("kind");
  if ((!found || !kind) && !section.documenting()) {
    section.abandon();
    return fault;
  }
  const FaultTarget target = found.value_or(FaultTarget{});
  fault.kind = static_cast<Kind>(kind.value_or(0));
  fault.name =
      printable(section.text({"name", "The fault's label in frame headers; if absent, its kind"})
                    .value_or(std::string(fault.kind_name())));
  if (fault.name.empty() || fault.name.size() > 200 || fault.name == "*")
    section.error("name", "it must have from 1 to 200 bytes, and may not be '*'");
  read_window(section, fault, earliest_ns ? earliest_ns(fault) : 0);
  fault.instances = read_instances(section, target);
  read_stage(section, fault, target);
  read_field(section, fault, target);
  read_amounts(section, fault, target);
  read_timing(section, fault);
  read_spoofing(section, fault, plan);
  if (!found) return fault;

  check_keys(section, fault);
  check_fit(section, fault, target, plan);
  fault.noise_key =
      sensor_noise_key(plan.seed, fmt::format("{}={}={}={}", fault.sensor, fault.name,
                                              fault.kind_name(), fault.reading.value_or(0)));
  return fault;
}

}  // namespace hilsense
