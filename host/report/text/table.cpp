#include "report/text/table.hpp"

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace cldyno {
namespace {

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

// The result is the padded or wrapped cell, for a line that is `start` columns wide so far.
std::string cell_text(const std::string& cell, char alignment, std::size_t width,
                      std::size_t start) {
  if (alignment == 'w') return trimmed(wrapped(cell, std::string(start, ' ')));
  const std::string padding(width - width_of(cell), ' ');
  return (alignment == 'r' ? padding + cell : cell + padding) + "  ";
}

std::string render_rows(const Table& rows, std::string_view alignment, std::string_view indent,
                        bool headed) {
  std::vector<std::size_t> widths(alignment.size());
  std::vector<bool> used(alignment.size(), rows.size() == 1);
  for (const auto& row : rows) {
    for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
      if ((!headed || &row != rows.data()) && !row[column].empty()) used[column] = true;
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    if (row.size() == 1) line += row.front();
    for (std::size_t column = 0; row.size() > 1 && column < row.size(); ++column) {
      if (used[column])
        line += cell_text(row[column], alignment[column], widths[column], width_of(line));
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string wrapped(const std::string& text, const std::string& indent) {
  std::string all;
  std::string line = indent;
  for (const std::string& word : words_of(text)) {
    if (line.size() + word.size() >= text_columns && line != indent)
      all += std::exchange(line, indent) + "\n";
    line += (line == indent ? "" : " ") + word;
  }
  return all + line + "\n";
}

std::string render_table(const Table& rows, std::string_view alignment, std::string_view indent) {
  return render_rows(rows, alignment, indent, true);
}

std::string render_list(const Table& rows, std::string_view alignment, std::string_view indent) {
  return render_rows(rows, alignment, indent, false);
}

}  // namespace cldyno
