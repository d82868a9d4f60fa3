#include "sim/formats/mcap/output_file.h"

#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"

namespace hilsense::mcap {

namespace fs = std::filesystem;

void OutputFile::check(const fs::path& path, bool may_replace) {
  check_writable(path);
  std::error_code ignored;
  if (!may_replace && fs::exists(fs::symlink_status(path, ignored)))
    throw InputError(path.string() + " exists already; --force replaces it");
}

OutputFile::OutputFile(fs::path path, bool may_replace) : path_(std::move(path)) {
  constexpr mode_t for_everyone = 0666;
  check(path_, may_replace);
  // A new file in its place, so that whoever is reading the old one can finish.
  std::error_code ignored;
  if (may_replace && fs::is_regular_file(fs::symlink_status(path_, ignored)))
    fs::remove(path_, ignored);
  descriptor_ =
      open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (may_replace ? O_TRUNC : O_EXCL),
           for_everyone);
  if (descriptor_ < 0)
    throw InputError(fmt::format("{}: cannot write it: {}", path_.string(), std::strerror(errno)));
}

OutputFile::~OutputFile() { close(descriptor_); }

void OutputFile::append(std::initializer_list<std::string_view> parts) {
  std::uint64_t added = 0;
  for (std::string_view part : parts) {
    added += part.size();
    while (!part.empty()) {
      const ssize_t written = write(descriptor_, part.data(), part.size());
      if (written < 0 && errno != EINTR) fail();
      if (written > 0) part.remove_prefix(static_cast<std::size_t>(written));
    }
  }
  // Left alone, Linux gathers gigabytes and then stalls the writer while it catches up.
  sync_file_range(descriptor_, static_cast<off_t>(size_), static_cast<off_t>(added),
                  SYNC_FILE_RANGE_WRITE);
  size_ += added;
}

void OutputFile::overwrite(std::uint64_t offset, std::string_view bytes) {
  if (pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes))
    fail();
}

void OutputFile::sync() {
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) fail();  // a pipe has nothing to sync
}

void OutputFile::fail() {
  const int cause = errno;
  if (ftruncate(descriptor_, static_cast<off_t>(size_)) == 0) lseek(descriptor_, 0, SEEK_END);
  throw std::system_error(cause, std::generic_category(), path_.string() + ": cannot write it");
}

}  // namespace hilsense::mcap
