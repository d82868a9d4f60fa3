#include "sim/formats/junit/junit.h"

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense {

std::string junit_xml(const std::string& command, const std::vector<JunitCase>& cases,
                      const std::string& output) {
  std::string body;
  int failed = 0;
  for (const JunitCase& one : cases) {
    body += fmt::format(R"(    <testcase classname="hilsense.{}" name="{}">)", command,
                        escape_markup(one.name));
    if (!one.failures.empty()) {
      ++failed;
      body += fmt::format(R"(<failure message="{}"/>)", escape_markup(joined(one.failures, "; ")));
    }
    if (!one.output.empty()) body += "<system-out>" + escape_markup(one.output) + "</system-out>";
    body += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}">
  <testsuite name="hilsense {4}" tests="{0}" failures="{1}" errors="0">
{2}    <system-out>{3}</system-out>
  </testsuite>
</testsuites>
)",
                     cases.size(), failed, body, escape_markup(output), command);
}

}  // namespace hilsense
