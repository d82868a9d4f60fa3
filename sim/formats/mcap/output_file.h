#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace hilsense::mcap {

/// A file that grows, with no buffer of its own: what was appended survives a kill.
class OutputFile {
 public:
  /// Throws InputError now if the file could not be made later. Changes nothing.
  static void check(const std::filesystem::path& path, bool may_replace);

  /// Throws InputError if it cannot be made, or exists and may not be replaced.
  OutputFile(std::filesystem::path path, bool may_replace);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Appends all of the parts, or throws and leaves the file as it was.
  void append(std::initializer_list<std::string_view> parts);
  /// Changes bytes that it already has.
  void overwrite(std::uint64_t offset, std::string_view bytes);
  /// Waits for the disk, which may only now own up to a failure.
  void sync();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

 private:
  [[noreturn]] void fail();

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace hilsense::mcap
