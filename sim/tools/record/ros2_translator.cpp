#include "sim/bridges/ros2/messages/definitions.h"
#include "sim/bridges/ros2/messages/translation.h"
#include "sim/tools/record/format.h"
#include "sim/tools/record/translator.h"
#include "sim/wire/topics.h"

namespace hilsense::recording {
namespace {

namespace ros2 = bridges::ros2;

/// Keep the last one, reliable and transient local: a node that starts late still receives it.
/// rosbag2 expects numbers for these choices, unless its metadata is of version 9 or later.
constexpr const char* latched =
    "- {history: 1, depth: 1, reliability: 1, durability: 1, deadline: {sec: 0, nsec: 0}, "
    "lifespan: {sec: 0, nsec: 0}, liveliness: 1, liveliness_lease_duration: {sec: 0, nsec: 0}, "
    "avoid_ros_namespace_conventions: false}";

class Ros2Translator final : public Translator {
 public:
  explicit Ros2Translator(const v1::Describe& description)
      : Translator(ros2_profile), translation_(description, UINT16_MAX) {
    std::map<std::string, std::string> hashes;
    for (const ros2::Translation::Topic& topic : translation_.topics()) {
      std::string& hash = hashes[topic.type];
      if (hash.empty()) hash = ros2::type_hash(topic.type);
      channel_ids_.push_back(
          add_channel({"/" + topic.topic,
                       "cdr",
                       0,
                       {{qos_key, topic.is_latched ? latched : ""}, {hash_key, hash}}},
                      topic.type, [&] { return ros2::schema_of(topic.type); }));
    }
    translation_.raise_warnings();
  }

  void translate(const Delivery& delivery, const Emit& emit) override {
    const ros2::Emit write = [&](std::uint16_t channel, std::string_view message) {
      emit(channel_ids_[channel], message);
    };
    if (delivery.topic_index >= 0) {
      translation_.convert(delivery, start_unix_ns_, cdr_, write);
      translation_.tick(delivery, start_unix_ns_, cdr_, write);
    } else if (v1::Describe description;
               delivery.topic == topics::describe && delivery.parse_into(description)) {
      start_unix_ns_ = log_time_zero(description);
      translation_.send_static_transforms(start_unix_ns_, cdr_, write);
    }
  }

 private:
  ros2::Translation translation_;
  std::vector<std::uint16_t> channel_ids_;
  std::int64_t start_unix_ns_ = 0;
  ros2::Cdr cdr_;
};

}  // namespace

std::unique_ptr<Translator> make_ros2_translator(const v1::Describe& description) {
  return std::make_unique<Ros2Translator>(description);
}

}  // namespace hilsense::recording
