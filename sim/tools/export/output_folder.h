#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace hilsense {

/// The files of one export. Text is gathered and appended in batches, so that a fleet's thousands
/// of files need neither thousands of descriptors nor much memory.
class OutputFolder {
 public:
  OutputFolder(std::filesystem::path folder, bool may_replace);

  /// Names a file or a folder that will be written. Throws InputError if it exists already and
  /// may not be replaced, or lies beyond a link. Nothing is written before every name is claimed.
  void claim(const std::string& name);

  /// Valid as long as the folder is. Whatever is added to it reaches the file.
  std::string& text_of(const std::string& name);
  /// For a file that its caller writes.
  std::filesystem::path path_for(const std::string& name) {
    ++whole_files_;
    return prepared(name);
  }
  void write_whole(const std::string& name, std::string_view content);

  /// Says that about this much text was added, and writes it out once there is enough.
  void added(std::size_t bytes);
  void flush();

  std::size_t files() const { return texts_.size() + whole_files_; }
  /// For each folder of numbered files, the older ones that have not been replaced.
  const std::map<std::filesystem::path, std::set<std::string>>& leftovers() const {
    return leftovers_;
  }

 private:
  struct Text {
    std::string pending;
    bool is_begun = false;
  };

  void check_way_to(const std::string& name) const;
  void note_numbered_files(const std::filesystem::path& folder);
  std::filesystem::path prepared(const std::string& name);

  std::filesystem::path folder_;
  bool may_replace_;
  std::map<std::string, Text> texts_;
  std::map<std::filesystem::path, std::set<std::string>> leftovers_;
  std::size_t pending_bytes_ = 0;
  std::size_t whole_files_ = 0;
};

}  // namespace hilsense
