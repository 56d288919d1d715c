#include <fmt/chrono.h>

#include <ctime>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "render/csv.hpp"
#include "render/json.hpp"
#include "render/text.hpp"
#include "study/comparison.hpp"
#include "study/options.hpp"
#include "worker/runners.hpp"

namespace cldyno {
namespace {

struct Destination {
  std::string path;
  std::string (*render)(const Report&);
};

void check_distinct(const Invocation& invocation) {
  std::vector<std::string> paths{invocation.json_path, invocation.csv_path};
  for (const std::string& save : invocation.request.saves)
    paths.push_back(split_binding(save).second);
  std::erase(paths, "");
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code unreachable;  // that gets its own message later
    const auto file =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
    if (!unreachable && !seen.insert(file).second)
      fail(Exit::usage, "two outputs go to {}; give each a file of its own", path);
  }
}

std::vector<Destination> destinations_of(const Invocation& invocation) {
  check_distinct(invocation);
  std::vector<Destination> destinations{{invocation.json_path, render_json},
                                        {invocation.csv_path, render_csv}};
  std::erase_if(destinations,
                [](const Destination& destination) { return destination.path.empty(); });
  for (const Destination& destination : destinations) {
    if (destination.path != "-") check_writable(destination.path);
  }
  return destinations;
}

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
  const auto destinations = destinations_of(invocation);
  const std::string started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  const auto save = [&](Report report) {
    report.version = CLDYNO_VERSION;
    report.started = started;
    report.command = invocation.words;
    for (const auto& [path, render] : destinations) {
      if (report.complete || (path != "-" && !is_stream(path))) deliver(path, render(report));
    }
  };
  Observer observer{show_progress, print_notice, {}};
  if (!request.single && !destinations.empty()) observer.on_round = save;

  const auto runner = invocation.in_process ? make_in_process_runner() : make_worker_runner();
  const Report report = run_comparison(request, *runner, observer);
  if (std::ranges::count(destinations, "-", &Destination::path) == 0) {
    print(request.single ? render_run(report) : render_comparison(report));
  }
  print_failures(report, request.single);
  save(report);
  return exit_of(report);
}

}  // namespace cldyno
