// HTML that is built from text, which is always escaped, and from elements.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "report/text/table.hpp"

namespace cldyno {

class Markup {
 public:
  using Attributes = std::vector<std::pair<const char*, std::string>>;

  Markup() = default;
  Markup(const std::string& text);
  Markup(const char* text) : Markup(std::string(text)) {}

  Markup& operator+=(const Markup& more) {
    html_ += more.html_;
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) { return first += second; }
  friend Markup tag(const char* name, const Attributes& attributes, const Markup& content);

  [[nodiscard]] const std::string& html() const { return html_; }
  [[nodiscard]] bool empty() const { return html_.empty(); }

 private:
  std::string html_;
};

Markup tag(const char* name, const Markup::Attributes& attributes, const Markup& content);
Markup styled(const char* name, const std::string& classes, const Markup& content);
Markup plain(const char* name, const Markup& content);

// A section or a folded card with no content is left out, title and all.
Markup section(const std::string& title, const Markup& content);
Markup folded(const Markup& title, const Markup& content, bool open = false);
Markup remark(const std::string& text);
// `alignment` is as for render_table. The first row is a heading if `headed` is set.
Markup table_of(const Table& rows, std::string_view alignment, bool headed = true);
// Text between backticks becomes a <code> element.
Markup prose(const std::string& text);
// The bar fills `fraction` of its lane, between `label` on the left and `figure` on the right.
Markup bar(const std::string& label, double fraction, const std::string& figure,
           const std::string& colour);
// The result is one of eight CSS classes, each of which sets a colour.
std::string colour_of(std::size_t number);

}  // namespace cldyno
