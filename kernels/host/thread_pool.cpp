#include "kernels/host/thread_pool.h"

#include <algorithm>

#include <sched.h>

#include "kernels/host/spin.h"

namespace hilsense {
namespace {

/// The scheduler may leave a thread that has woken waiting behind batch work until its next tick.
void yield_if_batch() {
  thread_local const bool is_batch = sched_getscheduler(0) == SCHED_BATCH;
  if (is_batch) yield_core();
}

}  // namespace

ThreadPool::ThreadPool(int threads) {
  for (int i = 1; i < threads; ++i) {
    helpers_.emplace_back([this](const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (offered_.wait(lock, stop, [this] { return unstarted_ > 0; })) work(lock);
    });
  }
}

void ThreadPool::run(std::size_t count, const Task& task) {
  if (count == 1) task(0);
  if (count <= 1) return;
  std::unique_lock lock(mutex_);
  task_ = &task;
  unstarted_ = unfinished_ = count;
  for (std::size_t i = 1; i < count && i <= helpers_.size(); ++i) offered_.notify_one();
  work(lock);
  finished_.wait(lock, [this] { return unfinished_ == 0; });
}

void ThreadPool::work(std::unique_lock<std::mutex>& lock) {
  while (unstarted_ > 0) {
    const std::size_t index = --unstarted_;
    lock.unlock();
    (*task_)(index);
    yield_if_batch();
    lock.lock();
    if (--unfinished_ == 0) finished_.notify_one();
  }
}

}  // namespace hilsense
