// Receives a run's frames, and steers it. Failures throw std::runtime_error. An object is for one
// thread at a time.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "hilsense/v1/control.pb.h"
#include "hilsense/v1/run.pb.h"

namespace hilsense {

struct ClientOptions {
  /// For the simulator's first answer, and for any silence after it. Between slow frames, a Client
  /// may hear nothing for 1 s.
  std::chrono::nanoseconds timeout = std::chrono::seconds(5);
  /// Your secret key and the simulator's public one, if it has CURVE keys.
  std::string key_file{};
  std::string server_key_file{};
  /// How long to poll when a message is near, in place of sleeping. If absent, it depends on the
  /// cores.
  std::optional<std::chrono::nanoseconds> spin{};
  /// When the run ends or vanishes, look for the next one on the same endpoint, for `timeout`.
  bool follows_restarts = false;
  /// "shared", "socket", or "auto" for shared memory wherever it can be had.
  std::string transport = "auto";
  /// Leave large arrays on the GPU, for `device_array`. The message itself then lacks them.
  bool device = false;
};

struct DeviceArrays;

/// One frame. Its copies share its bytes, which last as long as any of them.
class Received {
 public:
  const std::string& topic() const { return topic_; }
  /// On CLOCK_MONOTONIC.
  std::int64_t received_ns() const { return received_ns_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  v1::Header header() const;
  /// One array, such as v1::Imu::kAccelFieldNumber, without a copy. In shared memory it is aligned
  /// for its numbers, and from a socket it may lie anywhere.
  std::span<const std::byte> array(int field_number) const;
  /// The same in GPU memory, for reading. One that came on the host is copied there first.
  std::span<const std::byte> device_array(int field_number) const;

  template <class Message>
  Message as() const {
    Message message;
    if (!message.ParseFromArray(bytes_.data(), static_cast<int>(bytes_.size())))
      throw std::runtime_error("a frame of " + topic_ + " is not a " + message.GetTypeName());
    return message;
  }

 private:
  friend class Client;
  std::string topic_;
  std::int64_t received_ns_ = 0;
  std::span<const std::byte> bytes_;
  std::shared_ptr<const void> owner_;
  mutable std::shared_ptr<const DeviceArrays> device_;
};

class Client {
 public:
  /// Finds every endpoint from this one, and takes the topics under `prefix`, or all.
  explicit Client(const std::string& endpoint = "tcp://127.0.0.1:5555",
                  const std::string& prefix = "", const ClientOptions& options = {});
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  const v1::Describe& description() const;
  /// The one in use: "shared", "socket", or "shared and socket".
  const std::string& transport() const;
  /// Waits for a frame. Gives nothing once the run has ended, and throws if it failed or vanished.
  std::optional<Received> next();
  /// The same without waiting.
  std::optional<Received> poll();
  /// The latest frame of each topic that has had one since the last call. Skipped frames are not
  /// lost.
  std::map<std::string, Received> newest();

  /// The frames of this run that the transport has lost, since this client joined it.
  std::uint64_t lost() const;
  /// Absent until the run has ended.
  const std::optional<v1::End>& end() const;

 private:
  std::optional<Received> receive(bool waits);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// New values, by variable: one for each element, or one for all. A name may choose elements, as in
/// "cell_v[3]".
using VariableValues = std::map<std::string, std::vector<double>>;

/// Each request waits for its reply, and throws if it is refused.
class Control {
 public:
  explicit Control(const std::string& endpoint = "tcp://127.0.0.1:5556",
                   const ClientOptions& options = {});
  Control(Control&& other) noexcept;
  Control& operator=(Control&& other) noexcept;
  ~Control();

  v1::Reply status();
  v1::Reply pause();
  v1::Reply resume();
  v1::Reply set_speed(double speed);
  v1::Reply step(std::chrono::nanoseconds duration, std::span<const v1::State> states = {});
  v1::Reply step(std::chrono::nanoseconds duration, std::span<const v1::State> states,
                 const VariableValues& variables);
  v1::Reply set(const VariableValues& variables);
  /// One item of the rate file's `faults`, as YAML.
  v1::Reply inject(const std::string& fault);
  v1::Reply clear(const std::string& name = "*");
  v1::Reply stop();

  /// Does not wait. A refusal is thrown by a later call.
  void send(const v1::State& state);
  /// Like `set`, in the same way.
  void stream(const VariableValues& variables);
  /// Sleeps until then, and wakes the threads on the way to the simulator in time for a `send`.
  void wait_until(std::chrono::steady_clock::time_point time);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hilsense
