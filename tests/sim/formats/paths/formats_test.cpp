#include <GeographicLib/LocalCartesian.hpp>
#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/paths/track.h"
#include "tests/support/catch.h"
#include "tests/support/flight.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

constexpr std::int64_t epoch_ns = 1'403'636'579 * second;

/// A climbing turn.
struct Row {
  explicit Row(int index) : t(index / 10.0), stamp_ns(epoch_ns + 100 * millisecond * index) {}

  double t;
  std::int64_t stamp_ns;
  Vec3 p{30 * std::sin(t / 5), 30 - 30 * std::cos(t / 5), 0.6 * t};
  Vec3 rpy{0, -std::atan(0.1), t / 5};
  Rotation q = from_roll_pitch_yaw(rpy);
  Vec3 deg = 1 / radians_per_degree * rpy;

  /// Longitude, latitude and height around 47 N, 8.5 E and 488 m.
  Vec3 place() const {
    Vec3 on_map;
    GeographicLib::LocalCartesian(47, 8.5, 488)
        .Reverse(p.x, p.y, p.z, on_map.y, on_map.x, on_map.z);
    return on_map;
  }
};

template <class Line>
std::string rows(Line line) {
  std::string text;
  for (int i = 0; i <= 200; ++i) text += line(Row(i)) + "\n";
  return text;
}

std::string kitti_line(const Row& r, bool is_camera) {
  // Right, down and forward are -y, -z and x, in the world and in the body alike.
  const Mat3 theirs =
      is_camera ? Mat3{{0, -1, 0}, {0, 0, -1}, {1, 0, 0}} : Mat3::diagonal({1, 1, 1});
  const Mat3 m =
      Mat3{theirs * (r.q * theirs.x), theirs * (r.q * theirs.y), theirs * (r.q * theirs.z)}
          .transposed();
  const Vec3 p = theirs * r.p;
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", m.x.x, m.x.y, m.x.z, p.x, m.y.x, m.y.y,
                     m.y.z, p.y, m.z.x, m.z.y, m.z.z, p.z);
}

std::string gpx_point(const Row& r, bool has_time = true) {
  return fmt::format(R"(<trkpt lat="{}" lon="{}"><ele>{}</ele>{}</trkpt>)", r.place().y,
                     r.place().x, r.place().z,
                     has_time ? "<time>" + format_utc(r.stamp_ns) + "</time>" : "");
}

std::string gpx_track(const std::string& name, const std::string& points) {
  return "<trk><name>" + name + "</name><trkseg>\n" + points + "</trkseg></trk>";
}

void check_is_the_turn(const Flight& flight) {
  for (int i = 0; i <= 200; i += 5) {
    INFO("row " << i << " of " << flight.plan().notes.at(0));
    REQUIRE(distance(flight.at(i / 10.0).position, Row(i).p) < 1e-4);
    REQUIRE(angle_between(flight.at(i / 10.0).world_from_body, Row(i).q) < 1e-3);
  }
}

}  // namespace

TEST_CASE("one path in all five formats gives the same poses") {
  check_is_the_turn(
      Flight::along("# any old words that happen to be eight\n" + rows([](const Row& r) {
                      return fmt::format("{:.1f} {} {} {} {} {} {} {}", 1403636579 + r.t, r.p.x,
                                         r.p.y, r.p.z, r.q.xyz.x, r.q.xyz.y, r.q.xyz.z, r.q.w);
                    })));
  const std::string euroc = rows([](const Row& r) {
    return fmt::format("{},{},{},{},{},{},{},{},0,0,0,0,0,0,0,0,0", r.stamp_ns, r.p.x, r.p.y, r.p.z,
                       r.q.w, r.q.xyz.x, r.q.xyz.y, r.q.xyz.z);
  });
  check_is_the_turn(Flight::along(euroc));
  check_is_the_turn(
      Flight::along("#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], "
                    "q_RS_y [], q_RS_z [],a,b,c,d,e,f,g,h,i\n" +
                    euroc));
  for (const bool is_camera : {false, true})
    check_is_the_turn(
        Flight::along(rows([&](const Row& r) { return kitti_line(r, is_camera); }), "rate: 10 Hz"));
  check_is_the_turn(Flight::along(
      "<gpx>" + gpx_track("a", rows([](const Row& r) { return gpx_point(r); })) + "</gpx>"));
  check_is_the_turn(
      Flight::along("\xef\xbb\xbf"
                    "Flight 7;;;\r\n\r\nYaw (deg);Note;Z [mm];Time [ms];X;Y;Pitch (deg);\r\n" +
                    rows([](const Row& r) {
                      return replaced(fmt::format("{};ok;{};{};{};{};{};\r\n;;;;;;\r", r.deg.z,
                                                  1e3 * r.p.z, 1e3 * r.t, r.p.x, r.p.y, r.deg.y),
                                      ".", ",");
                    })));
}

