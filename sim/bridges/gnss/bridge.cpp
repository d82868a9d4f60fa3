#include "sim/bridges/gnss/bridge.h"

#include <fmt/core.h>

#include "sim/bridges/gnss/nmea.h"
#include "sim/bridges/gnss/read_fix.h"
#include "sim/bridges/gnss/ubx_responder.h"
#include "sim/bridges/scanner.h"

namespace hilsense::bridges {
namespace {

/// It queues a second of the line's time, since an older fix is of no use to anybody.
Line::Settings line_settings(const Session& session, int baud) {
  Line::Settings settings{.baud = baud, .is_lossless = session.is_lossless()};
  if (baud > 0) settings.queue_bytes = static_cast<std::size_t>(baud) / 10;
  return settings;
}

/// One whose numbers have about as many digits as any will.
Fix typical_fix(const Source& receiver) {
  const auto has = [&](const char* name) {
    return std::ranges::count(receiver.info.arrays(), name, &v1::ArrayInfo::name) > 0;
  };
  return {.type = Fix::three_dimensional,
          .altitude = 1000,
          .ellipsoid_height = 1050,
          .velocity = {-20, 0, 0},
          .position_accuracy = {},
          .velocity_accuracy = {},
          .has_two_antennas = !receiver.info.figures().baseline().empty(),
          .has_sky = has("satellite_id"),
          .is_raw = has("pseudorange"),
          .signals = std::vector<Fix::Signal>(has("satellite_id") ? 20 : 0,
                                              {.strength = 40, .is_used = true})};
}

/// If so, it says what will be left out.
bool is_too_slow(const Session& session, int baud, const Source& receiver, const Bytes& epoch,
                 std::string_view left_out) {
  if (baud == 0 || 10 * static_cast<double>(epoch.size()) * receiver.info.rate_hz() <= baud)
    return false;
  session.tell(fmt::format("{} baud is too slow for every message, so {}", baud, left_out));
  return true;
}

void send_epochs(const Session& session, const Source& receiver, Line& line,
                 const std::function<Bytes(const Fix&)>& encode) {
  session.announce(line);
  if (!session.await_peer(line)) return line.finish();
  Subscription subscription = session.subscribe({receiver});
  subscription.for_each<v1::Gnss>([&](const v1::Gnss& frame, const Delivery& /*delivery*/) {
    for (const Sample& sample : receiver.samples(frame.header())) {
      Bytes epoch = encode(read_fix(frame, sample, subscription.unix_ns(sample)));
      if (!epoch.empty()) line.send(std::move(epoch));
    }
  });
  session.finish(line, "messages");
  session.finish(subscription);
}

}  // namespace

void bridge_nmea(const Session& session, const Source& receiver, std::unique_ptr<Port> port,
                 int baud) {
  Line line(std::move(port), line_settings(session, baud), session.stop, session.tell);
  line.open({});
  const Fix typical = typical_fix(receiver);
  const bool is_brief =
      is_too_slow(session, baud, receiver, nmea_epoch(typical),
                  typical.has_sky ? "VTG and ZDA are left out, and GSV comes once a second"
                                  : "VTG and ZDA are left out");
  send_epochs(session, receiver, line,
              [&](const Fix& fix) { return nmea_epoch(fix, is_brief, receiver.period_ns()); });
}

void bridge_ubx(const Session& session, const Source& receiver, std::unique_ptr<Port> port,
                int baud) {
  Scanner scanner(ubx::measure_frame);
  const Fix typical = typical_fix(receiver);
  std::mutex mutex;  // the line's thread answers, and this one sends the epochs
  ubx::Responder responder(baud, receiver.period_ns(), typical,
                           [own = port.get()](int wanted) { return own->supports_baud(wanted); });
  if (is_too_slow(
          session, baud, receiver, ubx::Responder(responder).epoch(typical),
          std::string(typical.has_sky ? "NAV-SAT comes once a second, and " : "") +
              "NAV-STATUS, NAV-HPPOSLLH and NAV-TIMEGPS are off until a driver turns them on"))
    responder.be_brief();
  Line line(std::move(port), line_settings(session, baud), session.stop, session.tell);
  const auto answer = [&](ByteSpan request) {
    const std::scoped_lock lock(mutex);
    ubx::Responder::Answer given = responder.answer(request);
    if (given.other_period_ms > 0) {
      session.tell(fmt::format(
          "warning: the driver asked for {:.4g} Hz, but {} keeps its 'rate' of {:.4g} Hz",
          1e3 / given.other_period_ms, receiver.name(), receiver.info.rate_hz()));
    }
    if (!given.bytes.empty()) line.reply(std::move(given.bytes), given.new_baud);
  };
  line.open({.on_bytes = [&scanner, answer](ByteSpan bytes) { scanner.feed(bytes, answer); },
             .on_departure = [&] { scanner.reset(); }});
  send_epochs(session, receiver, line, [&](const Fix& fix) {
    const std::scoped_lock lock(mutex);
    return responder.epoch(fix);
  });
  session.tell_count(scanner.skipped(), "bytes from the peer were not UBX");
}

}  // namespace hilsense::bridges
