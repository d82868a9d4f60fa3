#include "sim/base/text/strings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <tuple>

#include <boost/locale/utf.hpp>
#include <fnmatch.h>

namespace hilsense {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replace, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Those that share most of their beginning and end with `wanted`: a cheap first sieve.
std::vector<const std::string*> shortlist(std::string_view wanted,
                                          std::span<const std::string> names) {
  constexpr std::size_t most_kept = 100;
  std::vector<std::pair<std::ptrdiff_t, const std::string*>> ranked;
  for (const std::string& name : names) {
    const auto head = std::ranges::mismatch(wanted, name);
    const auto tail = std::mismatch(wanted.rbegin(), std::reverse_iterator(head.in1), name.rbegin(),
                                    std::reverse_iterator(head.in2));
    ranked.emplace_back(std::max(tail.first.base() - head.in1, tail.second.base() - head.in2),
                        &name);
  }
  if (ranked.size() > most_kept) {
    std::ranges::partial_sort(ranked, ranked.begin() + most_kept);
    ranked.resize(most_kept);
  }
  std::vector<const std::string*> kept(ranked.size());
  std::ranges::transform(ranked, kept.begin(), [](const auto& entry) { return entry.second; });
  return kept;
}

/// Not a control character, an override of the writing direction, or one that XML forbids.
bool is_printable(char32_t c) {
  const auto within = [c](char32_t first, char32_t last) { return c >= first && c <= last; };
  return boost::locale::utf::is_valid_codepoint(c) && !within(0, 0x1f) && !within(0x7f, 0x9f) &&
         !within(0x2028, 0x202e) && !within(0x2066, 0x2069) && !within(0xfffe, 0xffff);
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  std::size_t found = text.find(from);
  if (found == std::string::npos) return text;
  std::string result;
  std::size_t copied = 0;
  for (; found != std::string::npos; found = text.find(from, copied)) {
    result.append(text, copied, found - copied).append(to);
    copied = found + from.size();
  }
  return result.append(text, copied);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0;
       (start = text.find_first_not_of(separators, start)) != std::string_view::npos;
       start += words.back().size()) {
    words.push_back(text.substr(start, text.find_first_of(separators, start) - start));
  }
  return words;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

bool matches(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const auto* next = text.begin(); next != text.end();) {
    const auto* start = next;
    const char32_t c = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    if (!boost::locale::utf::is_valid_codepoint(c)) next = start + 1;
    shown += is_printable(c) ? std::string_view(start, next) : "?";
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 120;
  if (text.size() <= longest) return "'" + printable(text) + "'";
  std::size_t cut = longest;
  while (cut > 0 && (text[cut] & 0xc0) == 0x80) --cut;  // not within a character
  return "'" + printable(text.substr(0, cut)) + "...'";
}

std::optional<std::string> nearest(std::string_view given, std::span<const std::string> names) {
  constexpr std::size_t longest_list = 24;  // beyond it, a poor guess helps more than the list
  if (names.empty()) return std::nullopt;
  constexpr std::size_t longest_compared = 200;
  given = given.substr(0, longest_compared);
  const std::string wanted = lower_case(given);
  const auto distance = [&](const std::string* name) {
    return edit_distance(wanted, lower_case(std::string_view(*name).substr(0, longest_compared)));
  };
  const std::string* best = names.data();
  std::size_t least = SIZE_MAX;
  for (const std::string* name : shortlist(given, names)) {
    if (const std::size_t apart = distance(name); apart < least)
      std::tie(least, best) = std::pair(apart, name);
  }
  const bool is_near = least <= std::max<std::size_t>(2, wanted.size() / 3);
  return is_near || names.size() > longest_list ? std::optional(*best) : std::nullopt;
}

std::string suggestion(std::string_view given, std::span<const std::string> names) {
  if (const auto name = nearest(given, names)) return "; did you mean " + in_quotes(*name) + "?";
  return names.empty() ? "" : "; expected one of: " + printable(joined(names, ", "));
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace hilsense
