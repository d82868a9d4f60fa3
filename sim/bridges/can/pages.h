#pragma once

#include "sim/bridges/can/bus.h"
#include "sim/bridges/can/catalog.h"

namespace hilsense::bridges::can {

/// As few pages as carry all of a message's sources. Throws InputError if signals that it writes
/// overlap, and warns of any other that the DBC gets wrong.
std::vector<SentMessage::Page> lay_out_pages(const SentMessage& sent, const Bitrates& bitrates,
                                             const Catalog& catalog, Section& section);

}  // namespace hilsense::bridges::can
