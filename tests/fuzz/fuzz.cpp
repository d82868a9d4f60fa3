// libFuzzer targets for the parsers that we wrote. HILSENSE_FUZZ names one; scripts/fuzz runs them.
// Any input may be refused with InputError, and nothing else may go wrong.
#include <cstdlib>
#include <map>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/bridges/can/pages.h"
#include "sim/bridges/can/signal_coding.h"
#include "sim/bridges/can/slcan.h"
#include "sim/bridges/gnss/ubx_responder.h"
#include "sim/bridges/mavlink/messages.h"
#include "sim/engine/backend.h"
#include "sim/engine/window_encoder.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/fmu/model_description.h"
#include "sim/formats/paths/held_readings.h"
#include "sim/formats/paths/repair.h"
#include "sim/formats/paths/track_formats.h"
#include "sim/formats/rinex/rinex.h"
#include "sim/formats/tables/even_rows.h"
#include "sim/formats/tables/time_series.h"
#include "sim/plan/load.h"
#include "sim/plan/sensors/beam_table.h"
#include "sim/plan/world/orbits.h"
#include "sim/run/control/controller.h"
#include "sim/tools/record/playlist.h"

namespace hilsense::test {

namespace {

template <class Parse>
void may_refuse(Parse parse) {
  try {
    parse();
  } catch (const InputError&) {
  }
}

void require(bool holds) {
  if (!holds) std::abort();
}

void quantities(const std::string& text) {
  for (const char* unit : {"", "m", "rad/s/sqrt(Hz)", "K", "B"})
    may_refuse([&] { require(std::isfinite(parse_quantity(text, unit))); });
  may_refuse([&] { parse_duration_ns(text); });
  may_refuse([&] { parse_whole_number(text); });
  may_refuse([&] {
    const Rate rate = parse_rate(text);
    require(rate.per_seconds > 0);
    format_rate(rate);
  });
}

void navigation(const std::string& bytes) {
  may_refuse([&] {
    const std::int64_t start_ns = 1'451'260'818 * second;
    for (const std::vector<Ephemeris>& own : broadcast_orbits(
             rinex::read_navigation("nav", decode_text(bytes, "nav"), start_ns).ephemerides))
      rinex::navigation_record(own.back(), start_ns);
  });
}

/// As it is timed, and at a steady speed.
void follow_first(const TrackReader& read) {
  for (const std::optional<double> speed : {std::optional<double>(), std::optional(1.0)}) {
    may_refuse([&] {
      Track track = read(speed ? TrackName("1") : std::nullopt);
      if (track.points.size() < 2) return;
      mark_readings(track);
      fill_altitudes(track, 0);
      for (const Track::Point& point : track.points) {
        if (!(norm(point.position) < 1e9)) return;
      }
      settle_times(track, std::nullopt, speed);
      require(track.points.size() >= 2);
      require(std::ranges::is_sorted(track.points, {}, &Track::Point::time_ns));
      for (const Track::Point& point : track.points)
        require(std::isfinite(point.position.x) && std::isfinite(point.attitude.w));
    });
  }
}

void trajectories(const std::string& bytes) {
  may_refuse([&] {
    if (is_nmea(bytes)) return follow_first(open_nmea("path", bytes));
    const std::string text = decode_text(bytes, "path");
    if (!XmlFile::is_xml(text))
      return follow_first(open_pose_table(TableFile("path", text, {}), {}));
    const XmlFile file("path", text);
    follow_first(local_name(file.root()) == "kml" ? open_kml(file) : open_gpx(file));
  });
}

/// As a signal's recording, and as a lidar's beams.
void tables(const std::string& bytes) {
  may_refuse([&] {
    const std::string text = decode_text(bytes, "log");
    may_refuse([&] { require(!read_beam_file(text, "beams").lasers.empty()); });
    const TableFile table("log", text, {});
    const TimeSeries series = TimeSeries::of(table, {}, {});
    series.warn_of_axis();
    require(std::ranges::is_sorted(series.times_ns));
    const EvenRows rows = series.time_column ? EvenRows::following(series.times_ns, "log")
                                             : EvenRows::at_rate(series.rows.size(), 1);
    require(std::isfinite(rows.rate_hz()) && rows.rate_hz() > 0);
    require(rows.resampled(series.values(series.columns[0])).size() == rows.size());
  });
}

void recordings(const std::string& bytes) {
  may_refuse([&] {
    follow_first(
        open_bag("bag", {mcap::Source::of_bytes(std::as_bytes(std::span(bytes)), "bag")}, {}));
  });
  may_refuse([&] {
    const recording::Recording recorded(
        mcap::Source::of_bytes(std::as_bytes(std::span(bytes)), "in.mcap"));
    recording::Playlist playlist(recorded, {});
    while (playlist.next()) {
    }
  });
}

/// What an autopilot sends: MAVLink, or UBX to its receiver.
void mavlink(const std::string& text) {
  using namespace bridges;
  const Bytes bytes(text.begin(), text.end());
  mavlink::Parser parser;
  Scanner scanner(ubx::measure_frame);
  ubx::Responder responder(
      115'200, second,
      {.velocity = {}, .position_accuracy = {}, .velocity_accuracy = {}, .has_two_antennas = true},
      [](int baud) { return baud > 0; });
  for (const ByteSpan piece :
       {ByteSpan(bytes).first(bytes.size() / 3), ByteSpan(bytes).subspan(bytes.size() / 3)}) {
    parser.feed(piece, [](const mavlink::Message& message) { mavlink::read_controls(message); });
    require(parser.pending() <= mavlink::most_pending);
    scanner.feed(piece, [&](ByteSpan frame) { responder.answer(frame); });
  }
  // A fuzzer seldom finds a checksum.
  mavlink::read_controls({mavlink::hil_actuator_controls.id,
                          ByteSpan(bytes).first(std::min<std::size_t>(bytes.size(), 255))});
}

/// Every message of a DBC, sent with all its signals and read back; and the same bytes as slcan.
void buses(const std::string& text) {
  using namespace bridges::can;
  SlcanParser parser;
  parser.feed(
      bridges::Bytes(text.begin(), text.end()),
      [](const bridges::can::Frame& frame) { slcan_line(frame); }, [](char /*command*/) {});
  may_refuse([&] {
    const dbc::Database database = dbc::read_database(decode_text(text, "dbc"), "dbc");
    const Catalog catalog(database, "dbc");
    for (const dbc::Message& message : database.messages) {
      may_refuse([&] {
        const Node empty;
        Reader reader;
        Section section = reader.root(empty);
        SentMessage sent{catalog.messages(message.name).at(0)};
        for (const dbc::Signal& signal : sent.message->signals) {
          if (!signal.is_multiplexer)
            sent.sources.push_back({&catalog.signal(*sent.message, signal.name), std::nullopt});
        }
        for (SentMessage::Page page : lay_out_pages(sent, {}, catalog, section)) {
          for (const std::size_t source : page.sources) {
            const dbc::Signal& signal = *sent.sources[source].signal;
            const std::uint64_t raw = raw_of(signal.highest, signal);
            put_raw(page.frame.data, signal, raw);
            require(raw_in(page.frame.data, signal) == raw);
            value_of(raw, signal);
          }
          require(page.frame.duration_ns({}) > 0);
        }
      });
    }
  });
}

void model_descriptions(const std::string& text) {
  may_refuse([&] { fmi::read_model_description(text, "modelDescription.xml"); });
}

/// Requests with `~~` between them, each taken as a message and as a fault. Then the frames that
/// they affect.
void control(const std::string& text) {
  static const Plan plan = read_plan(parse_yaml(R"(
control: ipc://unused
variables: {v: {unit: V, count: 3, rate: none}}
platforms: {p: {trajectory: live}, ghost: {}}
sensors:
  daq: {type: analog, rate: 1000, count: 3, block: 2, signal: [{variable: v}]}
  imu: {type: imu, rate: 1000, count: 3, block: 2, platform: p}
  gnss: {type: gnss, rate: 500, platform: p}
  wheel: {type: encoder, rate: 500, platform: p}
  eye: {type: camera, rate: 500, width: 2, height: 2}
  lidar: {type: lidar, rate: 500, columns: 2})",
                                                {"rig", {}}));
  const std::atomic<bool> interrupted = false;
  RunState run{{.duration_ns = {}, .speed = 0, .awaited_client = {}, .is_lockstep = true},
               interrupted};
  run.has_started = true;
  const Broadcast broadcast(run);
  Inputs inputs(plan);
  Controller controller(run, broadcast, inputs, [] { return 0; });

