#pragma once

#include <map>
#include <span>

#include "sim/formats/config/section.h"
#include "sim/formats/dbc/dbc.h"
#include "sim/formats/tables/units.h"

namespace hilsense::bridges::can {

/// Finds a DBC's messages and signals by the names that users write. It throws InputError for one
/// that is not there, with the nearest name, and for one that the DBC gets wrong, with its line.
class Catalog {
 public:
  struct Found {
    const dbc::Message* message;
    const dbc::Signal* signal;
  };

  Catalog(const dbc::Database& database, std::string file)
      : database_(database), file_(std::move(file)) {
    for (const dbc::Message& message : database.messages) by_name_.emplace(message.name, &message);
  }

  /// A `*` stands for anything. They come in the order of the numbers that it stands for, or else
  /// of their ids.
  std::vector<const dbc::Message*> messages(const std::string& pattern) const;
  /// A `*` stands for a number. They come in its order, unless it starts over in each message.
  std::vector<Found> signals(std::span<const dbc::Message* const> messages,
                             const std::string& pattern) const;
  const dbc::Signal& signal(const dbc::Message& message, const std::string& name) const;
  /// From a value in `unit`, or in the signal's own if either is unknown. That is noted.
  Conversion conversion_to(const Found& found, const std::string& unit,
                           const std::optional<std::string>& stated_unit, Section& section) const;

  /// "car.dbc:12: Yaw.YawRate: cause"
  std::string remark(const Found& found, const std::string& cause) const;

 private:
  void check(const Found& found) const;

  const dbc::Database& database_;
  std::string file_;
  std::multimap<std::string_view, const dbc::Message*> by_name_;
};

}  // namespace hilsense::bridges::can
