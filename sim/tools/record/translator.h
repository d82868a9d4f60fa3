#pragma once

#include <functional>
#include <memory>

#include "sim/client/subscriber.h"
#include "sim/formats/mcap/records.h"

namespace hilsense::recording {

using Emit = std::function<void(std::uint16_t channel_id, std::string_view data)>;

/// Turns a run's messages into those of a file.
class Translator {
 public:
  virtual ~Translator() = default;

  /// It is given the description first, and only once.
  virtual void translate(const Delivery& delivery, const Emit& emit) = 0;

  const mcap::Catalog& catalog() const { return catalog_; }

 protected:
  explicit Translator(std::string_view profile);

  /// Calls `make_schema` for the first channel of each type. Throws InputError if MCAP has no room.
  std::uint16_t add_channel(mcap::Channel channel, const std::string& type,
                            const std::function<mcap::Schema()>& make_schema);

 private:
  mcap::Catalog catalog_;
  std::map<std::string, std::uint16_t> schema_ids_;
};

/// Every message as it came, with its Protobuf schema.
std::unique_ptr<Translator> make_protobuf_translator(const v1::Describe& description);
/// Standard ROS 2 messages and transforms. It raises warnings of what the file will lack.
std::unique_ptr<Translator> make_ros2_translator(const v1::Describe& description);

}  // namespace hilsense::recording
