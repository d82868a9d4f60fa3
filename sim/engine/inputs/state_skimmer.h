#pragma once

#include <optional>

#include <google/protobuf/io/zero_copy_stream.h>

#include "sim/engine/inputs/inputs.h"

namespace hilsense {

/// Reads a fleet's arrays straight into its ring, if the `bytes` of the stream are a Request with
/// nothing but a sound state, laid out as Protobuf's own writers do. The rest of that state goes
/// into `request`. Otherwise it gives nothing, and the stock parser should read the message.
std::optional<PlatformInput::Entry> skim_state(google::protobuf::io::ZeroCopyInputStream& stream,
                                               std::size_t bytes, Inputs& inputs,
                                               v1::Request& request);

}  // namespace hilsense
