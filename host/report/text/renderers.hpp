// Reports, devices and workloads for the terminal.
#pragma once

#include <string>
#include <vector>

#include "model/compilation.hpp"
#include "model/report.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Whichever of the following suits the report.
std::string render_text(const Report& report);

// One row in detail.
std::string render_run(const Report& report);
// All rows in a table.
std::string render_comparison(const Report& report);

// The same without the phases.
std::string comparison_text(const Report& report);
std::string render_analysis(const Report& report);
std::string render_peaks(const Report& report);
// Of several reports.
std::string render_changes(const Report& report);
// The finalists and the winner.
std::string render_tuning(const Report& report);
// What `check` found.
std::string render_inspection(const Report& report);
// `destination` is the file that was written, if any.
std::string render_compilation(const Compilation& compilation, const std::string& destination);

std::string render_devices(const Inventory& inventory, std::int64_t default_index);
std::string render_workloads(const std::vector<Workload>& workloads);
std::string render_workload(const std::string& target, const Workload& workload,
                            const std::vector<Kernel>& kernels);

}  // namespace cldyno
