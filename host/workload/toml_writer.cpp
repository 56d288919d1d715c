#include "workload/toml_writer.hpp"

#include <cmath>
#include <utility>

#include "support/encoding.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

template <class Item, class Convert>
std::string toml_list(const std::vector<Item>& items, const Convert& convert) {
  return items.empty() ? "" : "[" + join(transformed(items, convert)) + "]";
}

std::string toml_key(const std::string& name) {
  return is_identifier(name) ? name : toml_string(name);
}

}  // namespace

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : as_utf8(text)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += static_cast<unsigned char>(c) < 0x20 || c == 0x7F ? fmt::format("\\u{:04X}", int{c})
                                                                : std::string{c};
  }
  return quoted + "\"";
}

std::string toml_value(const Value& value) {
  const auto number = value.literal();
  const bool plain = number && std::isfinite(number->real()) && value.spelling() == number->text();
  return plain ? value.spelling() : toml_string(value.spelling());
}

void TomlWriter::table(const std::string& heading) {
  heading_ = "\n" + heading + "\n";
  if (heading.starts_with("[[")) text_ += std::exchange(heading_, "");
}

void TomlWriter::raw(const std::string& key, const std::string& value) {
  if (!value.empty()) text_ += fmt::format("{}{} = {}\n", std::exchange(heading_, ""), key, value);
}

void TomlWriter::put(const std::string& key, const std::string& text) {
  if (!text.empty()) raw(key, toml_string(text));
}

void TomlWriter::put(const std::string& key, const std::vector<std::string>& texts) {
  raw(key, toml_list(texts, toml_string));
}

void TomlWriter::put(const std::string& key, const Value& value) {
  if (value) raw(key, toml_value(value));
}

void TomlWriter::put(const std::string& key, const std::vector<Value>& values) {
  raw(key, toml_list(values, toml_value));
}

void TomlWriter::put(const std::string& key, const Bindings& bindings) {
  for (const auto& [name, value] : bindings) put(key + "." + toml_key(name), value);
}

void TomlWriter::put(const std::string& key, const std::map<std::string, std::string>& texts) {
  for (const auto& [name, text] : texts) raw(key + "." + toml_key(name), toml_string(text));
}

void TomlWriter::count(const std::string& key, std::int64_t value) {
  if (value != 0) raw(key, std::to_string(value));
}

void TomlWriter::flag(const std::string& key, bool value) {
  if (value) raw(key, "true");
}

}  // namespace cldyno
