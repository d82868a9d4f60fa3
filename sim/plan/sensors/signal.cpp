#include "sim/plan/sensors/signal.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/formats/config/common_settings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/tables/units.h"
#include "sim/plan/sensors/filtering.h"
#include "sim/plan/sensors/recording.h"
#include "sim/plan/sensors/resampling.h"
#include "sim/plan/sensors/signal_timing.h"

namespace hilsense {
namespace {

constexpr Range frequencies{0, 1e9, true};

/// The parts that could each be a temperature: constants, and recordings with a unit. A sum changes
/// from one scale to another only once, so that 20 degC and 5 degC make 25 degC.
struct Levels {
  bool has_own_zero = false;  // one is in the channel's unit
  bool has_another_zero = false;

  /// Whether this part brings its zero along.
  bool add(bool with_another_zero) {
    const bool is_first = with_another_zero && !has_another_zero;
    (with_another_zero ? has_another_zero : has_own_zero) = true;
    return is_first;
  }
};

/// Adds each kind of part to a signal. Every method gets the list item that holds the part.
struct PartReader {
  Signal& signal;
  Levels& levels;
  const std::string& unit;
  const LowPass& filter;
  const Setup& setup;
  Weight& weight;  // of the part that is being read

  void check_folding(Section& part, const std::string& key, double frequency_hz) const {
    warn_of_folding(part, key, frequency_hz, setup.rate_hz, response_of(filter, frequency_hz).gain);
  }

  Waveform& add(Waveform::Kind kind, Section& part) const {
    const double amplitude = read_level(
        part, {"amplitude", "Peak value, or a list of one for each channel", difference(unit)},
        weight, setup);
    return signal.waveforms.emplace_back(Part<Waveform>{{kind, amplitude}, weight}).source;
  }

  Waveform& add_periodic(Waveform::Kind kind, Section& part, const std::string& key,
                         double frequency_hz) const {
    signal.is_periodic = true;
    Waveform& waveform = add(kind, part);
    waveform.frequency_hz = frequency_hz;
    check_folding(part, key, frequency_hz);
    waveform.phase_turns = part.number({"phase", "Phase at time zero", "rad"}, 0) / two_pi;
    return waveform;
  }

  Waveform& add_periodic(Waveform::Kind kind, Section& part, const Setting& frequency) const {
    return add_periodic(kind, part, frequency.key, part.required_number(frequency));
  }

  /// In place of the last waveform.
  void make_rotating(Rotating rotating) const {
    const Waveform steady = signal.waveforms.back().source;
    signal.waveforms.pop_back();
    rotating.amplitude = steady.amplitude;
    rotating.phase_turns = steady.phase_turns;
    rotating.resonance_hz = steady.resonance_hz;
    rotating.decay_s = steady.decay_s;
    rotating.pole = filter.pole;
    rotating.noise_key = splitmix64(setup.noise_key ^ splitmix64(signal.rotating.size()));
    if (rotating.resonance_hz > 0) {
      setup.variables.look_back_ns = std::max<std::int64_t>(
          setup.variables.look_back_ns, std::llround(1e9 * std::min(rotating.ringing_s(), 1e6)));
    }
    signal.rotating.push_back({rotating, weight});
  }

  double density(Section part, const std::string& help) const {
    return part.required_number(
        {"density", help, (unit.empty() ? "1" : unit) + "/sqrt(Hz)", non_negative});
  }

  void constant(Section& item) const {
    const Node* given = item.find("constant");
    if (given != nullptr && !given->children.empty()) given = given->children.data();
    const bool brings_zero = levels.add(given != nullptr && has_another_zero(given->scalar, unit));
    const Setting setting{"constant", "A fixed value, or a list of one for each channel",
                          brings_zero ? absolute(unit) : difference(unit)};
    const double level =
        item.documenting() ? item.number(setting, 0) : read_level(item, setting, weight, setup);
    weight.envelope.pole = filter.pole;
    signal.waveforms.push_back({{Waveform::Kind::constant, level}, weight});
  }

