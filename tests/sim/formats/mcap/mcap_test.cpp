#include <numeric>

#include "sim/formats/mcap/cursor.h"
#include "sim/formats/mcap/encoding.h"
#include "tests/support/catch.h"
#include "tests/support/mcap_files.h"

namespace hilsense::test {
namespace {

using namespace mcap;
using Times = std::vector<std::uint64_t>;

const Catalog one_channel{"", {}, {{1, {"Type", "protobuf", ""}}}, {{1, {"topic", "protobuf", 1}}}};

/// Three chunks, each with two messages, at the times 0 to 5.
std::string three_chunks(Compression compression) {
  return mcap_file(one_channel, compression, [](Writer& writer) {
    for (std::uint64_t time = 0; time < 6; ++time) {
      writer.add(0, {1, 0, time, "payload"});
      if (time % 2 == 1) writer.flush();
    }
  });
}

Times times_in(std::string_view file, std::uint64_t from = 0, ReadLimits limits = {}) {
  const Reader reader(source_of(file));
  Cursor cursor(reader, from, limits);
  Times times;
  while (const auto message = cursor.next()) times.push_back(message->log_time);
  return times;
}

Times up_to(std::size_t count) {
  Times times(count);
  std::iota(times.begin(), times.end(), 0);
  return times;
}

/// An unfinished file of one chunk that claims to hold `size` bytes.
std::string with_chunk(std::uint64_t size, std::string_view compression, std::string_view stored) {
  std::string file(magic);
  put_record(file, Opcode::chunk, std::uint64_t{0}, std::uint64_t{0}, size, 0U, compression,
             std::uint64_t{stored.size()}, Bare{stored});
  return file;
}

TEST_CASE("streams that drifted apart are read in order of time, one chunk of each at once") {
  const std::string data(100'000, 'x');
  const std::string file = mcap_file(one_channel, Compression::zstd, [&](Writer& writer) {
    for (const std::size_t stream : {1, 0}) {
      for (std::uint64_t time = stream; time < 200; time += 2)
        writer.add(stream, {1, 0, time, data});
    }
  });
  CHECK(times_in(file, 0, {.open_bytes = 2'500'000}) == up_to(200));
  CHECK(times_in(file, 197) == Times{197, 198, 199});
  CHECK_THROWS_WITH(times_in(file, 0, {.open_bytes = 1'500'000}), contains("overlap in time"));
}

TEST_CASE("a file cut off anywhere gives every chunk that was whole") {
  const std::string file = three_chunks(GENERATE(Compression::zstd, Compression::none));
  const std::vector<ChunkPlace> chunks = Reader(source_of(file)).chunks();
  REQUIRE(chunks.size() == 3);
  for (std::size_t size = magic.size(); size <= file.size(); ++size) {
    const auto whole = std::ranges::count_if(
        chunks, [&](const ChunkPlace& place) { return place.offset + place.length <= size; });
    REQUIRE(times_in(file.substr(0, size)) == up_to(2 * whole));
  }
  const std::string torn = file.substr(0, chunks[2].offset) + std::string(4096, '\0');
  CHECK(times_in(torn) == up_to(4));
  CHECK_FALSE(Reader(source_of(torn)).is_finished());
}

TEST_CASE("a damaged chunk is named by its offset, and a later start passes it") {
  std::string file = three_chunks(Compression::none);
  const ChunkPlace middle = Reader(source_of(file)).chunks()[1];
  file[middle.offset + middle.length - 1] ^= 1;
  CHECK_THROWS_WITH(times_in(file), contains("memory: offset " + std::to_string(middle.offset)) &&
                                        contains("checksum"));
  CHECK(times_in(file, 4) == Times{4, 5});
}

TEST_CASE("a damaged index costs no message") {
  std::string file = three_chunks(Compression::zstd);
  const std::size_t summary = file.rfind("Type");
  for (std::size_t at = summary; at < file.size(); ++at) {
    file[at] ^= 0x40;
    REQUIRE(times_in(file) == up_to(6));
    file[at] ^= 0x40;
  }
}

TEST_CASE("a chunk gets no more memory than it claims, nor than the limit") {
  Compressor compressor(Compression::zstd);
  const std::string bomb(compressor.compress(std::string(8'000'000, '\0')));
  REQUIRE(bomb.size() < 1000);
  CHECK_THROWS_WITH(times_in(with_chunk(1000, "zstd", bomb)), contains("does not decompress"));
  CHECK_THROWS_WITH(times_in(with_chunk(9'000'000, "zstd", bomb)), contains("holds 8000000"));
  CHECK_THROWS_WITH(times_in(with_chunk(8'000'000, "zstd", bomb)), contains("other than records"));
  CHECK_THROWS_WITH(times_in(with_chunk(UINT64_MAX, "zstd", bomb)), contains("limit is 64 MB"));
  CHECK_THROWS_WITH(times_in(with_chunk(1000, "", "short")), contains("lengths disagree"));
  CHECK_THROWS_WITH(times_in(with_chunk(5, "bz2", "short")), contains("not zstd or lz4"));
  CHECK_THROWS_WITH(times_in(with_chunk(5, "lz4", "short")), contains("does not decompress"));
}

TEST_CASE("a record cannot reach beyond its chunk") {
  std::string record;
  put_fields(record, Opcode::message, std::uint64_t{UINT64_MAX - 4}, Bare{"some bytes"});
  CHECK_THROWS_WITH(times_in(with_chunk(record.size(), "", record)), contains("runs past the end"));
}

}  // namespace
}  // namespace hilsense::test
