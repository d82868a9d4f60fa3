#pragma once

#include "sim/bridges/mavlink/translator.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges::mavlink {

/// Passes on each frame as it comes, in a run whose pace the bridge does not set. It then shows the
/// frame to `watch`.
void follow(const Session& session, Subscription& subscription, Translator& translator,
            const std::function<void(const Delivery&)>& watch);

}  // namespace hilsense::bridges::mavlink
