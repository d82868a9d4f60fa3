// The simulator inside a program of your own. Bad input and failures throw std::runtime_error.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hilsense/v1/run.pb.h"

namespace hilsense {

/// As the options of `hilsense run`.
struct SimulatorOptions {
  /// KEY=VALUE, such as "publish=inproc://rig".
  std::vector<std::string> set{};
  std::optional<std::chrono::nanoseconds> duration{};
  /// Zero is unpaced and lossless.
  double speed = 1;
  std::string backend = "auto";
  int wait_for = 0;
  bool lockstep = false;
};

/// One run, on threads of its own. Destroying it ends the run.
class Simulator {
 public:
  /// Both return once the endpoints are bound.
  static Simulator from_file(const std::filesystem::path& path,
                             const SimulatorOptions& options = {});
  static Simulator from_text(const std::string& yaml, const SimulatorOptions& options = {});
  Simulator(Simulator&& other) noexcept;
  Simulator& operator=(Simulator&& other) noexcept;
  ~Simulator();

  /// As it stands before time zero.
  const v1::Describe& description() const;
  /// The file's own `publish`, as it was bound.
  const std::string& endpoint() const { return description().endpoints(0).endpoint(); }
  std::vector<std::string> warnings() const;

  void stop();
  /// Until the run ends, or until `stop` has taken effect.
  v1::End wait();

 private:
  struct Parts;
  explicit Simulator(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

/// For ZeroMQ sockets of your own that connect to an inproc endpoint. Never terminate it.
void* inproc_context();

/// All of the `hilsense` program, with any models that you have added. Gives the exit status.
int run_command_line(int count, char** words);

}  // namespace hilsense
