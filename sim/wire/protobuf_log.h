#pragma once

namespace hilsense {

/// Keeps Protobuf's remarks on malformed input off standard error, since each failure to parse gets
/// a message of ours. It acts on the whole process, so a program that embeds the library is spared.
void silence_protobuf();

}  // namespace hilsense
