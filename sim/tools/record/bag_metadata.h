#pragma once

#include <filesystem>

#include "sim/formats/mcap/records.h"

namespace hilsense::recording {

/// What an MCAP file was given.
struct Tally {
  std::map<std::uint16_t, std::uint64_t> messages;  // by channel
  std::uint64_t first_time = UINT64_MAX;
  std::uint64_t last_time = 0;
};

/// Makes the file's folder a bag, unless it is another file's already; it then warns.
void write_bag_metadata(const std::filesystem::path& file, const mcap::Catalog& catalog,
                        const Tally& tally);

}  // namespace hilsense::recording
