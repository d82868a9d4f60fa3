#include <fmt/core.h>

#include "models/all.h"
#include "sim/base/gps_time.h"
#include "sim/formats/rinex/rinex.h"
#include "sim/plan/world/orbits.h"
#include "sim/tools/export/writers.h"

namespace hilsense {
namespace {

/// A nominal orbit is stated anew for each hour, since receivers refuse an old ephemeris.
std::string navigation_file(const SatelliteGnss& gnss, Tables tables, std::int64_t duration_ns,
                            std::int64_t start_unix_ns) {
  constexpr std::int64_t hour_s = 3600;
  const std::int64_t start_ns = gnss.start_gps_ns;
  std::string text = rinex::navigation_header(gnss.ionosphere, leap_seconds_at(start_unix_ns));
  for (const Satellite& satellite : tables[gnss.satellites]) {
    for (const Ephemeris& own : tables[satellite.ephemerides]) {
      if (own.until_s <= 0 || own.from_s > seconds(duration_ns)) continue;
      if (std::isfinite(own.until_s)) {
        text += rinex::navigation_record(own, start_ns);
        continue;
      }
      for (std::int64_t time_s = (start_ns / second - 1) / hour_s * hour_s;
           time_s * second < start_ns + duration_ns; time_s += hour_s)
        text += rinex::navigation_record(restated(own, time_s, start_ns), start_ns);
    }
  }
  return text;
}

/// One receiver's observation file.
struct ObservationFile {
  std::string& text;
  std::int64_t last_ns = 0;

  void add(const RawFrame& frame, std::size_t cell, std::int64_t gps_ns) {
    std::array<rinex::Observation, gnss_channels> observations{};
    const auto of = [&]<class Number>(const char* name, Number /*type*/) {
      return frame.values<Number>(frame.sensor.array(name)).subspan(cell * gnss_channels);
    };
    const auto ids = of("satellite_id", std::int64_t{});
    const auto pseudoranges = of("pseudorange", double{});
    const auto phases = of("carrier_phase", double{});
    const auto dopplers = of("doppler", float{});
    const auto strengths = of("carrier_to_noise", float{});
    const auto locks = of("lock_time", float{});
    for (std::size_t i = 0; i < gnss_channels; ++i) {
      observations.at(i) = {ids[i],       pseudoranges[i],
                            phases[i],    dopplers[i],
                            strengths[i], locks[i] < 0.999 * seconds(gps_ns - last_ns)};
    }
    std::ranges::sort(observations, {}, &rinex::Observation::id);
    text += rinex::observation_epoch(gps_ns, observations);
    last_ns = gps_ns;
  }
};

}  // namespace

FrameWriter rinex_writer(const Plan& plan, const SensorPlan& sensor, OutputFolder& folder,
                         std::int64_t duration_ns) {
  const Program& program = sensor.program;
  if (program.model_index != AllModels::index_of<SatelliteGnss>()) return {};
  const Tables tables = plan.tables.tables();
  const SatelliteGnss& gnss = tables[Table<SatelliteGnss>{program.model_offset, 1}][0];
  if (gnss.arrays != SatelliteArrays::raw) return {};
  folder.text_of(sensor.name + ".nav") =
      navigation_file(gnss, tables, duration_ns, plan.start_time_unix_ns.value_or(0));
  std::vector<ObservationFile> files;
  for (std::uint32_t i = 0; i < program.count; ++i) {
    const std::string name =
        program.count == 1 ? sensor.name : fmt::format("{}/{}", sensor.name, i);
    const Context context{program.placement, tables, program.first_instance + i, 0, 0};
    const Vec3 start = program.placement.trajectory.is_live() ? Vec3{} : context.motion().position;
    files.push_back({folder.text_of(name + ".obs")});
    files.back().text =
        rinex::observation_header(name, gnss.receiver.earth.earth_centred(start),
                                  gnss.start_gps_ns + program.placement.clock.time_ns(0));
  }
  return [&folder, files, start_ns = gnss.start_gps_ns](const RawFrame& frame) mutable {
    for_each_cell(frame, folder,
                  [&](std::int64_t time_ns, std::uint32_t instance, std::size_t cell) {
                    const std::size_t before = files[instance].text.size();
                    files[instance].add(frame, cell, start_ns + time_ns);
                    return files[instance].text.size() - before;
                  });
  };
}

}  // namespace hilsense
