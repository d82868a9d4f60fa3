#pragma once

#include <string>
#include <vector>

namespace hilsense {

struct JunitCase {
  std::string name;
  std::vector<std::string> failures;
  std::string output{};
};

/// The suite "hilsense COMMAND". All the text is plain.
std::string junit_xml(const std::string& command, const std::vector<JunitCase>& cases,
                      const std::string& output);

}  // namespace hilsense
