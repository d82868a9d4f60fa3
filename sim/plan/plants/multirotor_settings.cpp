// The defaults are the figures of the Iris, the quadrotor that PX4 is tuned for in simulation.
#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/plan/plants/multirotor.h"
#include "sim/plan/plants/plant_settings.h"

namespace hilsense {
namespace {

constexpr std::size_t most_rotors = 64;
constexpr std::array<Airframe::Rotor, 4> iris_rotors{{{{0.13, -0.22, 0.023}, 1},
                                                      {{-0.13, 0.2, 0.023}, 1},
                                                      {{0.13, 0.22, 0.023}, -1},
                                                      {{-0.13, -0.2, 0.023}, -1}}};

/// Whether the second moments of its mass are positive, give or take a measurement's error.
bool is_possible(const Mat3& inertia) {
  const auto& [x, y, z] = inertia;
  const double half = 1.02 * (x.x + y.y + z.z) / 2;
  return RigidBody::is_inertia({Vec3{half, 0, 0} - x, Vec3{0, half, 0} - y, Vec3{0, 0, half} - z});
}

RigidBody::Properties read_body(Section& section) {
  RigidBody::Properties body;
  body.mass = section.number({"mass", "multirotor: Its mass", "kg", {1e-3, 1e6}}, 1.5);
  body.inertia = section.matrix({"inertia",
                                 "multirotor: Its moments of inertia about the forward, left and "
                                 "up axes, or the 3 x 3 tensor",
                                 "kg*m^2",
                                 {-1e9, 1e9}},
                                {0.029125, 0.029125, 0.055225});
  if (!RigidBody::is_inertia(body.inertia)) {
    section.error("inertia", "it must be symmetric and positive definite");
  } else if (!is_possible(body.inertia)) {
    section.warn("inertia", "no real body has one moment that exceeds the other two together");
  }
  body.size =
      section.vector({"size",
                      "multirotor: The box around its centre of mass that touches the ground",
                      "m",
                      {1e-3, 1e3}},
                     {0.47, 0.47, 0.11});
  body.ground = section.number(
      {"ground",
       "multirotor: The height in the world of its centre of mass when it stands on the ground",
       "m",
       {-1e6, 1e6}},
      0);
  body.friction = section.number(
      {"friction", "multirotor: The coefficient of friction on the ground", "", {0, 10}}, 1);
  return body;
}

std::vector<Airframe::Rotor> read_rotors(Section& section) {
  if (const Node* given = section.find("rotors"); given && given->kind == Node::Kind::scalar) {
    section.error("rotors", "it must list each one, as in [{position: [0.2, 0, 0], spin: cw}]");
    section.abandon();
    return {iris_rotors.begin(), iris_rotors.end()};
  }
  std::vector<Airframe::Rotor> rotors;
  for (Section& item : section.items(
           {"rotors",
            "multirotor: List of rotors, in the order of their commands; if absent, four in an X: "
            "front right, rear left, front left, rear right"})) {
    if (rotors.size() == most_rotors)
      item.give_up(fmt::format("there are over {} rotors", most_rotors));
    const Vec3 position = item.vector(
        {"position", "Its hub, from the centre of mass: forward, left, up", "m", {-1e3, 1e3}});
    item.require("position");
    const auto spin = item.choice({"spin", "Its direction, seen from above"}, {"ccw", "cw"}, {});
    item.require("spin");
    const Vec3 axis =
        item.vector({"axis", "The direction of its thrust", "", {-1e3, 1e3}}, {0, 0, 1});
    if (norm(axis) < 1e-6) item.error("axis", "it must not be zero");
    rotors.push_back({position, spin == 1 ? -1.0 : 1.0, unit(axis)});
  }
  if (section.has("rotors") && rotors.empty()) section.error("rotors", "it names no rotor");
  return rotors.empty() ? std::vector(iris_rotors.begin(), iris_rotors.end()) : rotors;
}

void read_propulsion(Section& section, Airframe& airframe) {
  constexpr Range lags{0, 100};
  airframe.rotors = read_rotors(section);
  airframe.max_thrust = section.number(
      {"max_thrust", "multirotor: Each rotor's thrust at `max_speed`", "N", {0, 1e7}}, 7.0664);
  airframe.max_speed = section.number(
      {"max_speed", "multirotor: A rotor's speed at a command of 1", "rad/s", {1e-3, 1e5}}, 1100);
  airframe.idle_speed = section.number(
      {"idle_speed", "multirotor: Its speed at a command just above 0", "rad/s", {0, 1e5}}, 100);
  if (airframe.idle_speed >= airframe.max_speed)
    section.error(section.has("idle_speed") ? "idle_speed" : "max_speed",
                  "'idle_speed' must be below 'max_speed'");
  airframe.torque_ratio = section.number(
      {"torque_ratio", "multirotor: A rotor's torque over its thrust", "m", {0, 100}}, 0.06);
  airframe.spin_up_s = section.number(
      {"spin_up", "multirotor: The time constant of a rotor that speeds up", "s", lags}, 0.0125);
  airframe.spin_down_s =
      section.number({"spin_down", "multirotor: That of one that slows down", "s", lags}, 0.025);

  const double lift = airframe.max_thrust * static_cast<double>(airframe.rotors.size());
  if (const double weight = standard_gravity * airframe.body.mass; lift > 0 && lift <= weight) {
    section.warn(section.has("mass") ? "mass" : "",
                 fmt::format("it weighs {:.4g} N, and its rotors lift {:.4g} N at most; raise "
                             "'max_thrust'",
                             weight, lift));
  }
}

void read_air(Section& section, Airframe& airframe, Surroundings& surroundings) {
  airframe.rotor_drag = section.number(
      {"rotor_drag",
       "multirotor: A rotor's drag in its own plane, for each m/s through the air and each rad/s "
       "of its speed",
       "N/(m/s)/(rad/s)",
       {0, 100}},
      1.75e-4);
  airframe.drag_area = section.per_axis(
      {"drag_area", "multirotor: The body's drag coefficient times its area", "m^2", {0, 1e3}});
  if (!is_zero(airframe.drag_area)) {
    airframe.sea_level = surroundings.world.sea_level_air();
    airframe.altitude = surroundings.world.origin().altitude;
  }
  airframe.wind = surroundings.world.wind();
  const Rows<Gust> gusts = surroundings.plan.tables.tables()[airframe.wind.gusts];
  airframe.wind.gusts = airframe.wind_tables.add(std::vector(gusts.begin(), gusts.end()));
}

void read_start(Section& section, Airframe& airframe, const Plan& plan, const std::string& name) {
  if (!section.documenting()) section.require("platform");
  const auto platform = plan.platforms.find(name);
  if (platform == plan.platforms.end()) return;
  airframe.start = platform->second.trajectory.place;
  if (airframe.start.position.z < airframe.body.ground) {
    section.error("platform",
                  fmt::format("it starts below the ground, which is at {:g} m; change its "
                              "'position', or the plant's 'ground'",
                              airframe.body.ground));
  }
  if (platform->second.frame != StateFrame::enu)
    section.error("platform", "a multirotor needs the platform's default 'frame'");
}

/// Wires each rotor to an element of the variable, and gives the conversion from its unit.
Conversion read_wires(Section& section, const Setting& setting, const Plan& plan,
                      std::size_t rotors, std::vector<PlantPlan::Wire>& wires) {
  const std::string name =
      section.text({setting.key, setting.help}).value_or(section.name() + "/" + setting.key);
  Conversion from;
  if (section.documenting()) return from;
  section.guard(setting.key, [&] {
    const Variables::Found found = plan.variables.find(name);
    if (found.count != rotors) {
      throw InputError(fmt::format("{} has {} element(s), and there are {} rotors", in_quotes(name),
                                   found.count, rotors));
    }
    if (const std::string& unit = plan.variables[found.variable].unit; !unit.empty())
      from = conversion(unit, setting.unit.symbol);
    for (std::uint32_t i = 0; i < found.count; ++i)
      wires.push_back({found.variable, found.first + i});
  });
  return from;
}

}  // namespace

std::vector<Node> variables_of_multirotor(const Node& plant) {
  const Node* rotors = plant.find("rotors");
  const std::size_t count = rotors == nullptr || rotors->children.empty() ? iris_rotors.size()
                            : rotors->kind == Node::Kind::list            ? rotors->children.size()
                                                                          : 1;
  std::vector<Node> variables;
  if (plant.find("motors") == nullptr)
    variables.push_back(implied_variable(plant, "motors", count, ""));
  if (plant.find("speeds") == nullptr)
    variables.push_back(implied_variable(plant, "speeds", count, "rad/s"));
  return variables;
}

void read_multirotor_plant(Section& section, PlantPlan& plant, Surroundings& surroundings) {
  const Plan& plan = surroundings.plan;
  Airframe airframe;
  airframe.body = read_body(section);
  read_propulsion(section, airframe);
  read_air(section, airframe, surroundings);
  read_start(section, airframe, plan, plant.platform);
  airframe.from_commands = read_wires(
      section,
      {"motors",
       "multirotor: The variable with the rotors' commands, from 0 to 1; if absent, a new one, "
       "`<name>/motors`"},
      plan, airframe.rotors.size(), plant.inputs);
  airframe.to_speeds =
      read_wires(section,
                 {"speeds",
                  "multirotor: The variable that gets their speeds; if absent, a new one, "
                  "`<name>/speeds`",
                  "rad/s"},
                 plan, airframe.rotors.size(), plant.outputs)
          .inverse();
  if (!plant.inputs.empty())
    plant.commands =
        section.has("motors") ? section.find("motors")->scalar : plant.name + "/motors";
  plant.make = [airframe] { return make_multirotor(airframe); };
}

}  // namespace hilsense
