// The topics of a ROS 2 bag that hold poses or fixes.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/mcap/cursor.h"
#include "sim/formats/paths/axes.h"
#include "sim/formats/paths/repair.h"
#include "sim/formats/paths/track_formats.h"

namespace hilsense {
namespace {

/// Takes the fields of a message in plain CDR, where each number is aligned to its own size.
class CdrFields {
 public:
  explicit CdrFields(std::string_view message) : fields_(message) {
    const std::string_view encapsulation = fields_.bytes(4);
    if (encapsulation[0] != 0 || (encapsulation[1] & ~1) != 0)
      throw mcap::Malformed("it is not in plain CDR");
    is_big_endian_ = encapsulation[1] == 0;
    size_ = fields_.rest().size();
  }

  template <class Number>
  Number take() {
    fields_.bytes((sizeof(Number) - (size_ - fields_.rest().size()) % sizeof(Number)) %
                  sizeof(Number));
    std::array<char, sizeof(Number)> bytes{};
    std::ranges::copy(fields_.bytes(sizeof(Number)), bytes.begin());
    if (is_big_endian_) std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<Number>(bytes);
  }

  Vec3 vector() { return {take<double>(), take<double>(), take<double>()}; }
  void skip_string() { fields_.bytes(take<std::uint32_t>()); }

 private:
  mcap::Decoder fields_;
  std::size_t size_ = 0;
  bool is_big_endian_ = false;
};

struct PoseLayout {
  enum class Body { pose, point, fix };

  bool has_header;
  bool has_child_frame;
  Body body;
};

const PoseLayout* layout_of(const std::pair<std::string, std::string>& type) {
  using Body = PoseLayout::Body;
  static const std::map<std::string, PoseLayout> layouts{
      {"geometry_msgs/PointStamped", {true, false, Body::point}},
      {"geometry_msgs/Pose", {false, false, Body::pose}},
      {"geometry_msgs/PoseStamped", {true, false, Body::pose}},
      {"geometry_msgs/PoseWithCovarianceStamped", {true, false, Body::pose}},
      {"geometry_msgs/TransformStamped", {true, true, Body::pose}},
      {"nav_msgs/Odometry", {true, true, Body::pose}},
      {"sensor_msgs/NavSatFix", {true, false, Body::fix}}};
  const auto found = layouts.find(replaced(type.first, "/msg/", "/"));
  return type.second == "cdr" && found != layouts.end() ? &found->second : nullptr;
}

Track::Point point_in(const mcap::Message& message, const PoseLayout& layout) {
  CdrFields fields(message.data);
  Track::Point point{0, {}};
  if (layout.has_header) {
    point.time_ns = second * fields.take<std::int32_t>();
    point.time_ns += fields.take<std::uint32_t>();
    fields.skip_string();
  }
  if (layout.has_child_frame) fields.skip_string();
  bool is_valid = true;
  if (layout.body == PoseLayout::Body::fix) {
    is_valid = fields.take<std::int8_t>() >= 0;
    fields.take<std::uint16_t>();  // the constellations
  }
  Vec3& at = point.position = fields.vector();
  if (layout.body == PoseLayout::Body::fix) std::swap(at.x, at.y);
  if (!is_valid || !std::isfinite(at.x + at.y) || std::isinf(at.z)) {
    point.position_is = Track::Reading::absent;
    at = {0, 0, NAN};
  }
  const std::optional<Rotation> attitude =
      layout.body == PoseLayout::Body::pose
          ? unit_quaternion({fields.vector(), fields.take<double>()})
          : std::nullopt;
  point.attitude = attitude.value_or(Rotation{});
  if (!attitude) point.attitude_is = Track::Reading::absent;
  return point;
}

struct BagTopic {
  const PoseLayout* layout = nullptr;
  Track track{};
  std::vector<std::int64_t> log_times_ns{};
};

void read_topics(const mcap::Reader& reader, const std::string& name,
                 std::map<std::string, BagTopic>& topics) {
  std::map<std::uint16_t, BagTopic*> channels;
  for (const auto& [channel, topic] : reader.topics()) {
    const PoseLayout* layout = layout_of(reader.type_of(channel));
    if (layout == nullptr) continue;
    const Track track{.source = fmt::format("{}, {}", name, printable(topic)),
                      .has_attitude = layout->body == PoseLayout::Body::pose,
                      .is_on_map = layout->body == PoseLayout::Body::fix,
                      .datum = Track::Datum::ellipsoid,
                      .assumptions = {reader.type_of(channel).first}};
    BagTopic& known = topics.emplace(topic, BagTopic{layout, track}).first->second;
    if (known.layout == layout) channels[channel] = &known;
  }
  if (channels.empty()) return;
  if (!reader.is_finished())
    raise_warning(reader.name() + ": it was never finished, so its end is missing");
  for (mcap::Cursor cursor(reader, 0, {}); const auto message = cursor.next();) {
    const auto found = channels.find(message->channel_id);
    if (found == channels.end()) continue;
    Track& track = found->second->track;
    try {
      track.points.push_back(point_in(*message, *found->second->layout));
    } catch (const mcap::Malformed& problem) {
      throw InputError(
          fmt::format("{}: message {}: {}", track.source, track.points.size() + 1, problem.what()));
    }
    track.points.back().line = static_cast<int>(track.points.size());
    found->second->log_times_ns.push_back(
        static_cast<std::int64_t>(message->log_time % (1ULL << 62)));
  }
}

}  // namespace

TrackReader open_bag(const std::string& name, const std::vector<mcap::Source>& files,
                     TrackOptions::Axes axes) {
  std::vector<mcap::Reader> readers(files.begin(), files.end());
  std::ranges::sort(readers, {}, [](const mcap::Reader& reader) {
    return reader.chunks().empty() ? 0 : reader.chunks()[0].start_time;
  });
  std::map<std::string, BagTopic> topics;
  for (const mcap::Reader& reader : readers) read_topics(reader, name, topics);
  std::vector<NamedTrack> tracks;
  for (auto& [topic, read] : topics) {
    std::vector<Track::Point>& points = read.track.points;
    if (points.empty()) continue;
    const bool is_stamped = points.front().time_ns != points.back().time_ns;
    for (std::size_t i = 0; i < points.size() && !is_stamped; ++i)
      points[i].time_ns = read.log_times_ns[i];
    read.track.assumptions.emplace_back(is_stamped ? "times from its headers"
                                                   : "times of its recording");
    if (!read.track.is_on_map) fill_altitudes(read.track, 0);
    convert_axes(read.track, axes);
    tracks.push_back({topic, std::move(read.track)});
  }
  if (tracks.empty()) {
    throw InputError(name +
                     ": it has no ROS 2 topic of type Odometry, NavSatFix, Pose, PoseStamped, "
                     "PoseWithCovarianceStamped, TransformStamped or PointStamped");
  }
  return choice_among(name, std::move(tracks), "topic");
}

}  // namespace hilsense
