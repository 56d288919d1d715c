#include <fmt/chrono.h>

#include <ctime>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "render/json.hpp"
#include "render/text.hpp"
#include "study/comparison.hpp"
#include "worker/runners.hpp"

namespace cldyno {
namespace {

void print_failures(const Report& report, bool single) {
  for (const auto* results : {&report.results, &report.limits}) {
    for (const Result& result : *results) {
      if (succeeded(result.status)) continue;
      const std::string row =
          trimmed(result.kernel + " " + result.label) + " on " + result.device.name;
      print_error((single && results == &report.results ? "" : row + ": ") + result.message);
    }
  }
}

}  // namespace

Exit compare_command(const Invocation& invocation) {
  const Request& request = invocation.request;
  if (request.single && (request.devices.size() > 1 || request.kernels.size() > 1)) {
    fail(Exit::usage, "run takes one --device and one --kernel; use compare for several");
  }
  const std::string& json_path = invocation.json_path;
  if (!json_path.empty() && json_path != "-") check_writable(json_path);
  const std::string started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));

  const auto runner = invocation.in_process ? make_in_process_runner() : make_worker_runner();
  Report report = run_comparison(request, *runner, {show_progress, print_notice});
  report.version = CLDYNO_VERSION;
  report.started = started;
  report.command = invocation.words;

  if (json_path != "-") print(request.single ? render_run(report) : render_comparison(report));
  print_failures(report, request.single);
  if (!json_path.empty()) deliver(json_path, render_json(report));
  return exit_of(report);
}

}  // namespace cldyno
