#include "report/text/colour.hpp"

#include <map>

#include "model/outcome.hpp"
#include "support/format.hpp"

namespace cldyno {
namespace {

std::map<std::string, Colour, std::less<>> coloured_cells() {
  std::map<std::string, Colour, std::less<>> cells{
      {"winner", Colour::bold}, {"Next", Colour::bold}, {"speed", Colour::bold}};
  for (const std::string& name : all_names<Status>()) cells[name] = Colour::red;
  cells[name_of(Status::ok)] = Colour::green;
  cells[name_of(Status::unverified)] = cells[name_of(Status::unsupported)] = Colour::yellow;
  return cells;
}

}  // namespace

std::string painted(std::string_view text, Colour colour) {
  return fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
}

// A cell starts a line or follows two spaces, and ends at a line's end, two spaces or a colon.
std::string coloured(std::string_view text) {
  const auto cells = coloured_cells();
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find_first_of(" :\n", at), text.size());
    const std::string_view word = text.substr(at, end - at);
    const bool starts = at == 0 || text[at - 1] == '\n' || text.substr(0, at).ends_with("  ");
    const bool ends = !text.substr(end).starts_with(' ') || text.substr(end).starts_with("  ");
    const auto cell = starts && ends ? cells.find(word) : cells.end();
    result += cell != cells.end() ? painted(word, cell->second) : std::string(word);
    result += text.substr(end, 1);
    at = end + 1;
  }
  return result;
}

}  // namespace cldyno
