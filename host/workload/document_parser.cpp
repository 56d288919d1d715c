// The only file that sees toml++, which is slow to compile.
#define TOML_ENABLE_FORMATTERS 0
// Bad input breaks some of its assertions, just before it reports the mistake. They must neither
// abort nor, as with NDEBUG, be assumed.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"
#include "workload/document.hpp"

namespace cldyno {
namespace {

// Some characters beyond ASCII, outside a string, take toml++ 3.3 into undefined behaviour. So it
// sees each such byte as ~XX.
std::string as_ascii(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte >= 0x80 || c == '~' ? fmt::format("~{:02X}", byte) : std::string{c};
  }
  return result;
}

std::string from_ascii(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '~' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16);
      at += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

// A # may be in a string instead. Keys can follow it only if a later quote on its line ends that
// string, which needs an earlier quote on the line too, or else three quotes.
std::ptrdiff_t dots_outside_comments(std::string_view text) {
  std::ptrdiff_t dots = 0;
  for (const std::string& line : lines_of(text)) {
    const auto hash = std::min(line.find('#'), line.size());
    const auto later = [&](const char* quote) {
      return line.find(quote, hash) != std::string::npos;
    };
    const bool in_string = line.find_first_of("\"'") < hash ? later("\"") || later("'")
                                                            : later(R"(""")") || later("'''");
    dots += std::ranges::count(in_string ? line : line.substr(0, hash), '.');
  }
  return dots;
}

Node convert(const toml::node& source, std::string_view name, const std::string& path, int depth) {
  constexpr int max_depth = 32;
  Node node;
  node.name = from_ascii(name);
  node.where = fmt::format("{}:{}", path, source.source().begin.line);
  if (depth > max_depth)
    fail_at(node.where, "tables and lists are nested over {} deep, which is the limit", max_depth);
  if (const auto* table = source.as_table()) {
    node.kind = Node::Kind::table;
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [key, value] : *table) members.emplace_back(&key, &value);
    std::ranges::sort(members, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : members)
      node.children.push_back(convert(*value, *key, path, depth + 1));
  } else if (const auto* array = source.as_array()) {
    node.kind = Node::Kind::array;
    for (const toml::node& item : *array)
      node.children.push_back(convert(item, name, path, depth + 1));
  } else if (const auto* string = source.as_string()) {
    node.kind = Node::Kind::string;
    node.text = from_ascii(string->get());
  } else if (const auto* boolean = source.as_boolean()) {
    node.kind = Node::Kind::boolean;
    node.text = boolean->get() ? "1" : "0";
  } else if (source.is_number()) {
    node.kind = Node::Kind::number;
    node.text = source.is_integer() ? Number(source.as_integer()->get()).text()
                                    : Number(source.as_floating_point()->get()).text();
  } else {
    fail_at(node.where, "'{}' cannot be a date or a time; put it in quotes", name);
  }
  return node;
}

}  // namespace

Node parse_document(std::string_view text, const std::string& path, std::size_t first_line) {
  constexpr std::size_t max_bytes = 1 << 20;
  // Each dot in a key nests a table, and the library sets no limit to that.
  constexpr std::ptrdiff_t max_dots = 10000;
  if (text.size() > max_bytes || dots_outside_comments(text) > max_dots) {
    fail_at(path,
            "the TOML is over the limit of {} MiB or {} dots; put arrays in files of their own",
            max_bytes >> 20, max_dots);
  }
  try {
    return convert(toml::parse(std::string(first_line - 1, '\n').append(as_ascii(text))), {}, path,
                   0);
  } catch (const toml::parse_error& error) {
    fail_at(fmt::format("{}:{}", path, error.source().begin.line),
            "this is not valid TOML ({}); names and expressions need quotes",
            error.description().ends_with("'~'")
                ? "a character beyond ASCII, such as a curly quote, stands outside a string"
                : error.description());
  }
}

}  // namespace cldyno
