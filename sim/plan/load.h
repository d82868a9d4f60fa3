#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "sim/formats/config/reader.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// A change to the rate file from the command line.
struct Override {
  std::string assignment;  // KEY=VALUE
  std::string option;      // as the user wrote it, for messages
};

/// Puts the file that its `extends` names beneath a document, and so on.
Node extended(Node document);

Node load_rate_file(const std::filesystem::path& path, const std::vector<Override>& overrides);

/// Files need none of the rules that keep subscriptions apart and queues large enough.
enum class PlanUse { publishing, exporting };

/// Reads `bridges`, whose protocols lie above this layer, and gives the bus messages that they
/// send.
using BridgeReader =
    std::function<std::vector<std::string>(std::vector<Section>&, const v1::Describe&)>;

/// Throws one InputError that lists everything wrong with the document. Without `read_bridges`, it
/// passes over the bridges and the faults of their messages.
Plan read_plan(const Node& document, PlanUse use = PlanUse::publishing,
               const BridgeReader& read_bridges = {});

/// The same, leaving what it declared in `reader`.
Plan read_plan(const Node& document, Reader& reader, PlanUse use = PlanUse::publishing,
               const BridgeReader& read_bridges = {});

/// How many of its largest frames the plan's `queue` holds.
int queue_messages_for(const EndpointPlan& endpoint, const Plan& plan);

}  // namespace hilsense
