#include "models/lidar.h"

#include <utility>

#include <hilsense/v1/lidar.pb.h>
#include <hilsense/v1/run.pb.h>

#include "sim/plan/sensors/beam_table.h"
#include "sim/plan/sensors/frame_format.h"
#include "sim/plan/sensors/ray_settings.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

/// How the head turns.
struct Sweep {
  std::uint32_t columns = 1;
  double column_s = 0;
  double first_azimuth = 0;
  double turn_rate = 0;  // to the left
};

Sweep read_sweep(Section& sensor, const BeamTable& beams, double rate_hz) {
  constexpr double most_columns = 1e6;
  const auto spin = sensor.choice({"spin",
                                   "Direction of rotation, seen from above; if absent, that of "
                                   "`beams.file`, or counterclockwise"},
                                  {"counterclockwise", "clockwise"}, std::nullopt);
  const double direction = (spin ? *spin == 1 : beams.is_clockwise) ? -1 : 1;
  const double fov =
      sensor.number({"fov",
                     "Horizontal field of view; it replaces the azimuth window of `beams.file`",
                     "rad",
                     {0, two_pi, true}},
                    two_pi);
  const bool is_full = fov > two_pi - 1e-9;
  Sweep sweep;
  sweep.turn_rate = direction * two_pi * rate_hz;
  sweep.first_azimuth =
      sensor
          .optional_number(
              {"first_azimuth",
               "Azimuth at which a sweep starts, counter-clockwise from forward; if absent, "
               "forward for a full turn, and otherwise half of `fov` before forward",
               "rad"})
          .value_or(is_full ? beams.first_azimuth : -direction * fov / 2);
  sweep.columns = static_cast<std::uint32_t>(sensor.whole_number(
      {"columns", "Number of columns (firings of all the lasers) per sweep", "", {1, most_columns}},
      beams.columns.value_or(1800)));
  const auto column_s =
      sensor.optional_number({"column_time",
                              "Time between columns at any rate, as an alternative to `columns`",
                              "s",
                              {1e-9, 1e3}});
  const double sweep_s = fov / two_pi / rate_hz;
  sweep.column_s = sweep_s / (is_full || sweep.columns == 1 ? sweep.columns : sweep.columns - 1);
  if (sensor.prefers("column_time", "columns") && column_s) {
    const double columns = std::floor(sweep_s / *column_s + 1e-6);
    if (columns < 1 || columns > most_columns)
      sensor.error("column_time", "a sweep must hold from 1 to 1,000,000 columns");
    sweep.columns = static_cast<std::uint32_t>(std::clamp(columns, 1.0, most_columns));
    sweep.column_s = *column_s;
  }
  if (beams.window && !sensor.has("fov")) {
    if (!sensor.has("first_azimuth"))
      sweep.first_azimuth += direction * two_pi * beams.window->start;
    sweep.columns =
        std::max(1U, static_cast<std::uint32_t>(std::lround(sweep.columns * beams.window->width)));
  }
  return sweep;
}

/// Lowest first. The head turns on while the lasers of a column fire.
std::vector<Lidar::Beam> rings_of(const BeamTable& table, const Sweep& sweep) {
  std::vector<Lidar::Beam> rings;
  for (const BeamTable::Laser& laser : table.lasers) {
    const auto order = static_cast<std::uint32_t>(rings.size());
    const double delay_s = order * table.firing_interval_s;
    const Rotation head = Rotation::about_up(sweep.turn_rate * delay_s);
    const Vec3 direction =
        from_roll_pitch_yaw({0, -laser.elevation, laser.azimuth}) * Vec3{1, 0, 0};
    rings.push_back({narrowed(head * direction), static_cast<float>(delay_s),
                     narrowed(head * laser.origin), order});
  }
  std::ranges::stable_sort(rings, {}, [](const Lidar::Beam& beam) { return beam.direction.z; });
  return rings;
}

v1::Sweep describe_sweep(const Sweep& sweep, const std::vector<Lidar::Beam>& rings) {
  v1::Sweep figures;
  figures.set_columns(sweep.columns);
  figures.set_first_azimuth(sweep.first_azimuth);
  figures.set_azimuth_step(sweep.turn_rate * sweep.column_s);
  figures.set_column_time(sweep.column_s);
  figures.set_firing_time(std::ranges::max(rings, {}, &Lidar::Beam::delay_s).delay_s);
  for (const Lidar::Beam& ring : rings) {
    figures.add_elevations(std::asin(ring.direction.z));
    figures.add_azimuths(std::atan2(ring.direction.y, ring.direction.x));
  }
  const Float3 origin = rings[0].origin;
  if (std::ranges::all_of(rings, [&](const auto& ring) { return norm(ring.origin - origin) == 0; }))
    for (const float value : {origin.x, origin.y, origin.z}) figures.add_beam_origin(value);
  return figures;
}