TEST_CASE("other conventions in a table are converted") {
  check_is_the_turn(Flight::along("t,north,east,down,pitch_deg,yaw_deg\n" + rows([](const Row& r) {
                                    return fmt::format("{},{},{},{},{},{}", r.t, r.p.y, r.p.x,
                                                       -r.p.z, -r.deg.y, 90 - r.deg.z);
                                  })));
  check_is_the_turn(Flight::along("date,lat,lon,alt,heading,pitch\n" + rows([](const Row& r) {
                                    return fmt::format("{},{},{},{},{},{}", format_utc(r.stamp_ns),
                                                       r.place().y, r.place().x, r.place().z,
                                                       90 - r.deg.z, -r.deg.y);
                                  })));
  const std::string bare = rows([](const Row& r) {
    return fmt::format("{} 7 {} {} {} {} {}", r.t, r.p.x, r.p.y, r.p.z, r.rpy.y, r.rpy.z);
  });
  check_is_the_turn(Flight::along(bare, "columns: time - x y z pitch yaw"));
}

TEST_CASE("titles that name a direction mean it with north, east, down axes too") {
  const std::string height = GENERATE("up", "alt");
  check_is_the_turn(Flight::along(
      "t,north,east," + height + ",pitch_deg,yaw_deg\n" + rows([](const Row& r) {
        return fmt::format("{},{},{},{},{},{}", r.t, r.p.y, r.p.x, r.p.z, -r.deg.y, 90 - r.deg.z);
      }),
      "axes: ned"));
}

TEST_CASE("KITTI takes its times from a second file") {
  const ScratchFolder folder;
  const std::string poses = rows([](const Row& r) { return kitti_line(r, true); });
  const std::string times = "times: '" + (folder / "times.txt").string() + "'";
  write_file(folder / "times.txt", rows([](const Row& r) { return fmt::format("{:e}", r.t); }));
  check_is_the_turn(Flight::along(poses, times));
  write_file(folder / "times.txt", "0\n0.1\n");
  CHECK_THAT(Flight::refusal(poses, times),
             contains("it has 2 times, and") && contains("has 201 poses"));
  CHECK_THAT(Flight::refusal(poses), contains("it has no times; set 'times'"));
}

TEST_CASE("GPX with missing and repeated times gives the same path") {
  const std::string points = rows([](Row r) {
    const bool is_coarse = r.t > 10 && r.t < 15;
    if (is_coarse) r.stamp_ns -= r.stamp_ns % second;
    return gpx_point(r, r.t < 3 || r.t > 4) + (r.t == 7 ? "</trkseg><trkseg>" + gpx_point(r) : "");
  });
  check_is_the_turn(Flight::along("<gpx>" + gpx_track("a", points) + "</gpx>"));
}

TEST_CASE("a path on the map lies relative to the world's origin") {
  const std::string gpx =
      "<gpx>" + gpx_track("a", rows([](const Row& r) { return gpx_point(r); })) + "</gpx>";
  const Flight flight("trajectory: {file: path}", gpx,
                      "origin: {latitude: 46.99910048, longitude: 8.5, altitude: 488}");
  CHECK(distance(flight.at(0).position, {0, 100, 0}) < 0.01);
}

