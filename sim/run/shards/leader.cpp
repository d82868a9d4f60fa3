// Rank 0, which takes the others through a run.
#include <algorithm>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/os/clock_id.h"
#include "sim/base/os/unique_id.h"
#include "sim/base/text/strings.h"
#include "sim/run/shards/members.h"
#include "sim/run/shards/rendezvous.h"
#include "sim/run/shards/team.h"

namespace hilsense {
namespace {

void check_agreement(const v1::RankReport::Hello& hello, const std::vector<std::string>& own) {
  const auto [ours, theirs] = std::ranges::mismatch(own, hello.settings());
  if (ours == own.end() && theirs == hello.settings().end()) return;
  throw InputError(
      fmt::format("the ranks were given different runs: rank 0 has '{}' where rank {} has '{}'",
                  ours == own.end() ? "" : *ours, hello.rank(),
                  theirs == hello.settings().end() ? "" : printable(*theirs)));
}

class Leader final : public Team {
 public:
  explicit Leader(Terms terms)
      : Team(std::move(terms)), point_(terms_), members_(terms_.meeting.shard.ranks) {
    members_[0].address = point_.endpoint();
    members_[0].clock_id = clock_id();
    await_all([](const Member& member) { return !member.route.empty(); }, [] {});
    welcome_.set_run_id(unique_id());
    for (const Member& member : members_) welcome_.add_clock_ids(member.clock_id);
    welcome_.set_orders(point_.orders().endpoint());
    welcome_.set_reports(point_.reports().endpoint());
    v1::RankOrder order;
    *order.mutable_welcome() = welcome_;
    tell_all(order);
    await_all([](const Member& member) { return member.takes_orders; }, [] {});
  }

  zmq::socket_t& orders() override { return point_.orders().socket(); }
  zmq::socket_t& reports() override { return point_.reports().socket(); }

  void join(const v1::Describe& own, std::int64_t /*lead_ns*/, StartBarrier& barrier) override {
    members_[0].description = own;
    await_all([](const Member& member) { return member.description.has_value(); },
              [this] { roster_ = roster_of(members_); });
    barrier_ = &barrier;
    for (Member& member : members_) member.heard_ns = host_now_ns();
    v1::RankOrder order;
    *order.mutable_roster() = roster_;
    *order.mutable_stats() = stats_of(members_);
    tell_all(order);
  }

  bool poll(bool is_complete, const std::function<v1::Stats()>& own) override {
    members_[0].is_complete = is_complete;
    listen();
    if (is_time_to_beat()) {
      v1::RankOrder order;
      *order.mutable_stats() = gather(own());
      tell_all(order);
    }
    return std::ranges::none_of(members_, has_ended) &&
           !std::ranges::all_of(members_, &Member::is_complete);
  }

  std::optional<Instant> time_zero(std::int64_t delay_ns) override {
    constexpr std::int64_t notice_ns = 100 * millisecond;  // for the news to reach every rank
    if (!barrier_->is_open()) return std::nullopt;
    const std::int64_t lead_ns = std::ranges::max_element(members_, {}, &Member::lead_ns)->lead_ns;
    const Instant zero =
        Instant::after(description().speed() > 0 ? std::max(delay_ns, lead_ns) + notice_ns : 0);
    v1::RankOrder order;
    order.mutable_start()->set_host_ns(zero.host_ns);
    order.mutable_start()->set_unix_ns(zero.unix_ns);
    tell_all(order);
    return zero;
  }

  v1::Stats gather(const v1::Stats& own) override {
    members_[0].stats = own;
    return stats_of(members_);
  }

  v1::End conclude(const v1::End& own) override {
    note_end(0, own);
    v1::RankOrder order;
    order.set_stop(true);
    for (tell_all(order); !std::ranges::all_of(members_, has_ended); sleep_for(millisecond))
      keep_in_touch();
    *order.mutable_end() = end_of(members_);
    order.mutable_lost_ranks()->Add(lost_ranks_.begin(), lost_ranks_.end());
    for (std::size_t rank = 1; rank < members_.size(); ++rank)
      point_.send(members_[rank].route, order);
    return order.end();
  }

 private:
  static bool has_ended(const Member& member) { return member.end.has_value(); }

