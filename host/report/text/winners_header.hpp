// The winners of a search as a C header, which needs nothing but the standard library.
#pragma once

#include "model/winners.hpp"

namespace cldyno {

// Every such header starts with this, by which one may be overwritten.
constexpr std::string_view winners_header_mark = "/* Written by cldyno --export";

// The header's identifiers start with `name`.
std::string render_winners_header(const Winners& winners, std::string name);

}  // namespace cldyno
