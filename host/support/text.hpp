// Small helpers for names, lists and messages.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cldyno {

template <class Range, class Value, class Member = std::identity>
bool contains(const Range& range, const Value& value, Member member = {}) {
  return std::ranges::find(range, value, member) != std::ranges::end(range);
}

// Returns the element whose `name` member matches, or null.
template <class Range>
auto* find_named(Range& range, std::string_view name) {
  const auto found = std::ranges::find_if(range, [&](auto& item) { return item.name == name; });
  return found == std::ranges::end(range) ? nullptr : &*found;
}

// Returns what `convert` makes of each element. It may be a function or a member.
template <class Range, class Convert>
auto transformed(const Range& range, const Convert& convert) {
  std::vector<std::decay_t<decltype(std::invoke(convert, *std::begin(range)))>> results;
  results.reserve(std::size(range));
  for (const auto& item : range) results.push_back(std::invoke(convert, item));
  return results;
}

template <class Range>
std::vector<std::string> names_of(const Range& range) {
  return transformed(range, [](const auto& item) { return std::string(item.name); });
}

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  return transformed(map, [](const auto& item) { return std::string(item.first); });
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

inline bool is_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}
bool is_identifier(std::string_view text);
// Whether `word` stands in `text` as a whole identifier.
bool mentions(std::string_view text, std::string_view word);
// Returns nothing unless the whole text is a decimal integer.
std::optional<std::int64_t> whole_number(std::string_view text);
std::string lowercase(std::string_view text);
std::string trimmed(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string join(const std::vector<std::int64_t>& numbers, std::string_view separator);
// Splits at the commas outside quotes and brackets of any kind.
std::vector<std::string> split_list(std::string_view text);
// Returns "NAME=VALUE" for each entry.
std::vector<std::string> assignments(const std::map<std::string, std::string>& values);
// Splits at white space.
std::vector<std::string> words_of(std::string_view text);
std::vector<std::string> lines_of(std::string_view text);
std::string base64(std::string_view bytes);

// Quotes the word, if a shell needs that.
std::string shell_word(const std::string& word);
// Returns text such as "16 x 8".
std::string crossed(const std::vector<std::int64_t>& sizes);
// Returns text such as "1 step" or "3 steps".
std::string counted(std::integral auto count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}
// Returns "point" for "points".
std::string singular(std::string_view plural);

// Returns the known name that was probably meant, if one is near enough.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& known);
// Returns the end of a message about an unknown name: the nearest known one, or else all of them.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

// Returns the words as one line for a shell.
std::string shell_line(const std::vector<std::string>& words);

// Throws unless `name` is among the known names of some `noun`. The message starts with `where`.
void check_known(const std::string& name, const std::vector<std::string>& known,
                 std::string_view noun, const std::string& where = "");
// Returns the place of `name` among the names of some `noun`, and throws if it is not there.
std::size_t index_of(const std::string& name, const std::vector<std::string>& names,
                     std::string_view noun);

// An enum that users see or that files store has a function enum_names() beside it, which returns
// the names in the order of the enumerators.
template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
  enum_names(value);
};

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return enum_names(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
std::vector<std::string> all_names() {
  constexpr auto names = enum_names(Enum());
  return {names.begin(), names.end()};
}

template <NamedEnum Enum>
Enum parse_enum(const std::string& name, std::string_view noun) {
  return static_cast<Enum>(index_of(name, all_names<Enum>(), noun));
}

}  // namespace cldyno
