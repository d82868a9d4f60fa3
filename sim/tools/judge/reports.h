#pragma once

#include "sim/tools/judge/judge.h"

namespace hilsense::judging {

std::string text_report(const Verdict& verdict);
std::string json_report(const Verdict& verdict);
/// A case for each expectation, and one for the run as a whole.
std::string junit_report(const Verdict& verdict);
std::string html_report(const Verdict& verdict);

}  // namespace hilsense::judging