/// Gives nothing for a pattern that does not repeat.
std::shared_ptr<v1::Sweep> read_scan(Section& sensor, Lidar& lidar, const Setup& setup) {
  const BeamTable table = read_beams(sensor, setup.files);
  const Sweep sweep = read_sweep(sensor, table, setup.rate_hz);
  const std::vector<Lidar::Beam> rings = rings_of(table, sweep);
  const double firing_s = static_cast<double>(rings.size() - 1) * table.firing_interval_s;
  if (firing_s >= sweep.column_s)
    sensor.error("beams", "its lasers take longer to fire than a column lasts");
  CellLayout& layout = lidar.layout;
  layout.rows = static_cast<std::uint32_t>(rings.size());
  layout.columns = sweep.columns;
  layout.span_ns = static_cast<std::int64_t>(
      std::ceil(1e9 * ((sweep.columns - 1) * sweep.column_s + firing_s) - 1e-3));
  lidar.beams = setup.tables.add(rings);
  layout.column_s = static_cast<float>(sweep.column_s);
  for (const Lidar::Beam& ring : rings) layout.reach = std::max(layout.reach, norm(ring.origin));
  lidar.lowest = std::asin(rings.front().direction.z);
  lidar.band =
      (std::asin(rings.back().direction.z) - lidar.lowest) / static_cast<float>(layout.rows);

  const bool spins = sensor.choice({"pattern",
                                    "Scan pattern; `non_repeating` varies its directions between "
                                    "the lowest and the highest beam"},
                                   {"spinning", "non_repeating"}, 0) == 0U;
  for (const char* key : {"spin", "fov", "first_azimuth"})
    sensor.only_with(key, spins, "'pattern: spinning'");
  if (!spins) return nullptr;
  layout.shape_tiles(lidar.band, std::abs(sweep.turn_rate) * sweep.column_s);
  std::vector<Lidar::Heading> headings;
  for (std::uint32_t column = 0; column < sweep.columns; ++column) {
    const double azimuth = sweep.first_azimuth + sweep.turn_rate * sweep.column_s * column;
    headings.push_back(
        {static_cast<float>(std::cos(azimuth)), static_cast<float>(std::sin(azimuth))});
  }
  lidar.headings = setup.tables.add(headings);
  return std::make_shared<v1::Sweep>(describe_sweep(sweep, rings));
}

void read_response(Section& sensor, Lidar& lidar) {
  read_reach(sensor, lidar, 100);
  lidar.range_deviation =
      read_float(sensor, {"range_noise", "Standard deviation of the range", "m", {0, 1e3}}, 0);
  lidar.angle_deviation = read_float(
      sensor,
      {"angle_noise", "Standard deviation of the azimuth and of the elevation", "rad", {0, 0.1}},
      0);
  lidar.range_step = read_optional_float(
      sensor, {"resolution", "Quantisation step of the range", "m", {1e-6, 1e3}});
  lidar.dropout =
      read_float(sensor, {"dropout", "Probability that a return is lost", "", {0, 1}}, 0);
  const auto dark_range =
      sensor.optional_number({"dark_range",
                              "Detection range for a target of 10% reflectivity, seen head-on; if "
                              "absent, reflectivity does not limit the range",
                              "m",
                              {1e-3, 1e6}});
  lidar.threshold = dark_range ? static_cast<float>(0.1 / *dark_range / *dark_range) : 0;
  lidar.full_intensity_range =
      read_float(sensor,
                 {"full_intensity_range",
                  "Range beyond which intensity falls with the square of the range",
                  "m",
                  {0, 1e6, true}},
                 10);
  const bool is_dual =
      sensor.choice(
          {"returns",
           "Return mode; `dual` also reports the farther surface where a beam straddles an edge"},
          {"single", "dual"}, 0) == 1U;
  lidar.layout.rays_per_cell = lidar.layout.records_per_cell = is_dual ? 2 : 1;
  lidar.divergence = read_float(
      sensor,
      {"divergence", "Full divergence angle of the beam, for dual returns", "rad", {0, 0.1, true}},
      0.003);
  lidar.least_separation =
      read_float(sensor,
                 {"separation", "Two returns that are closer together than this merge into one",
                  "m", positive},
                 1);
  for (const char* key : {"divergence", "separation"})
    sensor.only_with(key, is_dual, "'returns: dual'");
}

