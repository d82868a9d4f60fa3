#pragma once

#include <map>

#include "sim/tools/import/gazebo/element.h"

namespace hilsense::gazebo {

/// Finds the files that descriptions name, where Gazebo and ROS would. It downloads nothing.
class Resources {
 public:
  static constexpr std::size_t most_file_bytes = 16'000'000;

  struct Found {
    std::optional<std::filesystem::path> path;
    std::string sought;  // "it was sought as A, B or C"
  };

  /// `files` are those that the user named.
  Resources(const std::vector<std::filesystem::path>& folders,
            const std::vector<std::filesystem::path>& files);

  const Found& find(const std::string& uri, const std::filesystem::path& from_folder);

  /// These give the root element. They throw InputError for bad XML, and for xacro.
  Element open(const std::filesystem::path& path, const std::string& text);
  /// A file, or the folder of a model.
  Element open_model(const std::filesystem::path& path);

 private:
  using Paths = std::vector<std::filesystem::path>;

  Paths candidates(const std::string& uri, const std::filesystem::path& from_folder);
  Paths roots_of(const std::string& name, const std::filesystem::path& from_folder);
  Element open_file(const std::filesystem::path& path);

  Paths given_;
  Paths of_files_;
  Paths of_environment_;
  std::map<std::pair<std::string, std::filesystem::path>, Found> found_;
  std::map<std::filesystem::path, Document> documents_;
  std::map<std::filesystem::path, Element> models_;
};

/// The name of the model that a URI leads to, in lower case and with '_' for a space.
std::string model_name_in(const std::string& uri);

}  // namespace hilsense::gazebo
