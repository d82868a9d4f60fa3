#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

struct ZSTD_CCtx_s;

namespace hilsense::mcap {

enum class Compression { zstd, none };

/// As a chunk names it.
inline std::string_view name_of(Compression compression) {
  return compression == Compression::zstd ? "zstd" : "";
}

/// For one thread.
class Compressor {
 public:
  explicit Compressor(Compression compression);

  /// Valid until the next call, and no longer than `bytes` are.
  std::string_view compress(std::string_view bytes);

 private:
  std::shared_ptr<ZSTD_CCtx_s> context_;  // null: no compression
  std::vector<char> buffer_;
};

/// These fill `output` and take little other memory. They throw Malformed unless it fits exactly.
void decompress_zstd(std::string_view input, std::span<char> output);
void decompress_lz4(std::string_view input, std::span<char> output);

std::uint32_t crc32_of(std::string_view bytes);

}  // namespace hilsense::mcap
