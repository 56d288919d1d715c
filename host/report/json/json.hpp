// Reports as JSON, and back. docs/results.md is the schema; a field is never renamed or removed.
#pragma once

#include "model/winners.hpp"

namespace cldyno {

std::string render_json(const Report& report);
std::string render_json(const Inventory& inventory);
std::string render_json(const Compilation& compilation);
std::string render_json(const Winners& winners);
// T4 is the format in which auto-tuners exchange their results.
std::string render_t4(const Report& report);

std::string render_chrome_trace(const Report& report);

// An unreadable or invalid report throws an Error that names the file.
Report load_report(const std::string& path);

// These write JSON on one line, which is how journals store it and MPI ranks exchange it.
std::string json_line(const Trial& trial);
std::string json_line(const Report& report);
Trial parse_trial(std::string_view line);
Report parse_report(std::string_view text);

void check_report(const Report& report);

}  // namespace cldyno
