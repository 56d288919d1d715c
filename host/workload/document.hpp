// A TOML document as a plain tree whose every node knows its file and line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "expr/value.hpp"

namespace cldyno {

struct Node {
  enum class Kind { absent, string, number, boolean, array, table };

  Kind kind = Kind::absent;
  std::string name;            // the key that it stands under
  std::string where;           // "file:line"
  std::string text;            // a string; a number or a boolean as an expression
  std::vector<Node> children;  // in the file's order

  explicit operator bool() const { return kind != Kind::absent; }
  // Returns a table's member, or an absent node.
  [[nodiscard]] const Node& operator[](std::string_view key) const;

  // Each of these throws for a node of another kind, and gives an empty value for an absent one.
  [[nodiscard]] const std::vector<Node>& members() const;
  [[nodiscard]] const std::vector<Node>& items() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::vector<std::string> strings() const;
  // This is strings(), for names that must be among the `known` ones of some `noun`.
  [[nodiscard]] std::vector<std::string> names(const std::vector<std::string>& known,
                                               std::string_view noun) const;
  [[nodiscard]] std::int64_t count() const;
  // This is count() without its upper limit.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::map<std::string, std::string> texts() const;
  // Parses a number or a string. An array becomes a list in parentheses.
  [[nodiscard]] Value value() const;
  [[nodiscard]] std::vector<Value> values() const;
  [[nodiscard]] Bindings bindings() const;

  void allow_only(const std::vector<std::string>& keys) const;
  // Returns a member that must be present.
  [[nodiscard]] const Node& required(std::string_view key) const;
};

// `text` starts on line `first_line` of the file.
Node parse_document(std::string_view text, const std::string& path, std::size_t first_line = 1);

}  // namespace cldyno
