// Long text that many objects hold, such as the source or the binary of every configuration of a
// sweep.
#pragma once

#include <compare>
#include <memory>
#include <string>

namespace cldyno {

// Equal texts share their memory, even if they were read separately. A text may hold any bytes.
class SharedText {
 public:
  SharedText() : SharedText(std::string()) {}
  SharedText(std::string text);
  SharedText(const char* text) : SharedText(std::string(text)) {}
  // There is no move, which would leave an object without a text.
  SharedText(const SharedText&) = default;
  SharedText& operator=(const SharedText&) = default;
  ~SharedText() = default;

  [[nodiscard]] const std::string& str() const { return *text_; }
  operator const std::string&() const { return *text_; }
  operator std::string_view() const { return *text_; }
  [[nodiscard]] bool empty() const { return text_->empty(); }

  bool operator==(const SharedText& other) const { return text_ == other.text_; }
  std::strong_ordering operator<=>(const SharedText& other) const {
    return *this == other ? std::strong_ordering::equal : str() <=> other.str();
  }

 private:
  std::shared_ptr<const std::string> text_;
};

}  // namespace cldyno
