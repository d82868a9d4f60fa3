#include "sim/formats/mcap/compression.h"

#include <fmt/core.h>
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "sim/formats/mcap/decoder.h"

namespace hilsense::mcap {

Compressor::Compressor(Compression compression) {
  if (compression == Compression::none) return;
  context_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context_) throw std::bad_alloc();
}

std::string_view Compressor::compress(std::string_view bytes) {
  constexpr int level = 1;  // sensor data is mostly noise, on which higher levels gain little
  if (!context_) return bytes;
  buffer_.resize(std::max(buffer_.size(), ZSTD_compressBound(bytes.size())));
  const std::size_t size = ZSTD_compressCCtx(context_.get(), buffer_.data(), buffer_.size(),
                                             bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size))
    throw std::runtime_error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  return {buffer_.data(), size};
}

void decompress_zstd(std::string_view input, std::span<char> output) {
  const std::size_t size =
      ZSTD_decompress(output.data(), output.size(), input.data(), input.size());
  if (ZSTD_isError(size)) {
    throw Malformed(fmt::format("it does not decompress to the {} bytes that it claims ({})",
                                output.size(), ZSTD_getErrorName(size)));
  }
  if (size != output.size())
    throw Malformed(fmt::format("it claims {} bytes and holds {}", output.size(), size));
}

void decompress_lz4(std::string_view input, std::span<char> output) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) throw std::bad_alloc();
  std::size_t taken = input.size();
  std::size_t given = output.size();
  const std::size_t rest =
      LZ4F_decompress(context, output.data(), &given, input.data(), &taken, nullptr);
  LZ4F_freeDecompressionContext(context);
  if (rest != 0) {
    throw Malformed(fmt::format("it does not decompress to the {} bytes that it claims ({})",
                                output.size(),
                                LZ4F_isError(rest) ? LZ4F_getErrorName(rest) : "it goes on"));
  }
  if (given != output.size())
    throw Malformed(fmt::format("it claims {} bytes and holds {}", output.size(), given));
}

std::uint32_t crc32_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace hilsense::mcap
