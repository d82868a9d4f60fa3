#include "sim/base/text/encoding.h"

#include <algorithm>
#include <cerrno>
#include <optional>
#include <string_view>

#include <boost/locale/utf.hpp>
#include <fmt/core.h>
#include <iconv.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"

namespace hilsense {
namespace {

/// Nothing if the bytes are not in that encoding.
std::optional<std::string> converted(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  const bool is_valid = in_left == 0 || errno == EINVAL;  // which is a file that was cut short
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return is_valid ? std::optional(std::move(text)) : std::nullopt;
}

void warn_of_guess(std::string_view text, std::size_t at, const std::string& source) {
  const std::size_t start = text.find_last_of("\r\n", at) + 1;
  raise_warning(fmt::format(
      "{}:{}: this file is not Unicode, so it is read as Windows-1252, which gives {}; if that is "
      "not what you wrote, save it as UTF-8",
      source, 1 + std::ranges::count(text.substr(0, at), '\n'),
      in_quotes(trimmed(text.substr(start, text.find_first_of("\r\n", at) - start)))));
}

/// Byte by byte, because a file that two editors have touched holds both encodings.
std::string from_utf8_or_windows(std::string bytes, const std::string& source) {
  namespace utf = boost::locale::utf;
  std::string text;
  std::optional<std::size_t> first_guess;
  auto copied = bytes.begin();
  for (auto next = bytes.begin(); next != bytes.end();) {
    const auto start = next;
    if (utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) continue;
    text.append(copied, start);
    first_guess = first_guess.value_or(text.size());
    text += converted({*start}, "WINDOWS-1252").value_or("?");
    copied = next = start + 1;
  }
  if (!first_guess) return bytes;
  text.append(copied, bytes.end());
  warn_of_guess(text, *first_guess, source);
  return text;
}

/// Without a byte order mark, UTF-16 shows in the zero half of its first, ASCII, character.
const char* utf16_kind(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return "UTF-16LE";
  return bytes.starts_with("\xfe\xff") || bytes[0] == 0 ? "UTF-16BE" : nullptr;
}

/// An en dash before a digit is a minus, or marks a range as in 10–19.
std::string without_dashes_in_figures(std::string text) {
  constexpr std::string_view dash = "\u2013";
  if (text.find(dash) == std::string::npos) return text;
  for (const char digit : std::string_view("0123456789"))
    text = replaced(std::move(text), std::string(dash) + digit, std::string("-") + digit);
  return text;
}

}  // namespace

std::string to_utf8(std::string bytes, const std::string& source) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw InputError(source + ": this is a workbook or an archive; save it as CSV or plain text");
  const char* const utf16 = utf16_kind(bytes);
  std::optional<std::string> text = std::move(bytes);
  if (utf16 != nullptr) text = converted(std::move(*text), utf16);
  if (!text) throw InputError(source + ": this is not a text file");
  if (const std::size_t at = text->find('\0'); at != std::string::npos) {
    const auto line = 1 + std::ranges::count(std::string_view(*text).substr(0, at), '\n');
    throw InputError(fmt::format("{}: this is not a text file, since it has a NUL byte in line {}",
                                 source, line));
  }
  return from_utf8_or_windows(std::move(*text), source);
}

std::string without_typography(std::string text) {
  for (const char* invisible : {"\uFEFF", "\u200B", "\u2060"})
    text = replaced(std::move(text), invisible, "");
  for (const char* space : {"\u00A0", "\u2009", "\u202F", "\u3000"})
    text = replaced(std::move(text), space, " ");
  return without_dashes_in_figures(replaced(std::move(text), "\u2212", "-"));
}

}  // namespace hilsense
