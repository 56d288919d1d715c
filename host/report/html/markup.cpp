#include "report/html/markup.hpp"

#include <algorithm>

#include "support/encoding.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {

Markup::Markup(const std::string& text) {
  for (const char c : as_utf8(text)) {
    if (contains(std::string_view("&<>\"'"), c)) {
      static const std::map<char, const char*> names{
          {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
      html_ += names.at(c);
    } else {
      html_ += static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t' ? ' ' : c;
    }
  }
}

Markup tag(const char* name, const Markup::Attributes& attributes, const Markup& content) {
  Markup element;
  element.html_ = fmt::format("<{}", name);
  for (const auto& [key, value] : attributes)
    element.html_ += fmt::format(" {}=\"{}\"", key, Markup(value).html_);
  element.html_ += mentions("img input", name) ? ">" : fmt::format(">{}</{}>", content.html_, name);
  if (mentions("section div tr p li figure g", name)) element.html_ += '\n';
  return element;
}

Markup styled(const char* name, const std::string& classes, const Markup& content) {
  return tag(name, {{"class", classes}}, content);
}
Markup plain(const char* name, const Markup& content) { return tag(name, {}, content); }

Markup section(const std::string& title, const Markup& content) {
  return content.empty() ? content : plain("section", plain("h2", title) + content);
}

Markup folded(const Markup& title, const Markup& content, bool open) {
  Markup::Attributes attributes{{"class", "card"}};
  if (open) attributes.emplace_back("open", "");
  return content.empty() ? content : tag("details", attributes, plain("summary", title) + content);
}

Markup remark(const std::string& text) { return styled("p", "faint", prose(text)); }

Markup table_of(const Table& rows, std::string_view alignment, bool headed) {
  if (rows.size() <= (headed ? 1 : 0)) return {};
  Markup body;
  for (const auto& row : rows) {
    Markup cells;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (headed && std::all_of(rows.begin() + 1, rows.end(), [i](const auto& each) {
            return i >= each.size() || each[i].empty();
          }))
        continue;
      const bool is_heading = headed ? &row == rows.data() : i == 0;
      cells += styled(is_heading ? "th" : "td", std::string(1, alignment.at(i)), row[i]);
    }
    body += plain("tr", cells);
  }
  return styled("div", "scrolls", styled("table", headed ? "figures" : "facts", body));
}

Markup prose(const std::string& text) {
  const std::size_t open = text.find('`');
  const std::size_t close = open == std::string::npos ? open : text.find('`', open + 1);
  if (close == std::string::npos) return text;
  return Markup(text.substr(0, open)) + plain("code", text.substr(open + 1, close - open - 1)) +
         prose(text.substr(close + 1));
}

Markup bar(const std::string& label, double fraction, const std::string& figure,
           const std::string& colour) {
  const Markup fill =
      tag("i",
          {{"class", colour},
           {"style", fmt::format("width:{:.2f}%", 100 * std::clamp(fraction, 0.0, 1.0))}},
          {});
  return styled("div", "bar",
                plain("span", label) + styled("span", "lane", fill) + styled("span", "r", figure));
}

std::string colour_of(std::size_t number) { return fmt::format("c{}", number % 8); }

}  // namespace cldyno
