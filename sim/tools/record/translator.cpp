#include "sim/tools/record/translator.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/tools/record/format.h"

namespace hilsense::recording {

Translator::Translator(std::string_view profile) {
  catalog_.profile = profile;
  catalog_.metadata[metadata_name][version_key] = version;
}

std::uint16_t Translator::add_channel(mcap::Channel channel, const std::string& type,
                                      const std::function<mcap::Schema()>& make_schema) {
  if (catalog_.channels.size() == UINT16_MAX) {
    throw InputError(fmt::format("an MCAP file holds {} topics at most, and {} is one too many",
                                 UINT16_MAX, channel.topic));
  }
  const auto [known, is_new] =
      schema_ids_.emplace(type, static_cast<std::uint16_t>(schema_ids_.size() + 1));
  channel.schema_id = known->second;
  if (is_new) catalog_.schemas[channel.schema_id] = make_schema();
  const auto id = static_cast<std::uint16_t>(catalog_.channels.size() + 1);
  catalog_.channels[id] = std::move(channel);
  return id;
}

}  // namespace hilsense::recording
