#include "sim/formats/fmu/zip_archive.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/core.h>
#include <sys/stat.h>
#include <zip.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

constexpr std::uint64_t most_zip_entries = 100'000;
constexpr std::uint64_t most_unpacked_bytes = 2'000'000'000;

zip_t* open_zip(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot read it: {}", path.string(), cause));
  };
  std::error_code problem;
  if (!std::filesystem::is_regular_file(path, problem))
    throw refuse(problem ? problem.message() : "it is not a file");
  int code = 0;
  if (zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code)) return archive;
  if (code == ZIP_ER_NOZIP) throw refuse("it is not a zip archive, or it is cut short");
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw refuse(cause);
}

/// Zero if the archive does not say.
mode_t unix_mode(zip_t* archive, std::uint64_t index) {
  zip_uint8_t system = 0;
  zip_uint32_t attributes = 0;
  zip_file_get_external_attributes(archive, index, 0, &system, &attributes);
  return system == ZIP_OPSYS_UNIX ? attributes >> 16 : 0;
}

}  // namespace

ZipArchive::ZipArchive(const std::filesystem::path& path)
    : path_(path), zip_(open_zip(path), zip_discard) {
  const auto refuse = [&](const std::string& cause) { return InputError(path_ + ": " + cause); };
  const auto count = static_cast<std::uint64_t>(zip_get_num_entries(zip_.get(), 0));
  if (count > most_zip_entries)
    throw refuse(fmt::format("it has {} entries, and the limit is {}", count, most_zip_entries));
  std::uint64_t room = most_unpacked_bytes;
  for (std::uint64_t index = 0; index < count; ++index) {
    zip_stat_t entry;
    if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) throw refuse(zip_strerror(zip_.get()));
    const std::string written = replaced(entry.name, "\\", "/");  // as some Windows tools write it
    const mode_t mode = unix_mode(zip_.get(), index);
    if (written.starts_with('/') || std::ranges::count(split(written, '/'), "..") > 0)
      throw refuse(in_quotes(entry.name) + " would be unpacked outside its folder");
    if (S_ISLNK(mode))
      throw refuse(in_quotes(entry.name) + " is a symbolic link; pack the file itself");
    if (entry.size > room)
      throw refuse("unpacked, it is over the limit of " + format_bytes(most_unpacked_bytes));
    room -= entry.size;
    const std::filesystem::path name = std::filesystem::path(written).lexically_normal();
    if (!name.has_filename() || name == ".") continue;
    if (!files_.emplace(name, Entry{index, entry.size, (mode & S_IXUSR) != 0}).second)
      throw refuse("it holds " + in_quotes(name.string()) + " twice");
  }
}

std::vector<std::string> ZipArchive::names() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& file : files_) names.push_back(file.first);
  return names;
}

void ZipArchive::copy(const std::string& name, std::ostream& out) const {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot unpack {}: {}", path_, in_quotes(name), cause));
  };
  const Entry& entry = files_.at(name);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
  if (!file) throw refuse(zip_strerror(zip_.get()));
  std::array<char, 1 << 16> chunk{};
  std::uint64_t copied = 0;
  while (const zip_int64_t bytes = zip_fread(file.get(), chunk.data(), chunk.size())) {
    if (bytes < 0) throw refuse(zip_file_strerror(file.get()));
    copied += static_cast<std::uint64_t>(bytes);
    if (copied > entry.bytes) throw refuse("it is larger than the archive says");
    out.write(chunk.data(), bytes);
  }
  if (!out.flush()) throw refuse(std::strerror(errno));
}

std::string ZipArchive::read(const std::string& name, std::uint64_t most_bytes) const {
  if (!files_.contains(name)) {
    const std::optional<std::string> other = nearest(name, names());
    const auto nested = std::ranges::find_if(
        files_, [&](const auto& file) { return file.first.ends_with("/" + name); });
    throw InputError(fmt::format("{}: it holds no {}{}", path_, name,
                                 nested != files_.end()
                                     ? " at its top, but " + in_quotes(nested->first) +
                                           "; pack what is in the folder, not the folder"
                                 : other ? "; the nearest is " + in_quotes(*other)
                                         : ""));
  }
  if (files_.at(name).bytes > most_bytes) {
    throw InputError(
        fmt::format("{}: its {} is over the limit of {}", path_, name, format_bytes(most_bytes)));
  }
  std::ostringstream content;
  copy(name, content);
  return std::move(content).str();
}

void ZipArchive::unpack(const std::filesystem::path& folder) const {
  namespace fs = std::filesystem;
  for (const auto& [name, entry] : files_) {
    const fs::path path = folder / name;
    fs::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    copy(name, file);
    if (entry.is_executable) fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  }
}

}  // namespace hilsense
