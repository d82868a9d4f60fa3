#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sim/transport/shared/mailbox.h"
#include "sim/transport/shared/message.h"

namespace hilsense::shared {

/// One endpoint's memory and its readers. It puts each released frame into their mailboxes, without
/// a lock or an allocation: a small one whole, and a large one as a loan.
///
/// Reader 0 is the simulator's own, which passes frames on to the socket. It never loses one.
class Fanout final : public FrameSink {
 public:
  static constexpr std::size_t relay = 0;

  /// What forms of a topic's frames its readers want.
  struct Demand {
    bool on_host;
    bool on_device;
  };

  /// `gpu` is the one that computes its frames.
  Fanout(const std::vector<ReleaseRule>& rules, std::size_t queue_bytes, std::optional<int> gpu);

  /// Why its memory cannot be shared, if it cannot.
  const std::string& problem() const { return problem_; }
  std::shared_ptr<const Segment> host_memory() const { return host_memory_; }

  // For the releaser
  bool send(std::uint32_t topic, const Message& message, std::int64_t next_ns) override;

  // For producers
  Arena& host_arena() { return host_; }
  Arena& device_arena() { return device_; }
  Demand demand(std::uint32_t topic) const;

  // For the threads that admit readers

  /// A client's, or the relay's. Throws Unavailable.
  std::unique_ptr<Mailbox> make_mailbox(std::size_t notice_bytes, bool is_for_relay = false) const;
  /// Makes the GPU's arena when it is first wanted, and gives its descriptor: -1 if frames are not
  /// on a GPU. Throws Unavailable.
  int share_device(v1::SharedWelcome& welcome);
  /// The mailbox must last until `remove`.
  void add(std::size_t reader, Mailbox& mailbox);
  void set_subscribed(std::size_t reader, std::uint32_t topic, bool is_subscribed);
  /// Once it returns, nothing more is written to the mailbox, but its loans still hold.
  void close(std::size_t reader);
  void remove(std::size_t reader);
  /// The readers without room for the frame that is to be sent next.
  std::uint64_t awaited() const { return awaited_; }

 private:
  bool deliver(std::uint32_t topic, const Message& message, std::int64_t next_ns);
  bool has_room(Mailbox& mailbox, const Message& message) const;
  void divide_keep_bytes();

  std::vector<bool> is_lent_;
  std::size_t small_bytes_;  // of the queue
  std::size_t bulk_bytes_;
  std::size_t largest_bytes_ = 0;
  std::optional<int> gpu_;
  std::string problem_;
  std::shared_ptr<Segment> host_memory_ = std::make_shared<Segment>();
  Device::Exported device_memory_;
  std::string device_uuid_;
  Arena host_;
  Arena device_;

  std::vector<Word> readers_of_;  // by topic
  Word device_readers_ = 0;
  std::array<Mailbox*, most_readers> mailboxes_{};
  Word sends_ = 0;  // odd during one
  Word awaited_ = 0;

  std::mutex mutex_;
  std::array<std::size_t, most_readers> lent_topics_{};  // that each reader takes
};

}  // namespace hilsense::shared
