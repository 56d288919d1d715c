#include "workload/document.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

void expect(const Node& node, Node::Kind kind, std::string_view description) {
  if (node && node.kind != kind) fail_at(node.where, "'{}' must be {}", node.name, description);
}

}  // namespace

const Node& Node::operator[](std::string_view key) const {
  static const Node absent;
  const Node* member = find_named(members(), key);
  return member != nullptr ? *member : absent;
}

const std::vector<Node>& Node::members() const {
  expect(*this, Kind::table, "a table");
  return children;
}

const std::vector<Node>& Node::items() const {
  expect(*this, Kind::array, "a list in brackets");
  return children;
}

std::string Node::string() const {
  expect(*this, Kind::string, "text in quotes");
  return text;
}

std::vector<std::string> Node::strings() const { return transformed(items(), &Node::string); }

std::vector<std::string> Node::names(const std::vector<std::string>& known,
                                     std::string_view noun) const {
  for (const Node& item : items()) check_known(item.string(), known, noun, item.where);
  return strings();
}

std::int64_t Node::count() const {
  if (!*this) return 0;
  if (kind != Kind::number || text.size() > 6 || text.find_first_of("-.en") != std::string::npos) {
    fail_at(where, "'{}' must be a whole number from 0 to 999999", name);
  }
  return std::stoll(text);
}

std::int64_t Node::size() const {
  if (!*this) return 0;
  if (kind != Kind::number || text.find_first_of("-.en") != std::string::npos)
    fail_at(where, "'{}' must be a whole number of 0 or more", name);
  return std::stoll(text);
}

std::map<std::string, std::string> Node::texts() const {
  std::map<std::string, std::string> result;
  for (const Node& member : members()) result[member.name] = member.string();
  return result;
}

bool Node::flag() const {
  expect(*this, Kind::boolean, "true or false");
  return text == "1";
}

Value Node::value() const {
  if (kind == Kind::table || (kind == Kind::string && trimmed(text).empty())) {
    fail_at(where, "'{}' must be a number, or an expression in quotes", name);
  }
  if (kind != Kind::array) return {trimmed(text), where};
  return {"(" + join(spellings_of(values())) + ")", where};
}

std::vector<Value> Node::values() const { return transformed(items(), &Node::value); }

Bindings Node::bindings() const {
  Bindings result;
  for (const Node& member : members()) result[member.name] = member.value();
  return result;
}

void Node::allow_only(const std::vector<std::string>& keys) const {
  for (const Node& member : members()) {
    if (!contains(keys, member.name)) {
      fail_at(member.where, "unknown key '{}'{}", member.name, suggestion(member.name, keys));
    }
  }
}

const Node& Node::required(std::string_view key) const {
  const Node& member = (*this)[key];
  if (!member) fail_at(where, "{} needs the key '{}'", name.empty() ? "the file" : name, key);
  return member;
}

}  // namespace cldyno
