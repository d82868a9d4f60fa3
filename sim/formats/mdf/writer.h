// ASAM MDF 4.10, written as a logger does: the records of all groups in one stream. Until it is
// finished the file is marked so, and readers then recover what it holds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/formats/mcap/output_file.h"

namespace hilsense::mdf {

struct Channel {
  enum class Type { float32, float64, int64 };

  std::string name;
  std::string unit;
  Type type = Type::float64;
  std::uint32_t invalidation_bit = 0;
};

/// Channels that are sampled together.
struct Group {
  std::string name;
  std::vector<Channel> channels;
  std::uint32_t invalidation_bytes = 0;
};

struct Event {
  std::string name;
  std::string comment;
  std::int64_t from_ns;
  std::int64_t until_ns;  // INT64_MAX if it does not end
};

class Writer {
 public:
  /// The file must be empty, and outlive it.
  Writer(mcap::OutputFile& file, const std::vector<Group>& groups);

  /// `values` holds each channel's number in turn, and then the invalidation bytes.
  void add(std::size_t group, std::int64_t time_ns, std::string_view values);
  void set_start_time(std::int64_t unix_ns);
  void flush();
  void finish(std::span<const Event> events);

 private:
  mcap::OutputFile& file_;
  std::vector<std::uint64_t> group_blocks_;
  std::vector<std::uint64_t> records_;
  std::uint64_t data_block_ = 0;
  std::string pending_;
};

}  // namespace hilsense::mdf
