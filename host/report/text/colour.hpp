// Colour for a terminal. It is added to finished text, so that it never moves a column.
#pragma once

#include <string>
#include <string_view>

namespace cldyno {

enum class Colour { bold = 1, red = 31, green = 32, yellow = 33 };

std::string painted(std::string_view text, Colour colour);
// This colours each status, and makes the labels "speed", "winner" and "Next" bold.
std::string coloured(std::string_view text);

}  // namespace cldyno
