#include "support/text.hpp"
#include "support/error.hpp"

#include <cctype>
#include <charconv>
#include <iterator>
#include <numeric>
#include <sstream>

namespace cldyno {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + static_cast<std::size_t>(letter != b[j - 1]);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Returns the position of the quote that closes the one at `open`, or `open` if none does.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  for (std::size_t at = open + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[open]) return at;
  }
  return open;
}

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_word);
}

bool mentions(std::string_view text, std::string_view word) {
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word(text[at - 1])) && (end == text.size() || !is_word(text[end])))
      return true;
  }
  return false;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string join(const std::vector<std::int64_t>& numbers, std::string_view separator) {
  return join(transformed(numbers, [](auto number) { return std::to_string(number); }), separator);
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    depth += static_cast<int>(c == '(' || c == '{' || c == '[') -
             static_cast<int>(c == ')' || c == '}' || c == ']');
    if (c == ',' && depth == 0) {
      parts.emplace_back();
      continue;
    }
    const std::size_t last = c == '"' || c == '\'' ? closing_quote(text, at) : at;
    parts.back() += text.substr(at, last - at + 1);
    at = last;
  }
  for (std::string& part : parts) part = trimmed(part);
  return parts;
}

std::vector<std::string> assignments(const std::map<std::string, std::string>& values) {
  return transformed(values, [](const auto& item) { return item.first + "=" + item.second; });
}

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::size_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < count ? static_cast<unsigned char>(bytes[at + i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string singular(std::string_view plural) {
  if (plural.ends_with('s')) plural.remove_suffix(1);
  return std::string(plural);
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string shell_word(const std::string& word) {
  const auto plain = [](char c) {
    return is_word(c) || contains(std::string_view("-+=.,:/@%"), c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string{c};
  return quoted + "'";
}

std::string crossed(const std::vector<std::int64_t>& sizes) { return join(sizes, " x "); }

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& known) {
  if (known.empty()) return std::nullopt;
  const std::string typed = lowercase(name);
  const auto distance = [&](const std::string& candidate) {
    const std::string other = lowercase(candidate);
    const bool is_part = typed.size() >= 3 && other.find(typed) != std::string::npos;
    return std::min(edit_distance(typed, other), is_part ? 2 : std::string::npos);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) > (typed.size() + 3) / 3) return std::nullopt;
  return nearest;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  if (const auto nearest = nearest_name(name, known)) return "; did you mean '" + *nearest + "'?";
  return known.empty() ? "" : "; choose from " + join(known);
}

std::string shell_line(const std::vector<std::string>& words) {
  return join(transformed(words, shell_word), " ");
}

void check_known(const std::string& name, const std::vector<std::string>& known,
                 std::string_view noun, const std::string& where) {
  if (contains(known, name)) return;
  const std::string problem =
      fmt::format("there is no {} '{}'{}", noun, name, suggestion(name, known));
  if (where.empty()) throw Error(Exit::usage, problem);
  fail_at(where, "{}", problem);
}

std::size_t index_of(const std::string& name, const std::vector<std::string>& names,
                     std::string_view noun) {
  check_known(name, names, noun);
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

}  // namespace cldyno
