#include "sim/base/os/scratch_folder.h"
#include "sim/base/text/files.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

namespace {

std::string recording_rig(const std::string& settings) {
  return "sensors: {s: {type: analog, rate: 4, count: 2, signal: {recording: {file: log, " +
         settings + "}}}}";
}

Trace play(const std::string& content, const std::string& settings) {
  const ScratchFolder folder;
  write_file(folder / "log", content);
  return record(plan_of(recording_rig(settings), folder / ""), 2).at("s.values");
}

std::string refusal(const std::string& content, const std::string& settings = "") {
  const ScratchFolder folder;
  write_file(folder / "log", content);
  return error_of(recording_rig(settings), folder / "");
}

/// Mono, 16 bits, 2 Hz: 0, a half, minus one.
std::string wav_file() {
  using namespace std::string_literals;
  return "RIFF\x2a\0\0\0WAVEfmt \x10\0\0\0\1\0\1\0\2\0\0\0\4\0\0\0\2\0\x10\0data\6\0\0\0\0\0\0\x40\0\x80"s;
}

}  // namespace

TEST_CASE("a CSV recording plays one track on each instance in its units") {
  const Trace trace = play("a [mV],time [ms],b\n0,0,5\n1000,500,6\n3000,1000,7\n", "loop: false");
  CHECK(trace.over_time(0, 0) == std::vector<double>{0, 0.5, 1, 2, 3, 3, 3, 3});
  CHECK(trace.over_time(0, 1) == std::vector<double>{5, 5.5, 6, 6.5, 7, 7, 7, 7});
  CHECK(play("a,b\n1,2\n3,4\n", "rate: 1, column: b").over_time() ==
        std::vector<double>{2, 2.5, 3, 3.5, 4, 3.5, 3, 2.5});
}

TEST_CASE("a WAV recording is scaled and loops") {
  CHECK(play(wav_file(), "scale: 8, interpolation: linear").over_time() ==
        std::vector<double>{0, 2, 4, -2, -8, -4, 0, 2});
}

TEST_CASE("a recording that cannot be played is refused") {
  CHECK_THAT(error_of(recording_rig("")),
             contains("rig.yaml:1") && contains("log: cannot read it"));
  CHECK_THAT(refusal(wav_file().substr(0, 48)), contains("shorter than its header says"));
  CHECK_THAT(refusal("a\n1\n2\n"), contains("'rate' is missing"));
  CHECK_THAT(refusal("t [s],a\n0,1\n1,1\n2,1\n9e6,1\n"), contains("are too long to fill"));
  CHECK_THAT(refusal("t,a [m]\n0,1\n1,1\n"), contains("not in a unit like the sensor's"));
}

}  // namespace hilsense::test
