#include "sim/tools/export/output_folder.h"

#include <utility>

#include "sim/base/errors.h"
#include "sim/base/text/files.h"

namespace hilsense {
namespace {

/// Of a frame or an instance.
bool is_numbered(const std::filesystem::path& file) {
  const std::filesystem::path kind = file.extension();
  return (kind == ".ply" || kind == ".png" || kind == ".tum" || kind == ".csv") &&
         file.stem().string().find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

OutputFolder::OutputFolder(std::filesystem::path folder, bool may_replace)
    : folder_(std::move(folder)), may_replace_(may_replace) {
  std::error_code problem;
  std::filesystem::create_directories(folder_, problem);
  if (problem)
    throw InputError(folder_.string() + ": cannot make this folder: " + problem.message());
}

void OutputFolder::claim(const std::string& name) {
  check_way_to(name);
  std::error_code unknown;
  if (!may_replace_ && std::filesystem::exists(folder_ / name, unknown)) {
    throw InputError((folder_ / name).string() + " exists already; --force replaces it");
  }
  const std::filesystem::path path = folder_ / name;
  if (may_replace_) note_numbered_files(is_numbered(path) ? path.parent_path() : path);
}

void OutputFolder::note_numbered_files(const std::filesystem::path& folder) {
  std::error_code unknown;
  if (leftovers_.contains(folder) || !std::filesystem::is_directory(folder, unknown)) return;
  std::set<std::string>& names = leftovers_[folder];
  for (const auto& entry : std::filesystem::directory_iterator(folder, unknown)) {
    if (is_numbered(entry.path())) names.insert(entry.path().filename());
  }
}

std::string& OutputFolder::text_of(const std::string& name) {
  if (texts_.contains(name))
    throw InputError((folder_ / name).string() + " would hold two topics; rename either");
  claim(name);
  return texts_[name].pending;
}

void OutputFolder::write_whole(const std::string& name, std::string_view content) {
  write_file(path_for(name), content);
}

void OutputFolder::added(std::size_t bytes) {
  constexpr std::size_t batch_bytes = 16'000'000;
  pending_bytes_ += bytes;
  if (pending_bytes_ > batch_bytes) flush();
}

void OutputFolder::flush() {
  for (auto& [name, text] : texts_) {
    if (text.is_begun && text.pending.empty()) continue;
    (std::exchange(text.is_begun, true) ? append_to_file : write_file)(prepared(name),
                                                                       text.pending);
    text.pending.clear();
  }
  pending_bytes_ = 0;
}

// A sensor's name holds no '.' and does not begin with '/', so only a link could lead out.
void OutputFolder::check_way_to(const std::string& name) const {
  std::error_code unknown;
  std::filesystem::path path = folder_;
  for (const std::filesystem::path& step : std::filesystem::path(name)) {
    if (!std::filesystem::is_directory(path, unknown))
      throw InputError(path.string() + " is a file, and a folder of that name is needed");
    path /= step;
    const std::filesystem::file_status status = std::filesystem::symlink_status(path, unknown);
    if (!std::filesystem::exists(status)) return;
    if (std::filesystem::is_symlink(status))
      throw InputError(path.string() + " is a link, which could lead out of the folder; remove it");
  }
}

std::filesystem::path OutputFolder::prepared(const std::string& name) {
  check_way_to(name);
  std::filesystem::path path = folder_ / name;
  std::filesystem::create_directories(path.parent_path());
  if (const auto older = leftovers_.find(path.parent_path()); older != leftovers_.end())
    older->second.erase(path.filename());
  return path;
}

}  // namespace hilsense
