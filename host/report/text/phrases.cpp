#include "report/text/phrases.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {

std::string rate_text(const std::optional<double>& per_second, std::string_view unit) {
  return per_second ? format_rate(*per_second, unit) : "";
}

std::string percent_text(const std::optional<double>& fraction, int decimals) {
  return fraction ? fmt::format("{:.{}f}%", 100 * *fraction, decimals) : "";
}

std::string speedup_text(const Measurement& measured) {
  if (!measured.speedup) return {};
  std::string text = format_figure(*measured.speedup);
  if (measured.speedup_low && measured.speedup_high) {
    text += fmt::format(" ({}-{})", format_figure(*measured.speedup_low),
                        format_figure(*measured.speedup_high));
  }
  return text;
}

std::string giga_text(const std::optional<double>& rate) {
  return rate ? format_figure(*rate / 1e9) : "";
}

std::string rank_text(const Measurement& measured) {
  return (measured.rank != 0 ? std::to_string(measured.rank) : "") +
         (measured.ties.empty() ? "" : " tie");
}

std::string working_set_text(const Measurement& measured) {
  return trimmed(format_bytes(measured.working_set_bytes) + " " + measured.fits);
}

std::string values_text(const std::map<std::string, std::string>& values) {
  return join(assignments(values), " ");
}

std::string problem_text(const std::vector<Result>& results) {
  const Result& first = results.front();
  std::string text = first.workload;
  for (const std::string& name : first.headline) {
    const auto common = [&](const Result& result) {
      return result.variables.contains(name) &&
             result.variables.at(name).text() == first.variables.at(name).text();
    };
    if (std::ranges::all_of(results, common))
      text += fmt::format(" {}={}", name, first.variables.at(name).text());
  }
  if (std::ranges::all_of(results,
                          [&](const Result& result) { return result.inputs == first.inputs; })) {
    text = trimmed(text + " " + values_text(first.inputs));
  }
  if (first.cold_caches) text += ", cold caches";
  return first.preset.empty() ? text : text + ", preset " + first.preset;
}

std::string units_text(const Device& device, std::int64_t count) {
  return counted(count, device.is_opencl() ? "compute unit" : "thread");
}

std::string configuration_text(const Result& result) {
  return result.name() + (result.origin.empty() ? "" : " (" + result.origin + ")");
}

std::string not_compared_text(const Result& result) {
  if (result.status != Status::ok) return {};
  std::int64_t steps = 0;
  for (const ErrorSummary& errors : result.error_summaries)
    steps = std::max(steps, errors.first + errors.steps);
  std::vector<std::string> parts = result.not_compared;
  if (steps < result.steps)
    parts.push_back(fmt::format("anything after {} of {} steps (--verify all compares that)", steps,
                                result.steps));
  if (const auto& skipped = result.coverage.skipped_sets; !skipped.empty())
    parts.push_back(fmt::format("the input sets {}, for lack of time (--verify all tries them)",
                                join(skipped)));
  return join(parts);
}

std::string unverified_text(const Result& result) {
  return result.message.empty() ? "there is nothing to compare the output with; give --reference, "
                                  "--expect or --checker"
                                : result.message;
}

std::string limit_text(const Measurement& measured) {
  if (!measured.fraction_of_peak) return {};
  std::string peak = measured.limit.empty() ? "bandwidth" : measured.limit + " bandwidth";
  if (measured.limit == "compute") peak = "FLOP/s";
  return fmt::format("{} of peak {}, as measured by `{}`", percent_text(measured.fraction_of_peak),
                     peak, measured.limit.empty() ? "--limit" : "cldyno peaks");
}

std::string speed_text(const Result& result, const Measurement& measured) {
  const Rates& rates = measured.rates;
  std::vector<std::string> parts{rate_text(rates.items_per_second, result.unit),
                                 rate_text(rates.flops_per_second, "FLOP"),
                                 rate_text(rates.bytes_per_second, "B")};
  std::erase(parts, "");
  return parts.empty() ? format_seconds(measured.step_seconds) + " per step" : join(parts, "   ");
}

std::string cache_text(const Cache& cache) {
  const std::int64_t each = cache.bytes / cache.instances;
  return fmt::format("{} {}{}{}", cache.name,
                     cache.instances > 1 ? fmt::format("{} x ", cache.instances) : "",
                     format_bytes(each), cache.assumed ? " (assumed)" : "");
}

std::string caches_text(const std::vector<Cache>& caches) {
  return join(transformed(caches, cache_text));
}

std::string device_text(const Device& device) {
  if (device.is_simulated_card()) return device.name + " (simulated)";
  if (device.is_opencl())
    return fmt::format("{} (OpenCL {})",
                       device.board.empty() ? device.name : device.board + ", " + device.name,
                       name_of(device.type));
  return fmt::format("{} (OpenMP, {})", device.name, device.features.back());
}

std::string power_text(const Power& power) {
  std::string text;
  if (power.watts && power.joules_per_step)
    text = fmt::format("{:.0f} W and {} mJ per step, ", *power.watts,
                       format_figure(1e3 * *power.joules_per_step));
  return text + fmt::format("at {:.0f} MHz", power.clock_hz / 1e6) +
         (power.throttled ? ", throttled by its " + name_of(power.throttle_reason) : "");
}

RateColumn::RateColumn(const std::vector<Result>& results, Member member, const std::string& unit)
    : member_(member) {
  double most = 0;
  for (const Result& result : results) {
    if (result.measurement) most = std::max(most, (result.measurement->rates.*member).value_or(0));
  }
  std::string prefix = "G";
  for (const char* smaller : {"M", "k", ""}) {
    if (most >= scale_ / 10) break;
    scale_ /= 1000;
    prefix = smaller;
  }
  heading_ = prefix + unit + "/s";
}

std::string RateColumn::cell(const Measurement& measured) const {
  const auto rate = measured.rates.*member_;
  return rate ? format_figure(*rate / scale_) : "";
}

}  // namespace cldyno