  /// If the wait or what follows it fails, every rank that has come learns why.
  void await_all(bool (*is_ready)(const Member&), const std::function<void()>& then) {
    const auto missing = [&] {
      std::vector<std::string> ranks;
      for (std::size_t rank = 1; rank < members_.size(); ++rank) {
        if (!is_ready(members_[rank])) ranks.push_back(std::to_string(rank));
      }
      return joined(ranks, ", ");
    };
    const auto step = [this] {
      keep_in_touch();
      note_subscribers();
      if (!lost_ranks_.empty())
        throw std::runtime_error(members_[*lost_ranks_.begin()].end->error());
    };
    try {
      await(step, missing);
      then();
    } catch (const std::exception& problem) {
      for (const Member& member : members_) point_.turn_away(member.route, problem);
      throw;
    }
  }

  void note_subscribers() {
    const auto all = std::span(members_).subspan(1);
    zmq::message_t news;
    while (!std::ranges::all_of(all, &Member::takes_orders) &&
           despite_signals([&] { return orders().recv(news, zmq::recv_flags::dontwait); })) {
      for (std::size_t rank = 1; rank < members_.size(); ++rank)
        members_[rank].takes_orders |= news.to_string() == "\1" + std::to_string(rank);
    }
  }

  void keep_in_touch() {
    listen();
    if (is_time_to_beat()) tell_all({});
  }

  void tell_all(const v1::RankOrder& order) {
    for (std::uint32_t rank = 1; rank < members_.size(); ++rank) {
      const std::string& route = members_[rank].route;
      if (!route.empty() && !point_.send(route, order)) lose(rank, false);
    }
  }

  void lose(std::uint32_t rank, bool is_silent) {
    if (!lost_ranks_.insert(rank).second) return;
    v1::End& end = members_[rank].end.emplace();
    end.set_reason(v1::End::FAILED);
    end.set_error(death_of(rank, is_silent));
  }

  void note_end(std::uint32_t rank, const v1::End& end) {
    Member& member = members_[rank];
    *member.stats.mutable_topics() = end.topics();
    *member.stats.mutable_plants() = end.plants();
    member.end = end;
    if (!end.error().empty()) member.end->set_error(fmt::format("rank {}: {}", rank, end.error()));
  }

  void listen() {
    while (const std::optional<Rendezvous::Arrival> arrival = point_.receive()) {
      const auto member = std::ranges::find(members_, arrival->route, &Member::route);
      if (member != members_.end()) {
        take(static_cast<std::uint32_t>(member - members_.begin()), arrival->report);
      } else if (arrival->report.has_hello()) {
        admit(arrival->route, arrival->report.hello(), arrival->address);
      }
    }
    for (std::uint32_t rank = 1; rank < members_.size() && barrier_ != nullptr; ++rank) {
      if (host_now_ns() - members_[rank].heard_ns > longest_silence_ns) lose(rank, true);
    }
  }

  /// A latecomer belongs to some other run, and must not harm this one.
  void admit(const std::string& route, const v1::RankReport::Hello& hello,
             const std::string& address) {
    if (run_id() != 0) {
      return point_.turn_away(route, InputError("another run meets on " + point_.endpoint() +
                                                "; give this one a --meet of its own"));
    }
    try {
      check_agreement(hello, terms_.settings);
      const std::uint32_t rank = hello.rank();
      if (rank == 0 || rank >= members_.size() || !members_[rank].route.empty())
        throw InputError(fmt::format("more than one process claims to be rank {}", rank));
      members_[rank].route = route;
      members_[rank].address = address;
      members_[rank].clock_id = hello.clock_id();
    } catch (const InputError& problem) {
      point_.turn_away(route, problem);
      throw;
    }
  }

  void take(std::uint32_t rank, const v1::RankReport& report) {
    if (lost_ranks_.contains(rank)) return;
    Member& member = members_[rank];
    member.heard_ns = host_now_ns();
    member.is_complete |= report.is_complete();
    check_clock(rank, report.sent_unix_ns());
    if (barrier_ == nullptr) {
      if (report.has_description()) member.description = report.description();
      member.lead_ns = std::max(member.lead_ns, report.lead_ns());
      return;
    }
    for (const v1::RankReport::Subscription& subscription : report.subscriptions())
      barrier_->on_subscription(subscription.prefix(), subscription.matches_a_topic());
    if (report.has_stats()) member.stats = report.stats();
    if (report.has_end()) note_end(rank, report.end());
  }

  Rendezvous point_;
  std::vector<Member> members_;  // by rank
};

}  // namespace

std::unique_ptr<Team> lead(Team::Terms terms) { return std::make_unique<Leader>(std::move(terms)); }

}  // namespace hilsense
