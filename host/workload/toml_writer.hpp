// Writing TOML that parse_document reads back.
#pragma once

#include "expr/value.hpp"

namespace cldyno {

std::string toml_string(std::string_view text);
// Writes a number as it is, and any other value in quotes.
std::string toml_value(const Value& value);

// Keys with empty values are left out.
class TomlWriter {
 public:
  // `heading` has its brackets. It appears only if a key follows, unless it starts an item of a
  // list.
  void table(const std::string& heading);

  void raw(const std::string& key, const std::string& value);
  void put(const std::string& key, const std::string& text);
  void put(const std::string& key, const std::vector<std::string>& texts);
  void put(const std::string& key, const Value& value);
  void put(const std::string& key, const std::vector<Value>& values);
  void put(const std::string& key, const Bindings& bindings);
  void put(const std::string& key, const std::map<std::string, std::string>& texts);
  void count(const std::string& key, std::int64_t value);
  void flag(const std::string& key, bool value);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_, heading_;
};

}  // namespace cldyno
