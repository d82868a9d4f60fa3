#include <google/protobuf/descriptor.pb.h>

#include "sim/tools/record/format.h"
#include "sim/tools/record/translator.h"
#include "sim/wire/padding.h"
#include "sim/wire/schema.h"
#include "sim/wire/topics.h"

namespace hilsense::recording {
namespace {

using google::protobuf::FileDescriptor;
using google::protobuf::FileDescriptorSet;

/// Imports come first, since some readers build each file as they meet it.
void add_with_imports(const FileDescriptor& file, FileDescriptorSet& files) {
  for (const auto& added : files.file()) {
    if (added.name() == file.name()) return;
  }
  for (int i = 0; i < file.dependency_count(); ++i) add_with_imports(*file.dependency(i), files);
  file.CopyTo(files.add_file());
}

class ProtobufTranslator final : public Translator {
 public:
  explicit ProtobufTranslator(const v1::Describe& description) : Translator("") {
    const Schema schema(description.schema());
    const auto add = [&](std::string_view topic, const std::string& type) {
      channel_ids_[std::string(topic)] = add_channel({std::string(topic), "protobuf"}, type, [&] {
        FileDescriptorSet files;
        add_with_imports(*schema.type(type).file(), files);
        return mcap::Schema{type, "protobuf", files.SerializeAsString()};
      });
    };
    add(topics::describe, "hilsense.v1.Describe");
    add(topics::stats, "hilsense.v1.Stats");
    add(topics::end, "hilsense.v1.End");
    for (const v1::TopicInfo& info : description.topics()) add(info.topic(), info.message_type());
    if (description.has_journal()) add(topics::journal, "hilsense.v1.Journal");
  }

  void translate(const Delivery& delivery, const Emit& emit) override {
    const auto channel = channel_ids_.find(delivery.topic);
    if (channel == channel_ids_.end()) return;
    if (!delivery.is_padded) return emit(channel->second, as_text(delivery.bytes));
    unpadded_.resize(delivery.bytes.size());
    emit(channel->second,
         as_text(std::span(unpadded_.data(), remove_padding(delivery.bytes, unpadded_.data()))));
  }

 private:
  std::map<std::string, std::uint16_t, std::less<>> channel_ids_;
  std::vector<std::byte> unpadded_;
};

}  // namespace

std::unique_ptr<Translator> make_protobuf_translator(const v1::Describe& description) {
  return std::make_unique<ProtobufTranslator>(description);
}

}  // namespace hilsense::recording
