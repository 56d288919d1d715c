// Reports as CSV, with one line per result.
#include "report/text/renderers.hpp"

#include <set>

#include "support/encoding.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using Cells = std::vector<std::pair<std::string, std::string>>;

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
std::string text_cell(const std::string& bytes) {
  std::string text = as_utf8(bytes);
  char* end = nullptr;
  std::strtod(text.c_str(), &end);
  if (*end != '\0' && text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted;
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return '"' + quoted + '"';
}

std::string number_cell(const std::optional<double>& value) {
  return value ? fmt::format("{}", *value) : "";
}

Cells figures_of(const Result& result) {
  const Measurement measured = result.measurement.value_or(Measurement());
  const Timing& seconds = measured.seconds;
  Cells cells{
      {"steps_timed", std::to_string(measured.steps_timed)},
      {"samples", std::to_string(measured.samples.size())},
      {"kernel_seconds", number_cell(seconds.kernel)},
      {"step_seconds", number_cell(measured.step_seconds)},
      {"round_trip_seconds", result.placement.end_to_end ? number_cell(seconds.end_to_end) : ""},
      {"first_result_seconds", number_cell(measured.startup_seconds)},
      {"first_result_warm_seconds", number_cell(measured.warm_startup_seconds)},
      {"break_even_cold", number_cell(measured.break_even_cold)},
      {"break_even_warm", number_cell(measured.break_even_warm)},
      {"items_per_second", number_cell(measured.rates.items_per_second)},
      {"flops_per_second", number_cell(measured.rates.flops_per_second)},
      {"bytes_per_second", number_cell(measured.rates.bytes_per_second)},
      {"share_of_limit", number_cell(measured.fraction_of_peak)},
      {"spread", number_cell(measured.spread)},
      {"speedup", number_cell(measured.speedup)},
      {"speedup_low", number_cell(measured.speedup_low)},
      {"speedup_high", number_cell(measured.speedup_high)},
      {"verdict", name_of(measured.verdict)},
      {"rank", std::to_string(measured.rank)},
      {"max_ulp", number_cell(measured.max_ulp)},
      {"working_set_bytes", std::to_string(measured.working_set_bytes)},
      {"fits", measured.fits}};
  for (auto& cell : cells) {
    if (!result.measurement) cell.second.clear();
  }
  return cells;
}

std::map<std::string, std::string> values_of(const Result& result) {
  std::map<std::string, std::string> values;
  for (const auto& [name, value] : result.variables) values["variables." + name] = value.text();
  for (const auto& [name, value] : result.inputs) values["inputs." + name] = value;
  for (const auto& [name, value] : result.params) values["params." + name] = value;
  for (const auto& [name, seconds] : result.launch_times())
    values["step_seconds." + name] = number_cell(seconds);
  if (result.measurement && result.measurement->power) {
    const Power& power = *result.measurement->power;
    values["power.watts"] = number_cell(power.watts);
    values["power.joules_per_step"] = number_cell(power.joules_per_step);
    values["power.clock_hz"] = number_cell(power.clock_hz);
    values["power.throttled"] = power.throttled ? "true" : "false";
  }
  if (!result.origin.empty()) values["origin"] = result.origin;
  if (result.analysis && !result.analysis->findings.empty())
    values["advice"] = result.analysis->findings.front().text;
  if (!result.roofline) return values;
  values["bound"] = result.roofline->bound;
  values["headroom"] = number_cell(result.roofline->headroom);
  for (const Level& level : result.roofline->levels)
    values["traffic." + level.name] = number_cell(level.bytes);
  return values;
}

std::string peaks_csv(const std::vector<Peaks>& all) {
  std::string text = "device,device_type,threads,ceiling,value,unit\n";
  for (const Peaks& peaks : all) {
    for (const auto& [unit, member] : ceiling_tables) {
      for (const auto& [name, value] : peaks.*member)
        text +=
            fmt::format("{},{},{},{},{},{}\n", text_cell(peaks.device.name),
                        name_of(peaks.device.type), peaks.threads, text_cell(name), value, unit);
    }
  }
  return text;
}

std::string changes_csv(const std::vector<HotspotChange>& changes) {
  std::string text =
      "name,origin,launches_before,launches_after,seconds_before,seconds_after,speedup,verdict\n";
  for (const HotspotChange& change : changes)
    text += fmt::format("{},{},{},{},{},{},{},{}\n", text_cell(change.name),
                        text_cell(change.origin), change.launches_before, change.launches_after,
                        number_cell(change.seconds_before), number_cell(change.seconds_after),
                        number_cell(change.speedup), text_cell(name_of(change.verdict)));
  return text;
}

// Kernels come first. The other lines have what they share with a kernel's.
std::string recording_csv(const Application& application) {
  std::string text =
      "kind,name,launches,seconds,median_seconds,spread,share,global,local,bytes,bytes_per_"
      "second,program,uncertainty_seconds\n";
  const auto line = [&](const char* kind, const std::string& name, std::int64_t count,
                        double seconds, const std::string& rest = ",,,,,,,,") {
    text += fmt::format("{},{},{},{},{}\n", kind, text_cell(name), count, seconds, rest);
  };
  for (const Hotspot& kernel : application.kernels) {
    const GeometryUse main = kernel.geometries.empty() ? GeometryUse() : kernel.geometries.front();
    line("kernel", kernel.name, kernel.launches, kernel.seconds,
         fmt::format("{},{},{},{},{},,,{},{}", number_cell(kernel.median_seconds),
                     number_cell(kernel.spread), number_cell(kernel.share), join(main.global, "x"),
                     join(main.local, "x"), text_cell(kernel.program), kernel.uncertainty_seconds));
  }
  for (const TransferTotal& each : application.transfers)
    line("transfer", name_of(each.direction), each.count, each.seconds,
         fmt::format(",,,,,{},{},,{}", each.bytes, number_cell(each.bytes_per_second),
                     each.uncertainty_seconds));
  for (const BuildTotal& build : application.builds)
    line("build", trimmed(name_of(build.kind) + " " + build.kernels), build.count, build.seconds);
  for (const CallTotal& wait : application.waits) line("wait", wait.name, wait.calls, wait.seconds);
  for (const CallTotal& call : application.calls) line("call", call.name, call.calls, call.seconds);
  for (const FailedCalls& calls : application.failed_calls)
    line("failed", trimmed(calls.function + " " + calls.error + " " + calls.kernel), calls.count,
         0);
  return text;
}

}  // namespace

