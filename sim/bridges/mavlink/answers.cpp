#include "sim/bridges/mavlink/answers.h"

#include "kernels/host/host_clock.h"

namespace hilsense::bridges::mavlink {

void Answers::add(const Answer& answer) {
  constexpr std::size_t most = 100'000;
  {
    const std::scoped_lock lock(mutex_);
    if (queue_.size() == most) queue_.pop_front();
    queue_.push_back(answer);
  }
  news_.notify_one();
}

bool Answers::is_empty() const {
  const std::scoped_lock lock(mutex_);
  return queue_.empty();
}

std::optional<Answers::Answer> Answers::take(std::int64_t patience_ns,
                                             const std::function<bool()>& gives_up) {
  const std::int64_t began_ns = host_now_ns();
  std::unique_lock lock(mutex_);
  while (queue_.empty()) {
    const std::int64_t rest_ns = patience_ns - (host_now_ns() - began_ns);
    if (rest_ns <= 0) return std::nullopt;
    const std::chrono::nanoseconds nap(std::min(rest_ns, 100 * millisecond));
    if (news_.wait_for(lock, nap) == std::cv_status::no_timeout) continue;
    lock.unlock();  // it may wait for the line's thread
    if (gives_up()) return std::nullopt;
    lock.lock();
  }
  const Answer answer = queue_.front();
  queue_.pop_front();
  return answer;
}

}  // namespace hilsense::bridges::mavlink