  void variable(Section& item) const {
    std::string its_unit;
    VariableReader reader = setup.variables.read_raw(
        item, {"variable", "A variable; channel i reads element i, or all read the same one"},
        its_unit);
    const std::string ratio =
        its_unit.empty() ? unit : fmt::format("({})/({})", unit.empty() ? "1" : unit, its_unit);
    const auto sensitivity = item.optional_number(
        {"sensitivity", "For `variable`: the signal for each of its units, such as 2 mV/A",
         difference(ratio)});
    reader.scale = sensitivity.value_or(1);
    if (!item.has("sensitivity") && !its_unit.empty()) {
      const std::optional<Conversion> to = try_conversion(its_unit, unit);
      if (!to) {
        return item.error("variable", fmt::format("it is in {}, and the sensor in {}; set the "
                                                  "sensor's 'unit', or give a 'sensitivity'",
                                                  its_unit, unit));
      }
      reader.scale = static_cast<double>(to->scale);
      if (levels.add(to->offset != 0)) reader.offset = static_cast<double>(to->offset);
    }
    signal.variables.push_back({reader, weight});
  }

  void sine(Section& item) const {
    Section part = item.child({"sine", "A sine wave"});
    Rotating rotating;
    const bool rotates = read_rotation(part, "Frequency", rotating, setup);
    add_periodic(Waveform::Kind::sine, part, "frequency", rotating.frequency_hz);
    if (rotates) make_rotating(rotating);
  }

  void square(Section& item) const {
    Section part = item.child({"square", "A square wave: first plus, then minus the amplitude"});
    Waveform& square =
        add_periodic(Waveform::Kind::square, part, {"frequency", "Frequency", "Hz", frequencies});
    square.duty = part.number(
        {"duty", "Duty cycle: the fraction of each cycle that is high", "", {0, 1}}, 0.5);
  }

  void chirp(Section& item) const {
    Section part = item.child({"chirp", "A repeating linear frequency sweep"});
    Waveform& chirp =
        add_periodic(Waveform::Kind::chirp, part, {"from", "Start frequency", "Hz", {0, 1e9}});
    chirp.end_frequency_hz = part.required_number({"to", "End frequency", "Hz", {0, 1e9}});
    check_folding(part, "to", chirp.end_frequency_hz);
    chirp.sweep_s = part.required_number({"duration", "Duration of one sweep", "s", {1e-9, 1e9}});
  }

  void step(Section& item) const {
    Section part = item.child({"step", "A step from zero to the amplitude"});
    add(Waveform::Kind::step, part).step_ns =
        part.duration_ns({"at", "Time of the step", "s", non_negative}, 0);
    part.require("at");
  }

  void impacts(Section& item) const {
    Section part =
        item.child({"impacts", "Periodic impacts with decaying ringing, as from a bearing fault"});
    Rotating rotating;
    const bool rotates = read_rotation(part, "Impacts per second", rotating, setup);
    Waveform& train =
        add_periodic(Waveform::Kind::impacts, part, "frequency", rotating.frequency_hz);
    train.resonance_hz =
        part.required_number({"resonance", "Frequency of the ringing", "Hz", frequencies});
    check_folding(part, "resonance", train.resonance_hz);
    train.decay_s =
        part.required_number({"decay", "Decay time constant of the ringing", "s", {1e-9, 1e3}});
    rotating.slip_deviation = part.number(
        {"jitter",
         "Slip: the standard deviation of each impact's time, as a fraction of their spacing",
         "",
         {0, 0.2}},
        0);
    if (rotates || rotating.slip_deviation > 0) make_rotating(rotating);
  }

  void white(Section& item) const {
    const double added =
        density(item.child({"white", "White noise in the signal itself"}),
                "Noise density; a sample's standard deviation is this x sqrt(rate)");
    signal.white_density = std::hypot(signal.white_density, added);
    signal.noises.push_back({{added * added, 0}, weight});
  }

  void pink(Section& item) const {
    const double added =
        density(item.child({"pink", "Pink noise, whose power spectral density falls as 1/f"}),
                "Noise density at 1 Hz");
    signal.pink_density = std::hypot(signal.pink_density, added);
    signal.noises.push_back({{0, added * added}, weight});
  }

