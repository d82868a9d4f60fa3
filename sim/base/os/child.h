#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace hilsense {

struct Usage {
  std::uint64_t peak_memory_bytes = 0;
  double cpu_s = 0;
};

/// A process of its own, which does not outlive its parent.
class Child {
 public:
  Child(const std::string& program, std::vector<std::string> arguments);
  /// Of this same program.
  explicit Child(std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Waits for a line of its standard output. Gives nothing if it ends first.
  std::optional<std::string> read_line() const;
  /// Whether `read_line` has something to read, or its end.
  bool has_output() const;
  /// Asks it to end in order.
  void interrupt() const;
  /// Waits for its exit status, which is 128 plus the number of a signal that killed it.
  int wait();
  std::uint64_t resident_bytes() const;
  /// Known after `wait`.
  const Usage& usage() const { return usage_; }

 private:
  pid_t pid_ = -1;
  int output_ = -1;
  std::optional<int> status_;
  Usage usage_;
};

}  // namespace hilsense
