#pragma once

#include <exception>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <typeindex>

#include "sim/base/errors.h"

namespace hilsense {

/// Keeps what was made of each file, so that it is read once however often it is named.
class FileCache {
 public:
  /// Calls `make` the first time for each type, file and `options`. A refusal is kept as well.
  template <class Made, class Make>
  const Made& get(const std::filesystem::path& path, const std::string& options, Make make) {
    Entry& entry = entries_[{typeid(Made), path.lexically_normal().string(), options}];
    if (entry.refusal) std::rethrow_exception(entry.refusal);
    try {
      if (!entry.made) entry.made = std::make_shared<const Made>(make());
    } catch (const InputError&) {
      entry.refusal = std::current_exception();
      throw;
    }
    return *static_cast<const Made*>(entry.made.get());
  }

 private:
  struct Entry {
    std::shared_ptr<const void> made;
    std::exception_ptr refusal;
  };

  std::map<std::tuple<std::type_index, std::string, std::string>, Entry> entries_;
};

}  // namespace hilsense
