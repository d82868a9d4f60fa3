#include "sim/tools/judge/reports.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/html/page.h"
#include "sim/formats/html/plot.h"
#include "sim/formats/junit/junit.h"

namespace hilsense::judging {
namespace {

const char* word_for(bool passed) { return passed ? "passed" : "failed"; }

Plot plot_of(const Outcome& outcome, std::int64_t end_ns) {
  const Expectation& expectation = *outcome.expectation;
  Series lowest{"lowest"};
  Series highest{"highest", Series::Style::line, Series::green};
  bool differs = false;
  for (const auto& entry : outcome.trace.bins) {
    const Trace::Bin& bin = entry.second;
    lowest.points.push_back({seconds(bin.time_ns), bin.lowest});
    highest.points.push_back({seconds(bin.time_ns), bin.highest});
    differs |= bin.lowest != bin.highest;
  }
  if (!differs) lowest.name = "value";
  const auto label = [](double value) { return fmt::format("{:.7g}", value); };
  Plot plot{expectation.text,
            {"time in s", false, label},
            {expectation.value.unit, false, label},
            {lowest}};
  if (differs) plot.series.push_back(highest);
  if (!outcome.zero_ns) return plot;

  const std::int64_t from_ns =
      *outcome.zero_ns + expectation.from_ns + expectation.within_ns.value_or(0);
  const std::int64_t until_ns =
      *outcome.zero_ns + std::min(expectation.until_ns, end_ns - *outcome.zero_ns);
  std::string name = "limit";
  for (const double limit : {expectation.lowest, expectation.highest}) {
    if (!std::isfinite(limit) || from_ns > until_ns) continue;
    plot.series.push_back({std::exchange(name, ""),
                           Series::Style::dashes,
                           Series::grey,
                           {{seconds(from_ns), limit}, {seconds(until_ns), limit}}});
  }
  if (!expectation.fault.empty() && !lowest.points.empty()) {
    const double at_s = seconds(*outcome.zero_ns);
    plot.series.push_back({"fault",
                           Series::Style::dashes,
                           Series::orange,
                           {{at_s, std::ranges::min(lowest.points, {}, &Series::Point::y).y},
                            {at_s, std::ranges::max(highest.points, {}, &Series::Point::y).y}}});
  }
  if (const auto& culprit = outcome.finding.culprit; culprit && std::isfinite(culprit->value))
    plot.series.push_back({"outside",
                           Series::Style::dots,
                           Series::red,
                           {{seconds(outcome.finding.time_ns), culprit->value}}});
  return plot;
}

}  // namespace

std::string text_report(const Verdict& verdict) {
  std::string text;
  std::size_t held = 0;
  for (const Outcome& outcome : verdict.outcomes) {
    text += fmt::format("{}  {}: {}\n", outcome.finding.passed ? "pass" : "FAIL",
                        outcome.expectation->name, outcome.finding.text);
    if (outcome.finding.passed) ++held;
  }
  for (const std::string& failure : verdict.run_failures)
    text += "FAIL  " + printable(failure) + "\n";
  for (const std::string& note : verdict.notes) text += "note  " + printable(note) + "\n";
  return text + fmt::format("{}: {} of {} expectation(s) held in {}\n",
                            verdict.passed() ? "PASSED" : "FAILED", held, verdict.outcomes.size(),
                            format_duration(verdict.end_ns));
}

std::string json_report(const Verdict& verdict) {
  nlohmann::ordered_json report{{"passed", verdict.passed()},
                                {"time_ns", verdict.end_ns},
                                {"failures", verdict.run_failures},
                                {"notes", verdict.notes},
                                {"expectations", nlohmann::ordered_json::array()}};
  for (const Outcome& outcome : verdict.outcomes) {
    report["expectations"].push_back({{"name", outcome.expectation->name},
                                      {"value", outcome.expectation->text},
                                      {"passed", outcome.finding.passed},
                                      {"finding", outcome.finding.text}});
  }
  return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

std::string junit_report(const Verdict& verdict) {
  std::vector<JunitCase> cases;
  for (const Outcome& outcome : verdict.outcomes) {
    JunitCase& one =
        cases.emplace_back(JunitCase{outcome.expectation->name, {}, outcome.finding.text});
    if (!outcome.finding.passed) one.failures.push_back(outcome.finding.text);
  }
  cases.push_back({"hilsense/run", verdict.run_failures, joined(verdict.notes, "\n")});
  return junit_xml("test", cases, text_report(verdict));
}

std::string html_report(const Verdict& verdict) {
  const char* word = word_for(verdict.passed());
  std::string body =
      fmt::format("<h1>{0} <span class=\"{1}\">{1}</span></h1>\n<p>It ran for {2}.</p>\n",
                  escape_markup(verdict.title), word, format_duration(verdict.end_ns));
  for (const std::string& failure : verdict.run_failures)
    body += fmt::format("<p class=\"failed\">{}</p>\n", escape_markup(failure));
  for (const std::string& note : verdict.notes)
    body += fmt::format("<p>{}</p>\n", escape_markup(note));
  for (const Outcome& outcome : verdict.outcomes) {
    body +=
        fmt::format("<h2>{0} <span class=\"{1}\">{1}</span></h2>\n<p>{2}</p>\n{3}",
                    escape_markup(outcome.expectation->name), word_for(outcome.finding.passed),
                    escape_markup(outcome.finding.text), to_svg(plot_of(outcome, verdict.end_ns)));
  }
  return html_page(fmt::format("hilsense test: {}", word), body);
}

}  // namespace hilsense::judging