std::string render_csv(const Report& report) {
  if (report.application && !report.application->changes.empty())
    return changes_csv(report.application->changes);
  if (report.application) return recording_csv(*report.application);
  if (report.results.empty()) return peaks_csv(report.peaks);
  std::vector<Result> results = report.results;
  append(results, report.limits);
  std::set<std::string> value_names;
  for (const Result& result : results) {
    for (const auto& value : values_of(result)) value_names.insert(value.first);
  }
  std::string text;
  for (const Result& result : results) {
    Cells cells{{"id", result.id},
                {"workload", result.workload},
                {"kernel", result.kernel},
                {"label", result.label},
                {"route", name_of(result.route)},
                {"build_cache", name_of(result.build_cache)},
                {"device", result.device.name},
                {"device_type", name_of(result.device.type)},
                {"threads", std::to_string(result.threads)},
                {"build_options", result.build_options},
                {"status", name_of(result.status)}};
    append(cells, figures_of(result));
    cells.emplace_back("message", result.message);
    auto values = values_of(result);
    for (const std::string& name : value_names) cells.emplace_back(name, values[name]);
    std::vector<std::string> heading;
    std::vector<std::string> line;
    for (const auto& [name, cell] : cells) {
      heading.push_back(text_cell(name));
      line.push_back(text_cell(cell));
    }
    if (text.empty()) text = join(heading, ",") + "\n";
    text += join(line, ",") + "\n";
  }
  return text;
}

}  // namespace cldyno
