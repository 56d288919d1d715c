// Reports, devices and workloads for the terminal.
#pragma once

#include <string>
#include <vector>

#include "model/winners.hpp"
#include "model/workload.hpp"
#include "report/text/table.hpp"

namespace cldyno {

// This calls whichever renderer below suits the command that made the report.
std::string render_text(const Report& report);

// `run` shows one configuration in detail.
std::string render_run(const Report& report);
// `compare` shows all configurations in a table.
std::string render_comparison(const Report& report);

// This is the comparison without the phases, for `analyze` to start with.
std::string comparison_text(const Report& report);
std::string render_analysis(const Report& report);
std::string render_peaks(const Report& report);
// `report` shows what changed between several saved reports.
std::string render_changes(const Report& report);
// `tune` shows the finalists and the winner of each search.
std::string render_tuning(const Report& report);
// `check` shows the faults that it found, and how much of the launch it covered.
std::string render_inspection(const Report& report);
// `destination` is the file that was written, if any.
std::string render_compilation(const Compilation& compilation, const std::string& destination);

std::string render_devices(const Inventory& inventory, std::int64_t default_index);
std::string render_workloads(const std::vector<Workload>& workloads);
std::string render_workload(const std::string& target, const Workload& workload,
                            const std::vector<Kernel>& kernels);

// These are the parts of comparison_text() that Markdown shares.
Table comparison_table(const Report& report);
constexpr std::string_view comparison_alignment = "llrrrrrrrrll";
std::string comparison_notes(const Report& report);

std::string render_csv(const Report& report);

std::string render_markdown(const Report& report);

// Every such header starts with this, by which one may be overwritten.
constexpr std::string_view winners_header_mark = "/* Written by cldyno --export";

// The header's identifiers start with `name`.
std::string render_winners_header(const Winners& winners, std::string name);

}  // namespace cldyno
