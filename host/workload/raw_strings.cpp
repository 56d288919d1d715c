#include "workload/raw_strings.hpp"

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the length of the comment, the literal or the word that the text starts with, or else 1.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  std::size_t length = 1;
  if (text.front() == '"' || text.front() == '\'') {
    while (length < text.size() && text[length] != text.front() && text[length] != '\n')
      length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  while (is_word(text.front()) && length < text.size() && is_word(text[length])) ++length;
  return length;
}

}  // namespace

std::string without_raw_string_wrapper(const std::string& text) {
  constexpr std::size_t longest_opener = 19;
  std::string unwrapped;
  bool wrapped = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t open = rest.substr(0, longest_opener).find_first_of("( \n");
    if (rest.starts_with("R\"") && open != std::string::npos && rest[open] == '(') {
      const std::string closer = fmt::format("){}\"", rest.substr(2, open - 2));
      const std::size_t close = rest.find(closer, open);
      if (close == std::string::npos)
        fail(Exit::usage, "its C++ raw string never ends; close it with {}", closer);
      unwrapped += rest.substr(open + 1, close - open - 1);
      rest.remove_prefix(close + closer.size());
      wrapped = true;
      continue;
    }
    const std::string_view token = rest.substr(0, token_length(rest));
    const bool is_comment = token.size() > 1 && token.front() == '/';
    unwrapped += is_comment
                     ? std::string(token)
                     : std::string(static_cast<std::size_t>(std::ranges::count(token, '\n')), '\n');
    rest.remove_prefix(token.size());
  }
  return wrapped ? unwrapped : text;
}

std::string read_kernel_source(const std::filesystem::path& path) {
  const std::string text = read_source(path);
  return located(path.string(), [&] { return without_raw_string_wrapper(text); });
}

}  // namespace cldyno
