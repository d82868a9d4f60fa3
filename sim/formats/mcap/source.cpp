#include "sim/formats/mcap/source.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/base/errors.h"

namespace hilsense::mcap {
namespace {

/// Read and not mapped: a file that shrinks is then an error, where a mapping would crash.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path)
      : name_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0) fail(std::strerror(errno));
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  std::uint64_t size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) fail(std::strerror(errno));
    if (S_ISDIR(status.st_mode)) fail("it is a folder; name the MCAP file in it");
    if (!S_ISREG(status.st_mode)) fail("it is not an ordinary file");
    return static_cast<std::uint64_t>(status.st_size);
  }

  void read(std::uint64_t offset, std::span<char> into) const {
    while (!into.empty()) {
      const ssize_t count =
          pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
      if (count <= 0) fail(count == 0 ? "it has shrunk" : std::strerror(errno));
      offset += static_cast<std::uint64_t>(count);
      into = into.subspan(static_cast<std::size_t>(count));
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: cannot read it: {}", name_, cause));
  }

  std::string name_;
  int descriptor_;
};

}  // namespace

Source Source::of_file(const std::filesystem::path& path) {
  const auto file = std::make_shared<InputFile>(path);
  return {path, file->size(), std::bind_front(&InputFile::read, file)};
}

Source Source::of_bytes(std::span<const std::byte> bytes, std::string name) {
  return {std::move(name), bytes.size(), [bytes](std::uint64_t offset, std::span<char> into) {
            std::ranges::copy(bytes.subspan(offset, into.size()),
                              std::as_writable_bytes(into).begin());
          }};
}

}  // namespace hilsense::mcap
