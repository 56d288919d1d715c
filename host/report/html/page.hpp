// Pages that stand alone: they have no scripts, and load nothing.
#pragma once

#include "model/report.hpp"

namespace cldyno {

std::string render_html(const Report& report);
// For the commands whose whole result is their text.
std::string render_html_text(const std::string& title, const std::string& text);

}  // namespace cldyno
