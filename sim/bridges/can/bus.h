// One bus as a bridge's settings describe it.
#pragma once

#include <map>
#include <memory>

#include "sim/bridges/can/checksum.h"
#include "sim/formats/tables/units.h"
#include "sim/wire/value.h"

namespace hilsense::bridges::can {

struct SentMessage {
  enum class OnDropout { skip, invalid, hold };

  struct Source {
    const dbc::Signal* signal;
    std::optional<ValueElement> element;  // without one, it is always the offset
    Conversion to_signal{};
    std::string sensor{};  // of the element
    std::uint32_t instance = 0;
  };

  /// One choice of the multiplexers. The pages take turns.
  struct Page {
    Frame frame;  // with the multiplexers and the start values
    std::vector<std::size_t> sources{};
  };

  const dbc::Message* message;
  std::int64_t every_ns = 0;
  std::int64_t phase_ns = 0;
  OnDropout on_dropout = OnDropout::skip;
  std::vector<Source> sources{};
  const dbc::Signal* counter = nullptr;
  std::uint64_t highest_count = 0;
  const dbc::Signal* checksum_signal = nullptr;
  Checksum checksum{};
  std::vector<Page> pages{};
};

struct ReceivedSignal {
  const dbc::Message* message;
  const dbc::Signal* signal;
  std::string variable;
  std::uint32_t element;
  Conversion to_variable;
};

struct Bus {
  std::shared_ptr<const dbc::Database> database;  // which the rest points into
  Bitrates bitrates;
  std::vector<SentMessage> sent;
  std::multimap<std::uint32_t, ReceivedSignal> received;  // by the rank of its frame

  /// From `dbc`, `bitrate`, `data_bitrate`, `send` and `receive`.
  static Bus read(Section& section, const v1::Describe& run);

  /// The same in a later description of its run, whose ranks may have ordered and split the topics.
  Bus in(const v1::Describe& run) const;

  /// The share of the time that the sent messages take, at worst.
  double load() const;
  std::string summary() const;
  std::vector<std::string> sent_names() const;
};

}  // namespace hilsense::bridges::can
