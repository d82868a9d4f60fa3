#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hilsense {

inline constexpr std::size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
std::string replaced(std::string text, std::string_view from, std::string_view to);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Split at runs of any of the `separators`.
std::vector<std::string_view> words_of(std::string_view text,
                                       std::string_view separators = " \t\n");
std::string joined(std::span<const std::string> parts, std::string_view separator);

/// In the pattern, `*` stands for anything.
bool matches(const std::string& text, const std::string& pattern);

/// Someone else's text without the control characters that could steer a terminal.
std::string printable(std::string_view text);

/// The same, shortened and in quotes, for a message.
std::string in_quotes(std::string_view text);

/// The name that `given` is most likely a misspelling of.
std::optional<std::string> nearest(std::string_view given, std::span<const std::string> names);

/// "; did you mean 'x'?" for the nearest of `names`, and the whole list if none is near.
std::string suggestion(std::string_view given, std::span<const std::string> names);

/// The whole of `text` as a finite number, whatever the locale.
std::optional<double> to_number(std::string_view text);

}  // namespace hilsense
