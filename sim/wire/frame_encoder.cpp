#include "sim/wire/frame_encoder.h"

#include <array>
#include <cstring>
#include <stdexcept>

#include <google/protobuf/io/coded_stream.h>

#include "sim/wire/schema.h"

namespace hilsense {
namespace {

using google::protobuf::FieldDescriptor;

std::string varint(std::uint64_t value) {
  std::array<std::uint8_t, 10> bytes{};
  return {bytes.data(),
          google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, bytes.data())};
}

FieldDescriptor::Type field_type(ArrayLayout::Number number) {
  if (number == ArrayLayout::Number::float32) return FieldDescriptor::TYPE_FLOAT;
  return number == ArrayLayout::Number::float64 ? FieldDescriptor::TYPE_DOUBLE
                                                : FieldDescriptor::TYPE_SFIXED64;
}

}  // namespace

FrameEncoder::FrameEncoder(const std::string& message_type,
                           const std::vector<ArrayLayout>& arrays) {
  constexpr unsigned length_delimited = 2;
  for (const ArrayLayout& array : arrays) {
    const FieldDescriptor* field = own_schema().type(message_type).FindFieldByName(array.name);
    if (field == nullptr || !field->is_repeated() || field->type() != field_type(array.number)) {
      throw std::logic_error(message_type + " needs a repeated field '" + array.name +
                             "' of the type that its model writes");
    }
    const std::uint64_t tag = static_cast<unsigned>(field->number()) << 3 | length_delimited;
    fields_.push_back({varint(tag) + varint(array.bytes), array.offset, array.bytes});
    message_bytes_ += fields_.back().tag_and_length.size() + array.bytes;
  }
}

void FrameEncoder::encode(const FrameHeader& header, const std::byte* frame,
                          std::byte* message) const {
  write_header(header, message);
  message += header_bytes;
  for (const Field& field : fields_) {
    std::memcpy(message, field.tag_and_length.data(), field.tag_and_length.size());
    message += field.tag_and_length.size();
    std::memcpy(message, frame + field.offset, field.bytes);
    message += field.bytes;
  }
}

}  // namespace hilsense
