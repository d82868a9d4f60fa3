#include "sim/plan/sensors/frame_encoder.h"

#include <array>
#include <cstring>
#include <stdexcept>

#include "sim/wire/schema.h"

namespace hilsense {
namespace {

using google::protobuf::FieldDescriptor;

void put_text(const std::string& text, std::byte* at) { std::memcpy(at, text.data(), text.size()); }

bool suits(const FieldDescriptor& field, ArrayLayout::Number number) {
  constexpr std::array types{FieldDescriptor::TYPE_FLOAT, FieldDescriptor::TYPE_DOUBLE,
                             FieldDescriptor::TYPE_SFIXED64, FieldDescriptor::TYPE_BYTES};
  return field.type() == types.at(static_cast<std::size_t>(number)) &&
         field.is_repeated() == (number != ArrayLayout::Number::byte);
}

}  // namespace

std::uint64_t records_in(const std::byte* frame) {
  std::uint64_t records = 0;
  std::memcpy(&records, frame, sizeof records);
  return records;
}

FrameEncoder::FrameEncoder(const std::string& message_type, const FrameFormat& format,
                           const Program& program)
    : constants_(format.constants) {
  constexpr unsigned length_delimited = 2;
  if (program.rays.exists()) {
    record_bytes_ = program.rays.layout.record_bytes;
    is_compacted_ = program.rays.layout.is_compacted;
  }
  for (const ArrayLayout& array : format.arrays) {
    const FieldDescriptor* field = own_schema().type(message_type).FindFieldByName(array.name);
    if (field == nullptr || !suits(*field, array.number)) {
      throw std::logic_error(message_type + " needs a repeated field '" + array.name +
                             "' of the type that its model writes");
    }
    const std::size_t offset = array.offset + (program.rays.exists() ? RayWork::count_bytes : 0);
    fields_.push_back({static_cast<unsigned>(field->number()) << 3 | length_delimited, offset,
                       array.bytes, alignment_of(field)});
  }
  // Any other model's frame is like one record.
  largest_ = lay_out(program.rays.exists() ? program.rays.layout.records() : 1);
  message_bytes_ = size({}).bytes - largest_.padding_bytes;
}

FrameEncoder::Layout FrameEncoder::lay_out(std::uint64_t records) const {
  Layout layout{records};
  layout.places.reserve(fields_.size());
  layout.prefixes.reserve(fields_.size());
  for (const Field& field : fields_) {
    const std::size_t bytes = records * field.bytes;
    std::string prefix = array_prefix(field.tag, bytes);
    if (!layout.places.empty()) {
      const std::string padding =
          padding_for(field.tag, layout.end + prefix.size(), bytes > 0 ? field.alignment : 1);
      layout.padding_bytes += padding.size();
      layout.end += prefix.insert(0, padding).size();
    }
    layout.places.push_back({field.tag >> 3, layout.end, bytes});
    layout.prefixes.push_back(std::move(prefix));
    layout.end += bytes;
  }
  return layout;
}

const FrameEncoder::Layout& FrameEncoder::layout_of(const std::byte* frame, Layout& own) const {
  return is_compacted_ && frame != nullptr ? own = lay_out(records_in(frame)) : largest_;
}

PaddedSize FrameEncoder::size(const FrameHeader& header, const std::byte* frame) const {
  Layout own;
  const Layout& layout = layout_of(frame, own);
  const std::size_t lead = header_bytes(header) + (fields_.empty() ? 0 : layout.prefixes[0].size());
  return {lead + layout.end + constants_.size(), lead, layout.padding_bytes > 0};
}

std::byte* FrameEncoder::write_around(const FrameHeader& header, const Layout& layout,
                                      std::byte* message) const {
  std::byte* first =
      write_header(header, message) + (fields_.empty() ? 0 : layout.prefixes[0].size());
  for (std::size_t i = 0; i < fields_.size(); ++i)
    put_text(layout.prefixes[i], first + layout.places[i].offset - layout.prefixes[i].size());
  put_text(constants_, first + layout.end);
  return first;
}

void FrameEncoder::encode(const FrameHeader& header, const std::byte* frame,
                          std::byte* message) const {
  Layout own;
  const Layout& layout = layout_of(frame, own);
  std::byte* first = write_around(header, layout, message);
  for (auto place = layout.places.begin(); const Field& field : fields_) {
    std::byte* to = first + place++->offset;
    if (has_plain_arrays()) {
      std::memcpy(to, frame + field.offset, layout.records * field.bytes);
      continue;
    }
    const std::byte* from = frame + field.offset;
    // A word at a time, which takes no call.
    for (std::size_t at = 0; at < field.bytes; at += sizeof(float)) {
      for (std::uint64_t i = 0; i < layout.records; ++i)
        std::memcpy(to + i * field.bytes + at, from + i * record_bytes_ + at, sizeof(float));
    }
  }
}

void FrameEncoder::add_copies(std::uint64_t frame_offset, std::byte* first_array,
                              std::vector<Copy>& copies) const {
  for (auto place = largest_.places.begin(); const Field& field : fields_) {
    copies.push_back({frame_offset + field.offset, place->bytes, first_array + place->offset});
    ++place;
  }
}

std::vector<FrameEncoder::Place> FrameEncoder::places(const std::byte* frame) const {
  Layout own;
  return layout_of(frame, own).places;
}

void FrameEncoder::encode_around(const FrameHeader& header, const std::byte* frame,
                                 std::byte* message) const {
  Layout own;
  write_around(header, layout_of(frame, own), message);
}

}  // namespace hilsense
