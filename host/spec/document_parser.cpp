// The only file that sees toml++, which is slow to compile.
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "base/error.hpp"
#include "spec/document.hpp"

namespace cldyno {
namespace {

Node convert(const toml::node& source, std::string_view name, const std::string& path) {
  Node node;
  node.name = name;
  node.where = fmt::format("{}:{}", path, source.source().begin.line);
  if (const auto* table = source.as_table()) {
    node.kind = Node::Kind::table;
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [key, value] : *table) members.emplace_back(&key, &value);
    std::ranges::sort(members, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    for (const auto& [key, value] : members) node.children.push_back(convert(*value, *key, path));
  } else if (const auto* array = source.as_array()) {
    node.kind = Node::Kind::array;
    for (const toml::node& item : *array) node.children.push_back(convert(item, name, path));
  } else if (const auto* string = source.as_string()) {
    node.kind = Node::Kind::string;
    node.text = string->get();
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
  if (text.size() > max_bytes) {
    fail_at(path, "the TOML is over {} MiB, which is the limit; put arrays in files of their own",
            max_bytes >> 20);
  }
  try {
    return convert(toml::parse(std::string(first_line - 1, '\n').append(text)), {}, path);
  } catch (const toml::parse_error& error) {
    fail_at(fmt::format("{}:{}", path, error.source().begin.line),
            "this is not valid TOML ({}); names and expressions need quotes", error.description());
  }
}

}  // namespace cldyno
