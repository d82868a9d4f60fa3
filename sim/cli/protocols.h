// The protocols of `bridge`, whether their options come from its command line or from a rate file.
#pragma once

#include "sim/bridges/session.h"
#include "sim/cli/command.h"
#include "sim/formats/config/section.h"
#include "sim/wire/elements.h"

namespace hilsense::cli {

/// A bridge whose options have been checked against a run.
struct BoundBridge {
  /// Gives null if it needs no port.
  std::function<std::unique_ptr<bridges::Port>()> open;
  /// Until the run ends.
  std::function<void(const bridges::Session&, std::unique_ptr<bridges::Port>)> serve;
  std::string summary{};
  std::vector<std::string> bus_messages{};
  std::optional<VariableElements> controls{};  // that an autopilot writes
};

/// All of these throw InputError.
struct Protocol {
  std::string name;
  /// Opens the port without a run, if it can, so that a bad one shows at once.
  std::unique_ptr<bridges::Port> (*open_early)(const Arguments&);
  /// `structured` has those options that are more than text; see `structured_options`.
  BoundBridge (*bind)(const Arguments&, Section& structured, const v1::Describe&);
  bool uses_control = false;
};

const std::vector<Protocol>& protocols();

/// The sensors that an option names, or else any of that type.
bridges::Wanted wanted(const Arguments& arguments, const std::string& type,
                       const std::string& option);
/// Zero, which paces nothing, for datagrams.
int read_baud(const Arguments& arguments, bridges::Port::Kind kind, int usual);

/// Each option's help begins with the protocols that take it, unless all do.
Options protocol_options();
/// Those that a protocol reads as settings, with `_` for `-`.
Options structured_options();
void refuse_foreign_options(const Arguments& arguments, const std::string& protocol);

}  // namespace hilsense::cli
