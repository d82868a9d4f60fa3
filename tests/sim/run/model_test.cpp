// A model that works is tested from outside the tree, in tests/end_to_end/test_installed.py.
#include "hilsense/model.h"

#include "sim/base/warnings.h"
#include "sim/formats/tables/file_cache.h"
#include "sim/plan/sensors/setup.h"
#include "tests/support/catch.h"

namespace hilsense::test {
namespace {

struct Blank {
  static constexpr bool mounted = false;
  struct State {};
  using Sample = std::array<float, 1>;

  static State init(const Noise& /*noise*/) { return {}; }
  static void advance(State& /*state*/, const Context& /*context*/, const Noise& /*noise*/) {}
  static Sample measure(const State& /*state*/, const Context& /*context*/,
                        const Noise& /*noise*/) {
    return {};
  }
  template <class Field>
  static void fields(const Sample& sample, Field& field) {
    field("value", "V", sample);
  }
};

struct TakenType : Blank {
  static constexpr std::string_view type = "imu";
  static constexpr std::string_view message = "Blank";
};

struct TakenMessage : Blank {
  static constexpr std::string_view type = "blank";
  static constexpr std::string_view message = "Imu";
};

struct BiasTee : Blank {
  template <class Field>
  static void fields(const Sample& sample, Field& field) {
    field("gate_bias", "V", sample);
  }
};

}  // namespace

TEST_CASE("an own model's array is an output, whatever its name", "[library]") {
  CHECK_FALSE(detail::arrays_of(BiasTee{}).at(0).is_truth());
}

TEST_CASE("an own model's setting in kelvin says what degC means, or is warned of", "[library]") {
  const Node document =
      parse_yaml("{level: 5 degC, swing: 5 degC, old: 5 degC, plain: 5 K, errors: {bias: 5 degC}}",
                 {"rig", {}});
  Reader reader;
  Section section = reader.root(document);
  TableBuilder tables;
  World world(section.defaults(), 0, tables);
  NoiseByArray noise;
  std::vector<Reading> readings;
  Variables variables;
  VariableAccess access{variables, tables};
  Figures figures;
  FileCache files;
  const Setup setup{1, world, tables, noise, readings, access, figures, files};
  Settings settings(section, setup);
  std::vector<std::string> warnings;
  const WarningHandler handler([&](const std::string& text) { warnings.push_back(text); });
  CHECK_THAT(settings.number("level", "", absolute("K"), 0), near(278.15, 1e-9));
  CHECK(settings.number("swing", "", difference("K"), 0) == 5);
  CHECK(settings.number("plain", "", "K", 0) == 5);
  CHECK(settings.errors<1>("errors", "K").axes[0].bias == 5);
  CHECK(warnings.empty());
  CHECK_THAT(settings.number("old", "", "K", 0), near(278.15, 1e-9));
  CHECK_THAT(warnings.at(0), contains("old: it is read as a temperature"));
}

TEST_CASE("a model whose names are taken is refused, and leaves no trace", "[library]") {
  const std::size_t known = runners().size();
  CHECK_THROWS_WITH(add_model<TakenType>(nullptr), contains("already a sensor type 'imu'"));
  CHECK_THROWS_WITH(add_model<TakenMessage>(nullptr), contains("the message 'Imu' of 'blank'"));
  CHECK(runners().size() == known);
}

}  // namespace hilsense::test
