// Keys and values as bytes, for settings, programs and captured launches. A value can be any bytes,
// such as a struct or other Entries, and a key can stand more than once.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace cldyno::recorder {

class Entries {
 public:
  Entries() = default;
  // Reading stops where the bytes are damaged.
  explicit Entries(std::string_view bytes) {
    std::string key;
    std::string value;
    while (take(bytes, key) && take(bytes, value)) items_.emplace_back(key, value);
  }

  Entries& add(const std::string& key, std::string_view value) {
    items_.emplace_back(key, value);
    return *this;
  }
  Entries& add(const std::string& key, std::uint64_t number) {
    return add(key, std::to_string(number));
  }
  Entries& add(const std::string& key, const Entries& inner) { return add(key, inner.bytes()); }
  template <class T>
  Entries& add_struct(const std::string& key, const T& value) {
    return add(key, std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
  }
  template <class T>
  Entries& add_structs(const std::string& key, const std::vector<T>& values) {
    return add(key, std::string_view(reinterpret_cast<const char*>(values.data()),
                                     values.size() * sizeof(T)));
  }

  void append_to(std::string_view key, std::string_view more) {
    for (auto& [name, value] : items_) {
      if (name == key) value += more;
    }
  }

  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  // These return an empty value, or zeros, for a key that is absent.
  [[nodiscard]] std::string text(std::string_view key) const { return has(key) ? *find(key) : ""; }
  [[nodiscard]] std::uint64_t number(std::string_view key) const {
    const std::string digits = text(key);
    std::uint64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }
  template <class T>
  [[nodiscard]] T as_struct(std::string_view key) const {
    T value{};
    if (const std::string raw = text(key); raw.size() == sizeof value)
      std::memcpy(&value, raw.data(), sizeof value);
    return value;
  }
  template <class T>
  [[nodiscard]] std::vector<T> as_structs(std::string_view key) const {
    const std::string raw = text(key);
    std::vector<T> values(raw.size() / sizeof(T));
    raw.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
  }
  [[nodiscard]] std::vector<Entries> all(std::string_view key) const {
    std::vector<Entries> found;
    for (const auto& [name, value] : items_) {
      if (name == key) found.emplace_back(value);
    }
    return found;
  }

  [[nodiscard]] std::string bytes() const {
    std::string all;
    for (const auto& [key, value] : items_) {
      for (const std::string* part : {&key, &value})
        all.append(std::to_string(part->size())).append(":").append(*part);
    }
    return all;
  }

 private:
  static bool take(std::string_view& bytes, std::string& part) {
    std::size_t size = 0;
    const auto [colon, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), size);
    const auto start = static_cast<std::size_t>(colon - bytes.data()) + 1;
    if (error != std::errc() || start > bytes.size() || size > bytes.size() - start) return false;
    part = bytes.substr(start, size);
    bytes.remove_prefix(start + size);
    return true;
  }

  [[nodiscard]] const std::string* find(std::string_view key) const {
    for (const auto& [name, value] : items_) {
      if (name == key) return &value;
    }
    return nullptr;
  }

  std::vector<std::pair<std::string, std::string>> items_;
};

}  // namespace cldyno::recorder
