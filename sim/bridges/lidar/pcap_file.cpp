#include "sim/bridges/lidar/pcap_file.h"

#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense::bridges::lidar {
namespace {

using std::uint16_t, std::uint32_t, std::uint8_t;

constexpr std::size_t udp_header_bytes = 8;

uint16_t big_endian(std::size_t value) { return htons(static_cast<uint16_t>(value)); }

Bytes ip_header(std::size_t payload_bytes) {
  constexpr std::size_t header_bytes = 20;
  constexpr std::size_t checksum_offset = 10;
  Bytes bytes{/* version 4, five words */ 0x45, 0};
  put<uint16_t>(bytes, big_endian(header_bytes + udp_header_bytes + payload_bytes), 0);
  put<uint8_t>(bytes, /* do not fragment */ 0x40, 0, /* hops */ 255, IPPROTO_UDP, 0, 0);
  put<uint8_t>(bytes, 192, 168, 1, 201, 255, 255, 255, 255);
  uint32_t sum = 0;
  for (std::size_t offset = 0; offset < header_bytes; offset += 2)
    sum += get<uint16_t>(bytes, offset);
  while (sum > UINT16_MAX) sum = (sum & UINT16_MAX) + (sum >> 16);
  const auto checksum = static_cast<uint16_t>(~sum);
  std::memcpy(&bytes[checksum_offset], &checksum, sizeof checksum);
  return bytes;
}

Bytes ethernet_frame(ByteSpan payload, uint16_t port) {
  Bytes bytes(6, 0xFF);
  put<uint8_t>(bytes, /* Velodyne's prefix */ 0x60, 0x76, 0x88, 0, 0, 0, /* IPv4 */ 0x08, 0x00);
  append(bytes, ip_header(payload.size()));
  put<uint16_t>(bytes, big_endian(port), big_endian(port),
                big_endian(udp_header_bytes + payload.size()), /* no checksum */ 0);
  append(bytes, payload);
  return bytes;
}

}  // namespace

PcapFile::PcapFile(std::string path, bool may_replace, std::uint16_t port)
    : path_(std::move(path)),
      port_(port),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (may_replace ? O_TRUNC : O_EXCL),
                 0666)) {
  if (!file_.is_open()) {
    const char* cause = errno == EEXIST ? "it exists; --force replaces it" : std::strerror(errno);
    throw InputError(fmt::format("cannot write {}: {}", printable(path_), cause));
  }
  Bytes header;
  put<uint32_t>(header, 0xA1B2C3D4);
  put<uint16_t>(header, /* version */ 2, 4);
  put<uint32_t>(header, 0, 0, /* longest frame */ 65535, /* Ethernet */ 1);
  write_whole(header);
}

void PcapFile::add(ByteSpan payload, std::int64_t unix_ns) {
  const Bytes frame = ethernet_frame(payload, port_);
  Bytes record;
  put<uint32_t>(record, unix_ns / second, wrapped(unix_ns, second) / microsecond, frame.size(),
                frame.size());
  append(record, frame);
  write_whole(record);
  ++packets_;
}

void PcapFile::write_whole(ByteSpan bytes) {
  for (ByteSpan rest = bytes; !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0) {
      const int cause = errno;
      std::ignore = ftruncate(file_.get(), size_);
      throw std::system_error(cause, std::generic_category(), "cannot write " + printable(path_));
    }
    rest = rest.subspan(static_cast<std::size_t>(written));
  }
  size_ += static_cast<off_t>(bytes.size());
}

}  // namespace hilsense::bridges::lidar
