#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

struct zip;

namespace hilsense {

/// A zip archive from someone else. All that reads it throws InputError.
class ZipArchive {
 public:
  /// Refuses one that could reach outside the folder that it is unpacked in, or fill the disk.
  explicit ZipArchive(const std::filesystem::path& path);

  /// Of its files, in order, with '/' between folders.
  std::vector<std::string> names() const;
  std::string read(const std::string& name, std::uint64_t most_bytes) const;
  void unpack(const std::filesystem::path& folder) const;

 private:
  struct Entry {
    std::uint64_t index;
    std::uint64_t bytes;
    bool is_executable;
  };

  void copy(const std::string& name, std::ostream& out) const;

  std::string path_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::map<std::string, Entry> files_;
};

}  // namespace hilsense
