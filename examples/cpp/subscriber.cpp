// Prints the frames of car/imu until the run ends. Usage: subscriber [ENDPOINT]
#include <iostream>

#include <hilsense/client.h>
#include <hilsense/v1/imu.pb.h>

int main(int count, char** words) try {
  hilsense::Client client(count > 1 ? words[1] : "tcp://127.0.0.1:5555", "car/imu");
  while (const auto frame = client.next()) {
    const auto imu = frame->as<hilsense::v1::Imu>();
    std::cout << imu.header().time_ns() << ' ' << imu.accel(0) << ' ' << imu.accel(1) << ' '
              << imu.accel(2) << '\n';
  }
  std::cerr << client.lost() << " frames lost\n";
} catch (const std::exception& problem) {
  std::cerr << "error: " << problem.what() << '\n';
  return 1;
}
