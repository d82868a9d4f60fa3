#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>

namespace hilsense {

/// Message types built at run time from a FileDescriptorSet, so that a client reads whatever the
/// publisher describes, newer sensors included.
class Schema {
 public:
  explicit Schema(std::string_view descriptor_set);

  /// Throws if there is no such type.
  const google::protobuf::Descriptor& type(const std::string& full_name) const;

  /// Throws if the bytes are not a message of that type.
  std::unique_ptr<google::protobuf::Message> parse(const std::string& full_name,
                                                   std::span<const std::byte> bytes) const;

 private:
  google::protobuf::DescriptorPool pool_;
  mutable google::protobuf::DynamicMessageFactory factory_;
};

/// This program's own.
std::string_view schema_bytes();
const Schema& own_schema();
/// Before any rate file is read. Throws if a name is taken.
void extend_schema(const google::protobuf::FileDescriptorProto& file);

}  // namespace hilsense
