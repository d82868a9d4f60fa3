#include "sim/plan/sensors/resampling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/plan/sensors/sinc.h"

namespace hilsense {
namespace {

/// Passes 0.4 cycles a row and stops 0.6.
const WindowedSinc& short_sinc() {
  static const WindowedSinc kernel(14);
  return kernel;
}

/// One track, which goes on for ever both ways: it repeats, or holds its first and last values.
struct EndlessTrack {
  std::vector<float> values;
  double rate_hz = 1;
  bool loops = false;
  std::int64_t origin = 0;  // the row of time zero

  std::int64_t rows() const { return std::ssize(values); }
  double operator[](std::int64_t row) const {
    const std::int64_t size = rows();
    if (size == 0) return 0;
    if (row >= 0 && row < size) return values[row];
    return values[loops ? (row % size + size) % size : row < 0 ? 0 : size - 1];
  }
};

/// Cut off at `cutoff_hz`, and sampled at `rate_hz`, or as much faster as fills a loop evenly.
EndlessTrack resampled(const EndlessTrack& in, const WindowedSinc& kernel, double cutoff_hz,
                       double rate_hz) {
  const double x_per_row = 2 * cutoff_hz / in.rate_hz;
  const double reach = kernel.reach() / x_per_row;
  const auto length = static_cast<double>(in.rows());
  const auto origin = static_cast<double>(in.origin);
  double step = in.rate_hz / rate_hz;
  const double before = in.loops ? 0 : std::ceil((origin + reach) / step);
  const double rows = in.loops ? std::ceil(length / step)
                               : before + std::ceil((length - origin + reach) / step) + 1;
  if (in.loops) step = length / rows;

  EndlessTrack out{std::vector<float>(static_cast<std::size_t>(rows)), in.rate_hz / step, in.loops,
                   static_cast<std::int64_t>(before)};
  for (std::int64_t i = 0; i < out.rows(); ++i) {
    const double centre = origin + static_cast<double>(i - out.origin) * step;
    const std::int64_t last = std::llround(centre + reach);
    double sum = 0;
    double weights = 0;
    for (std::int64_t row = std::llround(centre - reach); row <= last; ++row) {
      const double weight = kernel((static_cast<double>(row) - centre) * x_per_row);
      sum += weight * in[row];
      weights += weight;
    }
    out.values[i] = static_cast<float>(sum / weights);
  }
  return out;
}

/// Keeps what lies below 0.4 of `rate_hz` and nothing above half of it, in rows close enough for
/// the short kernel to join. A large ratio takes stages, so that no kernel spans many rows.
EndlessTrack band_limited(EndlessTrack track, double rate_hz) {
  static const WindowedSinc steep(26);
  while (track.rate_hz > 4 * rate_hz && track.rows() > 1) {
    const double lower_hz = std::max(track.rate_hz / 16, 2 * rate_hz);
    track = resampled(track, short_sinc(), lower_hz / 2, lower_hz);
  }
  if (track.rows() == 1) return track;
  return resampled(track, steep, 0.45 * rate_hz, 1.25 * rate_hz);
}

/// The weights of the rows around a place, for evenly spaced places from one row to the next.
struct Interpolator {
  int taps = 2;
  int phases = 1;
  std::vector<float> weights{1, 0, 0, 1};

  /// How many taps lie before the row that a place follows.
  int lead() const { return taps / 2 - 1; }

