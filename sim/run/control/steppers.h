#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "hilsense/v1/control.pb.h"

namespace hilsense {

/// Those that step one run together, such as the bridges of several vehicles. The run goes only as
/// far as they all allow, so none gets ahead of another.
class Steppers {
 public:
  using Answer = std::function<void(const v1::Reply&)>;

  struct Step {
    std::uint64_t id;
    Answer answer;
  };

  /// Throws InputError for a bad name, or for too many.
  void join(const std::string& name, std::int64_t now_ns);
  void leave(const std::string& name) { by_name_.erase(name); }

  /// Throws InputError unless it has joined, and has no step under way.
  void check_may_step(const std::string& name) const;
  void allow(const std::string& name, std::int64_t until_ns, Step step);

  /// Zero if there are none.
  std::int64_t allowed_ns() const;
  bool has_step_until(std::int64_t time_ns) const;
  /// Those that end by then.
  std::vector<Step> take_steps(std::int64_t time_ns);
  /// Those that have no step under way while another has.
  std::vector<std::string> awaited() const;

 private:
  struct Stepper {
    std::int64_t until_ns;
    Step step{};  // without an answer, there is none
  };

  std::map<std::string, Stepper> by_name_;
};

}  // namespace hilsense
