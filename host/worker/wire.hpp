// Values as bytes, between two processes of the same program. A search sends each trial's plan and
// binary several times, so this copies members as they are, and builds no tree of named values.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "expr/number.hpp"
#include "support/shared_text.hpp"

namespace cldyno {

// A Wire either writes values or reads them, so one function describes a type for both directions.
class Wire {
 public:
  Wire() = default;
  explicit Wire(std::string_view received) : reading_(true), unread_(received) {}

  // When reading, this throws std::out_of_range if the bytes cannot be such values.
  template <class... Values>
  void operator()(Values&... values) {
    (carry(values), ...);
  }

  [[nodiscard]] const std::string& written() const { return written_; }
  [[nodiscard]] bool is_read() const { return unread_.empty(); }

 private:
  void copy(void* address, std::size_t size) {
    if (!reading_) return void(written_.append(static_cast<const char*>(address), size));
    if (unread_.copy(static_cast<char*>(address), size) != size) throw std::out_of_range("wire");
    unread_.remove_prefix(size);
  }

  // Carries a count or an index, which is at most `most` unless the message is damaged.
  std::size_t count(std::size_t value, std::size_t most) {
    copy(&value, sizeof value);
    if (reading_ && value > most) throw std::out_of_range("wire");
    return value;
  }

  template <class T>
  void carry(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      copy(&value, sizeof value);
    } else if constexpr (!std::is_empty_v<T>) {
      carry_members(*this, value);
    }
  }

  void carry(Number& number) {
    bool is_integer = number.is_integer();
    std::int64_t integer = is_integer ? number.integer() : 0;
    double real = number.real();
    (*this)(is_integer, integer, real);
    if (reading_) number = is_integer ? Number(integer) : Number(real);
  }

  void carry(std::string& text) {
    text.resize(count(text.size(), unread_.size()));
    copy(text.data(), text.size());
  }

  void carry(SharedText& shared) {
    std::string text = shared.str();
    carry(text);
    if (reading_) shared = std::move(text);
  }

  template <class T>
  void carry(std::vector<T>& items) {
    items.resize(count(items.size(), unread_.size()));
    for (T& item : items) carry(item);
  }

  template <class Key, class T>
  void carry(std::map<Key, T>& items) {
    std::vector<std::pair<Key, T>> pairs(items.begin(), items.end());
    carry(pairs);
    if (reading_) items = {pairs.begin(), pairs.end()};
  }

  template <class First, class Second>
  void carry(std::pair<First, Second>& pair) {
    (*this)(pair.first, pair.second);
  }

  template <class T>
  void carry(std::optional<T>& optional) {
    if (count(optional ? 1 : 0, 1) != 0) carry(optional ? *optional : optional.emplace());
  }

  template <class... Alternatives>
  void carry(std::variant<Alternatives...>& variant) {
    const std::size_t held = count(variant.index(), sizeof...(Alternatives) - 1);
    std::size_t index = 0;
    if (reading_) ((held == index++ ? void(variant = Alternatives()) : void()), ...);
    std::visit([this](auto& value) { this->carry(value); }, variant);
  }

  bool reading_ = false;
  std::string written_;
  std::string_view unread_;
};

}  // namespace cldyno