TEST_CASE("several tracks in one file must be chosen from") {
  const std::string points = rows([](const Row& r) { return gpx_point(r); });
  const std::string gpx = "<gpx>" + gpx_track("out", gpx_point(Row(90)) + gpx_point(Row(95))) +
                          gpx_track("home", points) + "</gpx>";
  CHECK_THAT(Flight::refusal(gpx), contains("set 'track'") && contains("1 'out', 2 'home'"));
  check_is_the_turn(Flight::along(gpx, "track: home"));
  const std::string table = "t,vehicle,x,y\n0,a,0,0\n0,b,5,5\n1,a,1,0\n1,b,5,7\n";
  CHECK_THAT(Flight::refusal(table), contains("set 'track'") && contains("a, b"));
  CHECK(distance(Flight::along(table, "track: b").at(0.5).position, {5, 6, 0}) < 1e-6);
}

TEST_CASE("a file of several tracks is read once for all of them") {
  const ScratchFolder folder;
  const std::string text = GENERATE(
      as<std::string>(), "t,vehicle,x,y\n0,a,0,1\n0,b,5,2\n# pause\n1,a,1,1\n1,b,5,2\n",
      "<gpx><rte><name>a</name><rtept lat='1' lon='0'/><rtept lat='1' lon='1'/></rte>\n\n\n\n\n"
      "<rte><name>b</name><rtept lat='2' lon='5'/><rtept lat='2' lon='5'/></rte></gpx>");
  write_file(folder / "path", text);
  FileCache files;
  CHECK(load_track(files, folder / "path", {}, "a").points.at(1).position.y == 1);
  std::filesystem::remove(folder / "path");
  const Track other = load_track(files, folder / "path", {}, "b");
  REQUIRE(other.points.size() == 2);
  CHECK(other.points[1].position.y == 2);
  CHECK(other.points[1].line == 6);
  TrackOptions in_feet;
  in_feet.length_unit = "ft";
  if (text.starts_with('t'))
    CHECK_THAT(load_track(files, folder / "path", in_feet, "b").points[1].position.y,
               near(2 * 0.3048, 1e-12));
}

TEST_CASE("a broken or ambiguous path is refused with its file and line") {
  CHECK_THAT(Flight::refusal("t,x,y\n0,0,0\n2,1,0\n1,2,0\n"),
             contains("path:4: time runs backward"));
  CHECK_THAT(Flight::refusal("0 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 0.5\n"),
             contains("path:2: its quaternion has length 0.5"));
  CHECK_THAT(
      Flight::refusal("1403636579000000000,0,0,0,1,0,0,0\n1403636580000000000,1,0,0,1,0,0,0\n"),
      contains("w first or last"));
  CHECK_THAT(Flight::refusal("t,x,y,yaw\n0,0,0,0.1\n1,0,0,0.2\n"), contains("degrees or radians"));
  CHECK_THAT(Flight::refusal("t,x,y,qx,qy,qz\n0,0,0,0,0,0\n1,0,0,0,0,0\n"),
             contains("needs all of"));
  CHECK_THAT(Flight::refusal("t,a,b\n0,0,0\n1,0,0\n"), contains("a position needs columns"));
  CHECK_THAT(Flight::refusal("0 1 2\n1 2 3\n"), contains("what its 3 columns hold"));
  CHECK_THAT(Flight::refusal("t,x [s],y\n0,0,0\n1,0,0\n"), contains("must be in m"));
  CHECK_THAT(Flight::refusal("t,lat,lon\n0,47000000,8500000\n1,47000001,8500000\n"),
             contains("path:2: latitude") && contains("'coordinate_unit'"));
  CHECK_THAT(Flight::refusal("t,x,y\n1.4E+18,0,0\n1.4E+18,1,0\n"),
             contains("a spreadsheet may have rounded"));
  CHECK_THAT(Flight::refusal("t,x,y\n0,0,0\n"), contains("at least two points"));
  CHECK_THAT(Flight::refusal("1 2 3 4 5 6 7 8 9 10 11 12\n1 2 3 4 5 6 7 8 9 10 11 12\n"),
             contains("path:1: this is not a 3 x 4 pose"));
  CHECK_THAT(Flight::refusal("<gpx><trk><trkseg>\n<trkpt lat='1' lon='x'/>\n</trkseg></trk></gpx>"),
             contains("path:2: lon is 'x'"));
  CHECK_THAT(Flight::refusal("<gpx>\n<trk>\n<trkseg"), contains("path:3: not valid XML"));
}

}  // namespace hilsense::test
