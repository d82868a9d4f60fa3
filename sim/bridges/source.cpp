#include "sim/bridges/source.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/wire/value.h"

namespace hilsense::bridges {
namespace {

std::vector<Source> all_of_type(const v1::Describe& description, const Wanted& wanted) {
  std::vector<Source> sources;
  for (const v1::TopicInfo& info : description.topics()) {
    // An instance below the topic's first wraps around to a place beyond its last.
    const std::uint32_t place = wanted.instance ? *wanted.instance - info.first_instance() : 0;
    if (info.type() == wanted.type && place < info.count()) sources.push_back({info, place});
  }
  std::ranges::stable_sort(sources, {}, [](const Source& source) {
    return std::pair(source.info.file_order(),
                     source.info.has_sensor() ? source.info.first_instance() : 0);
  });
  return sources;
}

/// The parts of a split sensor stand for that one sensor, whose first instance is meant.
std::vector<Source> without_later_parts(std::vector<Source> sources) {
  const auto is_same = [](const Source& a, const Source& b) {
    return a.sensor_name() == b.sensor_name();
  };
  sources.erase(std::unique(sources.begin(), sources.end(), is_same), sources.end());
  return sources;
}

std::string absence(const Wanted& wanted) {
  return fmt::format("the run has no {}{}", wanted.type,
                     wanted.instance ? fmt::format(" with an instance {}", *wanted.instance) : "");
}

}  // namespace

Source Source::in(const v1::Describe& run) const {
  const ValueElement found = ValueFinder(run).locate(sensor_name(), info.first_instance() + place);
  return {run.topics(found.topic), found.place};
}

std::vector<Sample> Source::samples(const v1::Header& header) const {
  std::vector<Sample> found;
  if (header.count() != info.count()) return found;
  for (std::uint32_t k = 0; k < std::min(header.block(), info.block()); ++k) {
    const std::size_t index = std::size_t{k} * header.count() + place;
    if (index < header.valid().size() && header.valid()[index] == 0) continue;
    const std::int64_t offset_ns = std::llround(k * 1e9 / info.rate_hz());
    found.push_back(
        {static_cast<int>(index), header.time_ns() + offset_ns, header.stamp_ns() + offset_ns});
  }
  return found;
}

std::vector<std::string> names_of(const std::vector<Source>& sources) {
  std::vector<std::string> names;
  names.reserve(sources.size());
  for (const Source& source : sources) names.push_back(source.name());
  return names;
}

std::vector<Source> find_sources(const v1::Describe& description, const Wanted& wanted) {
  std::vector<Source> candidates = all_of_type(description, wanted);
  if (wanted.names.empty()) {
    std::erase_if(candidates, [&](const Source& source) {
      return wanted.platform && source.info.platform() != *wanted.platform;
    });
    return without_later_parts(std::move(candidates));
  }
  std::vector<Source> sources;
  for (const std::string& name : wanted.names) {
    std::vector<Source> named;
    for (const Source& source : candidates) {
      if (source.info.topic().starts_with(name.ends_with('/') ? name : name + '/'))
        named.push_back(source);
    }
    std::ranges::copy(without_later_parts(named), std::back_inserter(sources));
    if (!named.empty()) continue;
    throw InputError(fmt::format("--{}: {} named {}{}", wanted.option, absence(wanted),
                                 in_quotes(name),
                                 candidates.empty() ? "" : suggestion(name, names_of(candidates))));
  }
  return sources;
}

std::optional<Source> find_optional_source(const v1::Describe& description, const Wanted& wanted) {
  const std::vector<Source> sources = find_sources(description, wanted);
  if (sources.empty()) return std::nullopt;
  if (sources.size() == 1) return sources.front();
  throw InputError(fmt::format("--{} must choose one {} of: {}", wanted.option, wanted.type,
                               joined(names_of(sources), ", ")));
}

Source find_source(const v1::Describe& description, const Wanted& wanted) {
  if (const auto source = find_optional_source(description, wanted)) return *source;
  throw InputError(absence(wanted));
}

}  // namespace hilsense::bridges
