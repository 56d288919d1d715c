// The T4 format, version 1.0.0, which auto-tuners share. Its times are in milliseconds.
#include <array>

#include "report/json/json.hpp"
#include "report/json/result_fields.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

Json t4_result(const Result& result, const Report& report) {
  // The names are in the order of Status.
  constexpr std::array invalidity{"correct", "correct", "correctness", "constraints",
                                  "compile", "runtime", "timeout"};
  Json runtimes = Json::array();
  Json measurements = Json::array();
  Json times = Json::object();
  if (const auto& measured = result.measurement) {
    for (const double seconds : measured->samples)
      runtimes.push_back(1e3 * seconds / static_cast<double>(measured->steps_timed));
    measurements.push_back(
        {{"name", "time"}, {"value", 1e3 * measured->step_seconds}, {"unit", "ms"}});
    for (const auto& [name, seconds] : result.launch_times())
      measurements.push_back({{"name", "time." + name}, {"value", 1e3 * seconds}, {"unit", "ms"}});
    times["compilation_time"] = 1e3 * measured->startup_seconds;
  }
  times["runtimes"] = runtimes;
  // The format has no word for a result that nothing has verified.
  measurements.push_back({{"name", "status"}, {"value", name_of(result.status)}, {"unit", ""}});
  measurements.push_back({{"name", "device"}, {"value", result.device.name}, {"unit", ""}});
  return {{"timestamp", report.started},
          {"configuration", json_of(result)["params"]},
          {"objectives", Json::array({"time"})},
          {"times", times},
          {"invalidity", invalidity.at(static_cast<std::size_t>(result.status))},
          {"correctness", succeeded(result.status) ? 1 : 0},
          {"measurements", measurements}};
}

}  // namespace

std::string render_t4(const Report& report) {
  Json results = Json::array();
  // A rival is no point of the search space, and the format has no place for anything else.
  std::vector<std::size_t> rivals;
  for (const Search& search : report.searches) append(rivals, search.rivals);
  for (std::size_t i = 0; i < report.results.size(); ++i) {
    if (!contains(rivals, i)) results.push_back(t4_result(report.results[i], report));
  }
  return json_text({{"schema_version", "1.0.0"},
                    {"metadata", {{"timeunit", "milliseconds"}}},
                    {"results", results}});
}

}  // namespace cldyno
