// Self-contained HTML pages: they have no scripts, and load nothing.
#pragma once

#include "model/report.hpp"

namespace cldyno {

std::string render_html(const Report& report);
// This wraps plain text in a page, for commands such as `devices` that have no charts.
std::string render_html_text(const std::string& title, const std::string& text);

}  // namespace cldyno
