#include "sim/formats/mdf/writer.h"

#include <algorithm>

#include "sim/base/text/utc.h"

namespace hilsense::mdf {
namespace {

constexpr std::uint64_t header_block = 64;
constexpr std::uint64_t block_heading_bytes = 24;

/// The place in a block of its `index`-th link, or of its data if it has that many.
constexpr std::uint64_t link_place(std::uint64_t index) { return block_heading_bytes + 8 * index; }

template <class... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

std::string zeros(std::size_t count) { return std::string(count, '\0'); }  // NOLINT(*braced-init*)

std::string identification(bool is_finished) {
  constexpr std::uint16_t counts_and_length_are_stale = 1 | 4;
  return (is_finished ? "MDF     " : "UnFinMF ") + std::string("4.10    hilsense") + zeros(4) +
         packed(std::uint16_t{410}) + zeros(30) +
         packed<std::uint16_t, std::uint16_t>(is_finished ? 0 : counts_and_length_are_stale, 0);
}

/// Blocks that go into a file from some offset on.
struct Blocks {
  std::uint64_t offset;
  std::string bytes{};

  std::uint64_t add(std::string_view id, const std::vector<std::uint64_t>& links,
                    std::string data) {
    bytes += zeros(-(offset + bytes.size()) % 8);
    const std::uint64_t address = offset + bytes.size();
    data += zeros(-data.size() % 8);
    bytes +=
        "##" + std::string(id) + zeros(4) +
        packed<std::uint64_t, std::uint64_t>(link_place(links.size()) + data.size(), links.size());
    for (const std::uint64_t link : links) bytes += packed(link);
    bytes += data;
    return address;
  }
  std::uint64_t text(const std::string& content) {
    return content.empty() ? 0 : add("TX", {}, content + '\0');
  }
  void set_link(std::uint64_t block, std::uint64_t index, std::uint64_t target) {
    bytes.replace(block - offset + link_place(index), 8, packed(target));
  }

  /// Lists are linked from their ends, so that each block knows the next.
  std::uint64_t channel(const Channel& channel, std::uint32_t byte_offset, bool can_be_invalid,
                        std::uint64_t next) {
    const bool is_time = byte_offset == 0;
    const std::uint8_t master = is_time ? 2 : 0;
    const std::uint8_t in_seconds = is_time ? 1 : 0;
    const std::uint8_t data_type = channel.type == Channel::Type::int64 ? 2 : 4;
    const std::uint32_t bits = channel.type == Channel::Type::float32 ? 32 : 64;
    const std::uint32_t flags = can_be_invalid ? 2 : 0;
    return add("CN", {next, 0, text(channel.name), 0, 0, 0, text(channel.unit), 0},
               packed(master, in_seconds, data_type, std::uint8_t{0}, byte_offset, bits, flags,
                      channel.invalidation_bit) +
                   zeros(52));
  }

  std::uint64_t group(const Group& group, std::uint64_t record_id, std::uint64_t next) {
    const auto width = [](const Channel& one) {
      return one.type == Channel::Type::float32 ? 4U : 8U;
    };
    std::uint32_t record_bytes = sizeof(double);
    for (const Channel& one : group.channels) record_bytes += width(one);
    std::uint64_t first = 0;
    std::uint32_t end = record_bytes;
    for (auto one = group.channels.rbegin(); one != group.channels.rend(); ++one)
      first = channel(*one, end -= width(*one), group.invalidation_bytes > 0, first);
    first = channel({"time", "s"}, 0, false, first);
    return add("CG", {next, first, text(group.name), 0, 0, 0},
               packed(record_id) + zeros(16) + packed(record_bytes, group.invalidation_bytes));
  }

  enum class Edge : std::uint8_t { point, begin, end };

  std::uint64_t event(const Event& event, Edge edge, std::uint64_t begin) {
    constexpr std::uint8_t marker = 6;
    constexpr std::uint8_t by_time = 1;
    constexpr std::uint8_t by_a_tool = 2;
    return add("EV", {0, 0, begin, text(event.name), text(event.comment)},
               packed(marker, by_time, edge, by_a_tool) + zeros(12) +
                   packed(edge == Edge::end ? event.until_ns : event.from_ns, 1e-9));
  }
};

}  // namespace

Writer::Writer(mcap::OutputFile& file, const std::vector<Group>& groups)
    : file_(file), group_blocks_(groups.size()), records_(groups.size()) {
  Blocks blocks{header_block};
  blocks.add("HD", {0, 0, 0, 0, 0, 0}, zeros(32));
  const std::uint64_t tool =
      blocks.add("MD", {},
                 std::string("<FHcomment><TX>Recorded</TX><tool_id>hilsense</"
                             "tool_id><tool_vendor>hilsense</tool_vendor>"
                             "<tool_version>1</tool_version></FHcomment>") +
                     '\0');
  blocks.set_link(header_block, 1, blocks.add("FH", {0, tool}, packed(unix_now_ns()) + zeros(8)));
  std::uint64_t first = 0;
  for (std::size_t i = groups.size(); i > 0; --i)
    first = group_blocks_[i - 1] = blocks.group(groups[i - 1], i, first);
  const std::uint64_t data_group =
      blocks.add("DG", {0, first, 0, 0}, packed(std::uint8_t{sizeof(std::uint32_t)}));
  blocks.set_link(header_block, 0, data_group);
  blocks.set_link(data_group, 2, data_block_ = blocks.add("DT", {}, ""));
  file_.append({identification(false), blocks.bytes});
}

void Writer::add(std::size_t group, std::int64_t time_ns, std::string_view values) {
  constexpr std::size_t batch_bytes = 4'000'000;
  pending_ += packed(static_cast<std::uint32_t>(group + 1), static_cast<double>(time_ns) / 1e9);
  pending_ += values;
  ++records_[group];
  if (pending_.size() > batch_bytes) flush();
}

void Writer::set_start_time(std::int64_t unix_ns) {
  file_.overwrite(header_block + link_place(6), packed(std::max<std::int64_t>(unix_ns, 0)));
}

void Writer::flush() {
  file_.append({pending_});
  pending_.clear();
}

void Writer::finish(std::span<const Event> events) {
  flush();
  file_.overwrite(data_block_ + 8, packed(file_.size() - data_block_));
  for (std::size_t i = 0; i < records_.size(); ++i)
    file_.overwrite(group_blocks_[i] + link_place(6) + 8, packed(records_[i]));
  file_.overwrite(0, identification(true));

  Blocks blocks{file_.size()};
  std::vector<std::uint64_t> chain;
  for (const Event& event : events) {
    const bool ends = event.until_ns != INT64_MAX;
    chain.push_back(blocks.event(event, ends ? Blocks::Edge::begin : Blocks::Edge::point, 0));
    if (ends) chain.push_back(blocks.event(event, Blocks::Edge::end, chain.back()));
  }
  for (std::size_t i = 1; i < chain.size(); ++i) blocks.set_link(chain[i - 1], 0, chain[i]);
  file_.append({blocks.bytes});
  if (!chain.empty()) file_.overwrite(header_block + link_place(4), packed(chain[0]));
  file_.sync();
}

}  // namespace hilsense::mdf