  void recording(Section& item) const {
    Section part = item.child(
        {"recording",
         "Samples played from a file; instance i plays track i, modulo the number of tracks"});
    const auto file = part.file({"file", "A CSV or WAV file"});
    part.require("file");
    const auto column =
        part.text({"column", "Play only this track, given by column name or by number from 1"});
    const auto rate = part.rate(
        {"rate", "Rows per second, for a table without timestamps or in their place", "Hz"});
    const double scale =
        part.number({"scale", "The physical value of a 1 in the file", difference(unit)}, 1);
    const bool loops =
        part.flag({"loop", "Restart at the end of the file; if false, hold the last value"}, true);
    const auto interpolation =
        part.choice({"interpolation",
                     "Straight lines between rows, or band-limited resampling; if absent, `sinc` "
                     "for a WAV file and `linear` for a table"},
                    {"linear", "sinc"}, std::nullopt);
    const RecordingOptions options{read_table_options(part),
                                   column,
                                   rate ? std::optional(rate->hz()) : std::nullopt,
                                   unit,
                                   part.has("scale"),
                                   read_value_unit(part, unit)};
    if (!file || (part.has("rate") && !rate)) return;
    part.guard("file", [&] {
      Recording loaded = load_recording(setup.files, *file, options);
      const auto differs = [](double zero) { return zero != 0; };
      rescale(loaded, scale,
              loaded.has_unit && levels.add(std::ranges::any_of(loaded.zeros, differs)));
      const bool is_sinc = interpolation ? *interpolation == 1 : loaded.is_audio;
      if (!is_sinc && is_faster(loaded.logged_hz, setup.rate_hz)) {
        part.warn("file",
                  fmt::format("it has {:.6g} rows a second, and what it holds above {:.6g} Hz, "
                              "half the rate, folds; 'interpolation: sinc' removes that",
                              loaded.logged_hz, setup.rate_hz / 2));
      }
      if (loaded.has_edges && !interpolation) {
        part.warn(
            "file",
            "it looks like a list of a digital line's edges, which straight lines turn into ramps; "
            "read it as a variable with 'interpolation: hold', or set 'interpolation' here");
      }
      signal.recordings.push_back(
          {playback_of(loaded, {is_sinc, loops, setup.rate_hz, filter}, setup.tables), weight});
      part.note(fmt::format("{}: {}; {} track(s) of {} rows at {:.9g} Hz; {} interpolation",
                            file->string(), loaded.assumptions, loaded.tracks,
                            loaded.values.size() / loaded.tracks, loaded.rate_hz,
                            is_sinc ? "sinc" : "linear"));
    });
  }
};

void share_out_noise(Signal& signal) {
  const auto is_steady = [](const auto& part) { return !part.weight.has_envelope; };
  if (std::ranges::all_of(signal.noises, is_steady)) signal.noises.clear();
  for (auto& [share, weight] : signal.noises) {
    if (share.white > 0) share.white /= signal.white_density * signal.white_density;
    if (share.pink > 0) share.pink /= signal.pink_density * signal.pink_density;
  }
}

}  // namespace

Signal read_signal(Section& sensor, const std::string& unit, const LowPass& filter,
                   const Setup& setup) {
  Signal signal;
  Levels levels;
  Weight weight;
  const PartReader reader{signal, levels, unit, filter, setup, weight};
  const auto part = [&](const char* name, void (PartReader::*read)(Section&) const) {
    return Section::Alternative{name, std::bind_front(read, reader)};
  };
  for (Section& item : sensor.items({"signal", "List of components, which are summed"})) {
    weight = read_envelope(item);
    item.one_of({part("constant", &PartReader::constant), part("variable", &PartReader::variable),
                 part("sine", &PartReader::sine), part("square", &PartReader::square),
                 part("chirp", &PartReader::chirp), part("step", &PartReader::step),
                 part("impacts", &PartReader::impacts), part("white", &PartReader::white),
                 part("pink", &PartReader::pink), part("recording", &PartReader::recording)});
  }
  if (levels.has_own_zero && levels.has_another_zero) {
    sensor.warn("signal",
                fmt::format("it adds temperatures on different scales: the first that is not in {} "
                            "is taken as the temperature, and the others as differences",
                            unit));
  }
  for (Part<Waveform>& waveform : signal.waveforms)
    waveform.source = filtered(waveform.source, filter);
  share_out_noise(signal);
  return signal;
}

}  // namespace hilsense
