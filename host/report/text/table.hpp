// Text in aligned columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cldyno {

constexpr std::size_t text_columns = 100;

// The text is broken into lines of at most `text_columns`, each starting with `indent`.
std::string wrapped(const std::string& text, const std::string& indent);

using Table = std::vector<std::vector<std::string>>;

// `alignment` has an l or an r for each column, or a w for a last one that wraps. A column that is
// empty below the heading is left out. A row of one cell runs across the table.
std::string render_table(const Table& rows, std::string_view alignment,
                         std::string_view indent = "");
// A list is laid out like a table, but its first row is not a heading.
std::string render_list(const Table& rows, std::string_view alignment,
                        std::string_view indent = "");

}  // namespace cldyno
