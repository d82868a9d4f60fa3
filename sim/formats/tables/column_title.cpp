#include "sim/formats/tables/column_title.h"

#include <algorithm>
#include <cctype>

#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

/// Where the bracket opens that closes at `close`.
std::size_t opening_bracket(std::string_view text, std::size_t close) {
  int depth = 0;
  for (std::size_t i = close + 1; i-- > 0;) {
    if (text[i] == ']' || text[i] == ')') ++depth;
    if ((text[i] == '[' || text[i] == '(') && --depth == 0) return i;
  }
  return npos;
}

enum class Glyph { other, digit, lower, upper };

Glyph glyph_at(std::string_view text, std::size_t i) {
  const auto c = static_cast<unsigned char>(i < text.size() ? text[i] : ' ');
  if (c >= 0x80 || std::islower(c) != 0) return Glyph::lower;
  return std::isupper(c) != 0 ? Glyph::upper : std::isdigit(c) != 0 ? Glyph::digit : Glyph::other;
}

}  // namespace

ColumnTitle::ColumnTitle(std::string_view cell) {
  const std::size_t close = cell.find_last_of("])");
  if (const std::size_t open = close == npos ? npos : opening_bracket(cell, close); open != npos) {
    const std::string_view inside = trimmed(cell.substr(open + 1, close - open - 1));
    if (inside.empty() || inside.find_first_not_of("0123456789") != npos) {
      unit = inside;
      cell = cell.substr(0, open);
    }
  }
  label = trimmed(cell);
  name = lower_case(cell);
  std::erase_if(name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
}

std::vector<std::string> title_words(std::string_view text) {
  std::vector<std::string> words;
  Glyph before = Glyph::other;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const Glyph glyph = glyph_at(text, i);
    const bool goes_on = glyph == Glyph::upper
                             ? before == glyph && glyph_at(text, i + 1) != Glyph::lower
                             : before == glyph || (glyph == Glyph::lower && before == Glyph::upper);
    before = glyph;
    if (glyph == Glyph::other) continue;
    if (!goes_on) words.emplace_back();
    words.back() += lower_case(text.substr(i, 1));
  }
  return words;
}

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != npos) return false;
  for (std::size_t at = 0; (at = list.find(word, at)) != npos; ++at) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool has_word_among(const std::vector<std::string>& words, std::string_view list) {
  return std::ranges::any_of(words, [&](const std::string& word) { return is_among(word, list); });
}

}  // namespace hilsense
