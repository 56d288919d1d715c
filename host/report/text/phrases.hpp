// Pieces of text that the kinds of report share.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/report.hpp"

namespace cldyno {

// Each is empty where there is no figure.
std::string rate_text(const std::optional<double>& per_second, std::string_view unit);
std::string percent_text(const std::optional<double>& share, int decimals = 0);

std::string giga_text(const std::optional<double>& rate);
std::string speedup_text(const Measurement& measured);
std::string rank_text(const Measurement& measured);
// "8.00 MiB L3"
std::string working_set_text(const Measurement& measured);
// "A=1 B=2"
std::string values_text(const std::map<std::string, std::string>& values);
// The workload, and those sizes and inputs that all rows have in common.
std::string problem_text(const std::vector<Result>& results);
// The kernel, what tells the row from others, and the file that it is from.
std::string row_text(const Result& result);
// "85% of the limit that ... sets"
std::string limit_text(const Measurement& measured);
// Items, flops and bytes a second, or else the time of a step.
std::string speed_text(const Result& result, const Measurement& measured);
// "L2 2 x 512 KiB"
std::string cache_text(const Cache& cache);
std::string device_text(const Device& device);
std::vector<Phase> summed_phases(const Report& report);
// The wall clock by phase, summed over the rows.
std::string phases_text(const Report& report);

// "2 compute units", "2 threads"
std::string units_text(const Device& device, std::int64_t count);

}  // namespace cldyno