  static Interpolator of(const WindowedSinc& kernel) {
    Interpolator made{2 * kernel.reach(), 128, {}};
    std::vector<double> raw(made.taps);
    for (int phase = 0; phase <= made.phases; ++phase) {
      for (int tap = 0; tap < made.taps; ++tap)
        raw[tap] = kernel(tap - made.lead() - static_cast<double>(phase) / made.phases);
      const double sum = std::reduce(raw.begin(), raw.end());  // a constant must stay one
      for (const double weight : raw) made.weights.push_back(static_cast<float>(weight / sum));
    }
    return made;
  }
};

/// Holds the ends for `margin` more rows each, beyond which nothing that is interpolated moves.
void extend(EndlessTrack& track, std::int64_t margin) {
  const float first = track.values.front();
  const float last = track.values.back();
  track.values.insert(track.values.begin(), margin, first);
  track.values.insert(track.values.end(), margin, last);
  track.origin += margin;
}

/// By how much a filter trails the interpolated track, at each row; for a loop, once it has
/// settled.
std::vector<double> lags_behind(const EndlessTrack& track, const Interpolator& joins, double pole) {
  const LowPass fine = LowPass::sampled(pole / two_pi, track.rate_hz * joins.phases);
  std::vector<double> gained(joins.taps);  // on the way to the next row, from a 1 at each tap
  for (int tap = 0; tap < joins.taps; ++tap) {
    LowPass::State state{joins.weights[tap], 0};
    for (int phase = 1; phase <= joins.phases; ++phase)
      state = fine.next(state, joins.weights[phase * joins.taps + tap]);
    gained[tap] = state.lag;
  }
  const double step = pole / track.rate_hz;
  const double decay = std::exp(-step);
  std::vector<double> lags(track.values.size());
  double lag = 0;
  for (std::int64_t row = 0; row < track.rows(); ++row) {
    lags[row] = lag;
    lag *= decay;
    // Differences keep a large mean out of the rounding.
    const double here = track[row];
    for (int tap = 0; tap < joins.taps; ++tap)
      lag += gained[tap] * (track[row + tap - joins.lead()] - here);
  }
  if (!track.loops) return lags;
  double carried = lag / -std::expm1(-step * static_cast<double>(track.rows()));
  for (double& each : lags) {
    each += carried;
    carried *= decay;
  }
  return lags;
}

EndlessTrack track_of(const Recording& recording, std::size_t index, const PlayOptions& options) {
  EndlessTrack track{{}, recording.rate_hz, options.loops};
  track.values.reserve(recording.values.size() / recording.tracks);
  for (std::size_t i = index; i < recording.values.size(); i += recording.tracks)
    track.values.push_back(recording.values[i]);
  if (options.is_sinc && is_faster(track.rate_hz, options.rate_hz))
    return band_limited(std::move(track), options.rate_hz);
  return track;
}

}  // namespace

Playback playback_of(const Recording& recording, const PlayOptions& options, TableBuilder& tables) {
  const Interpolator joins = options.is_sinc ? Interpolator::of(short_sinc()) : Interpolator{};
  Playback playback;
  playback.taps = joins.taps;
  playback.phases = joins.phases;
  playback.pole = options.filter.pole;
  std::vector<float> values;
  std::vector<float> lags;
  std::vector<double> settling(recording.tracks);
  EndlessTrack track;
  std::int64_t last_row = 0;
  for (std::size_t i = 0; i < recording.tracks; ++i) {
    track = track_of(recording, i, options);
    if (!options.loops) extend(track, joins.taps);
    last_row = track.rows() - 1 - (options.loops ? 0 : joins.taps / 2);
    playback.stride = last_row + joins.taps;
    values.reserve(playback.stride * recording.tracks);
    if (playback.pole > 0) {
      const std::vector<double> behind = lags_behind(track, joins, playback.pole);
      settling[i] = behind[options.loops ? 0 : last_row];
      if (options.is_sinc) {  // filtered, it has the same band, so its own rows describe it
        for (std::int64_t row = 0; row < track.rows(); ++row)
          track.values[row] = static_cast<float>(track[row] - behind[row]);
      } else {
        for (std::int64_t row = 0; row < playback.stride; ++row)
          lags.push_back(static_cast<float>(behind[row % track.rows()]));
      }
    }
    for (std::int64_t row = 0; row < playback.stride; ++row)
      values.push_back(static_cast<float>(track[row - joins.lead()]));
  }
  playback.rate_hz = track.rate_hz;
  playback.rows_per_sample = track.rate_hz / options.rate_hz;
  playback.first_place = static_cast<double>(track.origin);
  playback.last_place = static_cast<double>(last_row);
  playback.loop_rows = options.loops ? track.rows() : 0;
  playback.values = tables.add(values);
  playback.weights = tables.add(joins.weights);
  playback.lags = tables.add(lags);
  playback.settling = tables.add(settling);
  return playback;
}

}  // namespace hilsense
