#include "sim/tools/record/bag_metadata.h"

#include <fmt/core.h>

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/config/node.h"
#include "sim/tools/record/format.h"

namespace hilsense::recording {

void write_bag_metadata(const std::filesystem::path& file, const mcap::Catalog& catalog,
                        const Tally& tally) {
  if (!is_regular_file(symlink_status(file))) return;
  const std::string name = to_flow_yaml({Node::Kind::scalar, "", file.filename().string(), {}, {}});
  const std::string opening =
      fmt::format("rosbag2_bagfile_information:\n  relative_file_paths: [{}]\n", name);
  const std::filesystem::path path = file.parent_path() / "metadata.yaml";
  if (exists(symlink_status(path)) && !read_file(path, 100'000'000).starts_with(opening)) {
    return raise_warning(
        printable(path.string()) +
        " is another bag's, and stays; record to a new FOLDER/ for one of its own");
  }
  std::uint64_t total = 0;
  std::string topics;
  for (const auto& [id, channel] : catalog.channels) {
    const std::uint64_t count = tally.messages.contains(id) ? tally.messages.at(id) : 0;
    total += count;
    topics += fmt::format(R"(    - message_count: {}
      topic_metadata:
        name: {}
        type: {}
        serialization_format: cdr
        offered_qos_profiles: "{}"
        type_description_hash: {}
)",
                          count, channel.topic, catalog.schemas.at(channel.schema_id).name,
                          channel.metadata.at(qos_key), channel.metadata.at(hash_key));
  }
  const std::uint64_t first = std::min(tally.first_time, tally.last_time);
  write_file(path, opening + fmt::format(R"(  version: 8
  ros_distro: jazzy
  storage_identifier: mcap
  compression_format: ""
  compression_mode: ""
  custom_data: ~
  starting_time: {{nanoseconds_since_epoch: {1}}}
  duration: {{nanoseconds: {2}}}
  message_count: {3}
  files:
    - path: {0}
      starting_time: {{nanoseconds_since_epoch: {1}}}
      duration: {{nanoseconds: {2}}}
      message_count: {3}
  topics_with_message_count:
{4})",
                                         name, first, tally.last_time - first, total, topics));
}

}  // namespace hilsense::recording
