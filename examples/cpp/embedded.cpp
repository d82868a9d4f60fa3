// The simulator inside this process, with no network. Integrates a gyroscope into a heading.
#include <iostream>

#include <hilsense/client.h>
#include <hilsense/simulator.h>
#include <hilsense/v1/imu.pb.h>

constexpr const char* rig = R"(
publish: inproc://rig
platforms:
  car: {trajectory: {circle: {radius: 10 m, speed: 5 m/s}}}
sensors:
  car/imu: {type: imu, rate: 1 kHz, platform: car}
)";

int main() try {
  using namespace std::chrono_literals;
  // Unpaced, and held at time zero until the client is there.
  auto simulator = hilsense::Simulator::from_text(rig, {.duration = 2s, .speed = 0, .wait_for = 1});
  hilsense::Client client(simulator.endpoint());
  const double period_s = 1 / client.description().topics(0).rate_hz();

  double heading = 0;
  while (const auto frame = client.next())
    heading += frame->as<hilsense::v1::Imu>().gyro(2) * period_s;
  std::cout << "turned " << heading << " rad in " << simulator.wait().topics(0).sent()
            << " frames\n";
} catch (const std::exception& problem) {
  std::cerr << "error: " << problem.what() << '\n';
  return 1;
}
