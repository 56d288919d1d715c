// Pieces of text that several kinds of report use.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace cldyno {

// These return an empty string if the value is absent.
std::string rate_text(const std::optional<double>& per_second, std::string_view unit);
std::string percent_text(const std::optional<double>& fraction, int decimals = 0);

std::string giga_text(const std::optional<double>& rate);
std::string speedup_text(const Measurement& measured);
std::string rank_text(const Measurement& measured);
// A working set is shown with the level of memory that holds it: "8.00 MiB L3".
std::string working_set_text(const Measurement& measured);
// Values are shown as assignments: "A=1 B=2".
std::string values_text(const std::map<std::string, std::string>& values);
// The text names the workload, and the sizes and inputs that all configurations have in common.
std::string problem_text(const std::vector<Result>& results);
// A configuration is named by its kernel, the values that distinguish it from the others and, if
// reports are compared, the file that it came from.
std::string configuration_text(const Result& result);
// The text reads like "85% of peak DRAM bandwidth, ...", and is empty if no peak is known.
std::string limit_text(const Measurement& measured);
// Speed is shown as items, FLOP and bytes per second, or as time per step if none is declared.
std::string speed_text(const Result& result, const Measurement& measured);
// A cache is shown with the number and size of its instances: "L2 2 x 512 KiB".
std::string cache_text(const Cache& cache);
std::string caches_text(const std::vector<Cache>& caches);
std::string device_text(const Device& device);

// The count reads "2 compute units" on an OpenCL device and "2 threads" on OpenMP.
std::string units_text(const Device& device, std::int64_t count);

// Says which steps and buffers of a result that is `ok` were not compared. It is empty if all were.
std::string not_compared_text(const Result& result);
// Says why a result is `unverified`.
std::string unverified_text(const Result& result);

// The text reads like "640 W and 492 mJ per step, at 1980 MHz".
std::string power_text(const Power& power);

// A RateColumn shows a table's rates in one unit, which suits the highest.
class RateColumn {
 public:
  using Member = std::optional<double> Rates::*;
  RateColumn(const std::vector<Result>& results, Member member, const std::string& unit);

  [[nodiscard]] const std::string& heading() const { return heading_; }
  [[nodiscard]] std::string cell(const Measurement& measured) const;

 private:
  Member member_;
  double scale_ = 1e9;
  std::string heading_;
};

}  // namespace cldyno
