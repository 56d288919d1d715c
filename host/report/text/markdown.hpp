// The results table as GitHub's Markdown, for a pull request or a CI summary.
#pragma once

#include "model/report.hpp"

namespace cldyno {

std::string render_markdown(const Report& report);

}  // namespace cldyno
