#include "sim/text/files.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include <boost/locale/encoding_utf.hpp>
#include <fmt/core.h>
#include <unistd.h>

#include "sim/errors.h"
#include "sim/text/strings.h"

namespace hilsense {
namespace {

using boost::locale::conv::utf_to_utf;

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units.push_back(static_cast<char16_t>(high << 8 | low));
  }
  return utf_to_utf<char>(units, boost::locale::conv::stop);
}

bool is_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (const auto* next = bytes.begin(); next != bytes.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, bytes.end()))) return false;
  }
  return true;
}

std::string to_utf8(std::string bytes) {
  // Without a byte order mark, UTF-16 shows in the zero half of its first, ASCII, character.
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return from_utf16(bytes, false);
    if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return from_utf16(bytes, true);
  }
  if (is_utf8(bytes)) return bytes;
  std::u32string latin1;
  for (const char byte : bytes) latin1.push_back(static_cast<unsigned char>(byte));
  return utf_to_utf<char>(latin1);
}

void put(const std::filesystem::path& path, std::string_view content, std::ios::openmode mode) {
  std::ofstream file(path, std::ios::binary | mode);
  file << content;
  file.close();
  if (!file) {
    throw std::runtime_error(
        fmt::format("{}: cannot write it: {}", path.string(), std::strerror(errno)));
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_bytes) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot read it: {}", path.string(), cause));
  };
  const std::string too_large = fmt::format("it is over the limit of {} MB", most_bytes / 1000000);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw refuse(std::strerror(errno));
  std::string bytes;
  std::error_code unsized;  // a pipe, say
  if (const auto size = std::filesystem::file_size(path, unsized); !unsized) {
    if (size > most_bytes) throw refuse(too_large);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> chunk{};
  while (file.read(chunk.data(), chunk.size()).gcount() > 0) {
    bytes.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_bytes) throw refuse(too_large);
  }
  if (file.bad()) throw refuse(std::strerror(errno));
  return bytes;
}

std::string decode_text(std::string bytes, const std::string& source) {
  std::string text;
  try {
    text = to_utf8(std::move(bytes));
  } catch (const boost::locale::conv::conversion_error&) {
    throw InputError(source + ": this is not a text file");
  }
  if (text.find('\0') != std::string::npos) throw InputError(source + ": this is not a text file");
  text = replaced(std::move(text), "\uFEFF", "");
  text = replaced(std::move(text), "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  // What word processors and web pages put in place of a space and a minus.
  for (const char* space : {"\u00A0", "\u202F"}) text = replaced(std::move(text), space, " ");
  return replaced(std::move(text), "\u2212", "-");
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  put(path, content, std::ios::trunc);
}

void append_to_file(const std::filesystem::path& path, std::string_view content) {
  put(path, content, std::ios::app);
}

void check_writable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError(path.string() + ": cannot write it: it is a folder");
  }
  const auto target =
      std::filesystem::exists(path, ignored) ? path : std::filesystem::absolute(path).parent_path();
  if (access(target.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: cannot write it: {}", path.string(), std::strerror(errno)));
  }
}

}  // namespace hilsense
