// One description of a type's JSON serves for both writing and reading, so the two cannot differ.
// A type takes part through a function `describe(Fields&, T&)`.
#pragma once

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "expr/number.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

using Json = nlohmann::ordered_json;

class Fields {
 public:
  // An outline is written with its streamed lists empty.
  enum class Mode { read, write, outline };

  Fields(Json& node, Mode mode) : reading(mode == Mode::read), mode_(mode), node_(node) {}

  // On reading, a field that is absent or null leaves the value as it is.
  template <class T>
  void operator()(const std::string& key, T& value) {
    if (!reading) {
      convert(node_[key], value);
    } else if (has(key)) {
      convert(node_.at(key), value);
    }
  }
  template <NamedEnum T>
  void operator()(const std::string& key, T& value) {
    word(key, value, all_names<T>());
  }
  // An enumerator whose name is empty is written as null.
  template <NamedEnum T>
  void word_or_null(const std::string& key, T& value) {
    if_known(key, value, !name_of(value).empty());
  }

  // A list that can be long is turned into text item by item, since its whole tree would take many
  // times the memory.
  template <class T>
  void streamed(const std::string& key, std::vector<T>& items) {
    if (mode_ != Mode::outline) return (*this)(key, items);
    node_[key] = Json::array();
  }

  // The field is written as null unless `known` is set.
  template <class T>
  void if_known(const std::string& key, T& value, bool known) {
    if (reading || known) return (*this)(key, value);
    node_[key] = nullptr;
  }
  void text_or_null(const std::string& key, std::string& text) {
    if_known(key, text, !text.empty());
  }

  // A bool or an enumeration is stored as the element of `words` that its value indexes.
  template <class T>
  void word(const std::string& key, T& value, const std::vector<std::string>& words) {
    std::string text = words.at(static_cast<std::size_t>(value));
    (*this)(key, text);
    const auto found = std::ranges::find(words, text);
    if (found == words.end())
      fail(Exit::usage, "its {} '{}' is unknown; use a newer cldyno", key, text);
    value = static_cast<T>(found - words.begin());
  }

  template <class Describe>
  void group(const std::string& key, const Describe& members) {
    if (reading && !has(key)) return;
    if (!reading) node_[key] = Json::object();
    Fields inner(node_[key], mode_);
    members(inner);
  }

  // The list is stored as an object whose keys are the items' names.
  template <class T>
  void by_name(const std::string& key, std::vector<T>& items) {
    group(key, [&](Fields& inner) {
      for (const auto& item : inner.node().items()) items.push_back({item.key()});
      for (T& item : items) inner(item.name, item);
    });
  }

  [[nodiscard]] bool has(const std::string& key) const {
    return node_.contains(key) && !node_.at(key).is_null();
  }
  [[nodiscard]] Json& node() const { return node_; }

  const bool reading;

 private:
  template <class T>
  void convert(Json& node, T& value) const {
    if constexpr (requires(Fields inner) { describe(inner, value); }) {
      if (!reading) node = Json::object();
      Fields inner(node, mode_);
      describe(inner, value);
    } else if (reading) {
      node.get_to(value);
    } else {
      node = value;
    }
  }

  template <class T>
  void convert(Json& node, std::optional<T>& value) const {
    if (reading && !node.is_null()) value.emplace();
    if (value) convert(node, *value);
  }

  template <class T>
  void convert(Json& node, std::vector<T>& values) const {
    if (reading) values.resize(node.size());
    if (!reading) node = Json::array();
    for (std::size_t i = 0; i < values.size(); ++i) convert(node[i], values[i]);
  }

  template <class T>
  void convert(Json& node, std::map<std::string, T>& values) const {
    if (!reading) node = Json::object();
    for (const auto& item : node.items()) values[item.key()];
    for (auto& [name, value] : values) {
      if constexpr (std::is_same_v<T, std::string>) {
        convert_typed(node[name], value);
      } else {
        convert(node[name], value);
      }
    }
  }

  // JSON has no numbers for NaN and infinity, so they are stored as text.
  void convert(Json& node, Number& number) const {
    if (!reading) {
      node = number.is_integer() ? Json(number.integer()) : Json(number.real());
      if (!std::isfinite(number.real())) node = number.text();
    } else if (node.is_string()) {
      number = std::strtod(node.get<std::string>().c_str(), nullptr);
    } else {
      number =
          node.is_number_integer() ? Number(node.get<std::int64_t>()) : Number(node.get<double>());
    }
  }

  // Text that spells a number, such as the value in -D W=8, is stored as a JSON number.
  void convert_typed(Json& node, std::string& text) const {
    if (reading) text = node.is_string() ? node.get<std::string>() : node.dump();
    if (!reading) node = Json::parse(text, nullptr, false);
    if (!reading && !node.is_number()) node = text;
  }

  Mode mode_;
  Json& node_;
};

// Paths and compilers' logs need not be UTF-8. A negative indent gives one line.
inline std::string json_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class T>
Json json_of(T value, Fields::Mode mode = Fields::Mode::write) {
  Json json = Json::object();
  Fields fields(json, mode);
  describe(fields, value);
  return json;
}

// Copying a very deep tree would overflow the stack. The library's own way to limit the depth, a
// callback, takes quadratic time on long lists.
inline void check_nesting(std::string_view text) {
  constexpr int max_depth = 32;
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    const char c = text[at];
    quoted = quoted != (c == '"');
    if (!quoted)
      depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    if (depth > max_depth)
      fail(Exit::usage, "it is nested over {} deep, so cldyno did not write it", max_depth);
  }
}

// Text that does not describe a T is an Error.
template <class T>
T parse_json(std::string_view text) {
  try {
    check_nesting(text);
    Json json = Json::parse(text);
    T value;
    Fields fields(json, Fields::Mode::read);
    describe(fields, value);
    return value;
  } catch (const Json::exception& error) {
    fail(Exit::usage, "it is not JSON as cldyno writes it ({:.200}); make it again", error.what());
  }
}

}  // namespace cldyno