void describe_points(v1::PointCloud& cloud) {
  const auto add = [&](const char* name, std::size_t offset, v1::PointField::Type type) {
    v1::PointField& field = *cloud.add_fields();
    field.set_name(name);
    field.set_offset(static_cast<std::uint32_t>(offset));
    field.set_type(type);
  };
  if (cloud.point_step() != sizeof(Lidar::Point)) return add("range", 0, v1::PointField::UINT16);
  std::size_t offset = 0;
  for (const char* name : {"x", "y", "z", "intensity", "time"})
    add(name, std::exchange(offset, offset + sizeof(float)), v1::PointField::FLOAT32);
  add("ring", offsetof(Lidar::Point, ring), v1::PointField::UINT16);
  add("echo", offsetof(Lidar::Point, echo), v1::PointField::UINT8);
  add("label", offsetof(Lidar::Point, label), v1::PointField::UINT8);
}

void describe_directions(const Lidar& lidar, Tables tables, v1::PointCloud& cloud) {
  const Rows<Lidar::Heading> headings = tables[lidar.headings];
  for (const Lidar::Beam& beam : tables[lidar.beams]) {
    const Float3 first = headings[0].turn(beam.direction);
    cloud.add_ring_elevations(std::asin(first.z));
    cloud.add_ring_azimuths(std::atan2(first.y, first.x));
    cloud.add_ring_times(beam.delay_s);
  }
  double turned = 0;
  const auto azimuth = [&](std::int64_t column) {
    return std::atan2(static_cast<double>(headings[column].sine), headings[column].cosine);
  };
  for (std::int64_t column = 1; column < headings.size; ++column)
    turned += std::remainder(azimuth(column) - azimuth(column - 1), two_pi);
  cloud.set_azimuth_step(turned /
                         static_cast<double>(std::max<std::int64_t>(headings.size - 1, 1)));
  cloud.set_time_step(lidar.layout.column_s);
  cloud.set_range_scale(lidar.range_step);
}

Reading range_reading(const Lidar& lidar) {
  static_assert(offsetof(Lidar::Point, position) == 0);
  const bool is_image = lidar.output == Lidar::Output::range_image;
  return {
      "range",
      "m",
      {.form = is_image ? Access::Form::steps : Access::Form::distance, .step = lidar.range_step}};
}

}  // namespace

template <>
Lidar read_model<Lidar>(Section& sensor, const Setup& setup) {
  Lidar lidar;
  lidar.scene = setup.world.scene();
  lidar.extinction = setup.world.fog_extinction();
  const std::shared_ptr<v1::Sweep> sweep = read_scan(sensor, lidar, setup);
  read_response(sensor, lidar);
  if (sweep) sweep->set_echoes(lidar.layout.records_per_cell);
  setup.figures = {lidar.min_range, lidar.max_range, {}, {}, sweep};
  lidar.output = static_cast<Lidar::Output>(
      *sensor.choice({"output",
                      "`dense` has only the returns, in firing order; `organised` has a point for "
                      "every ray, by ring; `range_image` has a 16-bit range for every ray"},
                     {"dense", "organised", "range_image"}, 0));
  lidar.layout.is_compacted = lidar.output == Lidar::Output::dense;
  lidar.layout.record_bytes =
      lidar.output == Lidar::Output::range_image ? sizeof(std::uint16_t) : sizeof(Lidar::Point);
  if (lidar.output == Lidar::Output::range_image) {
    lidar.range_step = std::max(lidar.range_step, lidar.max_range / UINT16_MAX);
    if (lidar.headings.size == 0 || lidar.layout.records_per_cell > 1)
      sensor.error("output", "a range image needs a spinning pattern and single returns");
  }
  setup.readings = {range_reading(lidar)};
  return lidar;
}

template <>
FrameFormat format_of(const Lidar& lidar, Tables tables) {
  v1::PointCloud cloud;
  cloud.set_point_step(lidar.layout.record_bytes);
  describe_points(cloud);
  if (lidar.output != Lidar::Output::dense) {
    cloud.set_width(lidar.layout.columns * lidar.layout.records_per_cell);
    cloud.set_height(lidar.layout.rows);
  }
  if (lidar.output == Lidar::Output::range_image && lidar.headings.size > 0)
    describe_directions(lidar, tables, cloud);
  return {{{"data", "", ArrayLayout::Number::byte, 1, 0, lidar.layout.record_bytes}},
          cloud.SerializeAsString()};
}

}  // namespace hilsense