  for (std::size_t from = 0, end = 0; end < text.size(); from = end + 2) {
    end = std::min(text.find("~~", from), text.size());
    const std::string piece = text.substr(from, end - from);
    v1::Request request;
    google::protobuf::io::ArrayInputStream stream(piece.data(), static_cast<int>(piece.size()));
    if (!controller.skim(stream, piece.size(), request) && !request.ParseFromString(piece))
      request.set_inject(piece);
    if (request.has_follow()) continue;  // which is answered many times
    int answers = 0;
    controller.submit(request, [&](const v1::Reply& /*reply*/) { ++answers; });
    require(answers == 1);
  }

  WindowPlanner planner(all_sensors(plan), 6 * millisecond, std::nullopt);
  static shared::Fanout fanout(std::vector<ReleaseRule>(plan.sensors.size()), 0, std::nullopt);
  WindowEncoder encoder(plan, planner.sensors(), {0, 1, 2, 3, 4, 5}, fanout, inputs, 1);
  const auto executor = Backend{}.make_executor(encoder.with_states(planner.workload(plan)));
  const Window window = planner.take();
  WindowEncoder::Draft draft = encoder.draft(window, *executor);
  executor->submit(0, {window.jobs, draft.edits, draft.copies}, {});
  const WindowEncoder::Batches made =
      encoder.finish(std::move(draft), executor->collect(0), executor->states_used(0));
  for (const Batch* batch : {&made.delayed, &made.prompt}) {
    for (const Frame& frame : batch->frames)
      require(frame.fate != Frame::Fate::sent || read_header(frame.message.host.message()));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::map<std::string, void (*)(const std::string&)> targets{
      {"quantities", quantities},
      {"trajectories", trajectories},
      {"rinex", navigation},
      {"tables", tables},
      {"mcap", recordings},
      {"mavlink", mavlink},
      {"dbc", buses},
      {"fmu", model_descriptions},
      {"control", control}};
  static const char* const name = std::getenv("HILSENSE_FUZZ");
  static const auto target = targets.at(name != nullptr ? name : "");
  google::protobuf::SetLogHandler(nullptr);
  target({data, size});
  return 0;
}

}  // namespace hilsense::test
