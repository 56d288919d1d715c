#include "cli/outputs.hpp"

#include <set>

#include "cli/console.hpp"
#include "engine/options.hpp"
#include "report/html/page.hpp"
#include "report/json/json.hpp"
#include "report/text/csv.hpp"
#include "report/text/renderers.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

void print_failures(const Report& report, bool single) {
  for (const auto* results : {&report.results, &report.limits}) {
    for (const Result& result : *results) {
      if (succeeded(result.status) || (result.inspection && result.status == Status::wrong))
        continue;
      const std::string row = result.name() + " on " + result.device.name;
      print_error((single && results == &report.results ? "" : row + ": ") + result.message);
    }
  }
}

std::string no_winner(const Report& report) {
  if (!report.searches.front().groups.empty())
    return "there is no winner, since the configurations' outputs disagree; give --reference or "
           "--expect";
  const Result& first = report.results.front();
  return fmt::format(
      "there is no winner, since every configuration failed; with {}: {}{}", first.label,
      first.message,
      first.status == Status::wrong
          ? "\nIf all are wrong, suspect the reference, or the geometry that it runs with"
          : "");
}

}  // namespace

Outputs::Outputs(const Invocation& invocation)
    : invocation_(invocation),
      destinations_{{invocation.json_path, render_json},
                    {invocation.csv_path, render_csv},
                    {invocation.html_path, render_html},
                    {invocation.trace_path, render_chrome_trace},
                    {invocation.t4_path, render_t4}},
      started_(utc_now()) {
  check_distinct(invocation);
  std::erase_if(destinations_,
                [](const Destination& destination) { return destination.path.empty(); });
  for (const Destination& destination : destinations_) {
    if (destination.path != "-") check_writable(destination.path);
  }
}

void Outputs::stamp(Report& report) const {
  if (!report.version.empty()) return;
  report.version = CLDYNO_VERSION;
  report.started = started_;
  report.command = invocation_.request.words;
}

void Outputs::save(Report report) const {
  stamp(report);
  for (const auto& [path, render] : destinations_) {
    try {
      if (path != "-" && !is_stream(path)) write_file(path, render(report));
    } catch (const Error&) {
      // The run goes on. If the whole report cannot be written either, finish() says why.
    }
  }
}

void Outputs::finish(Report report) const {
  stamp(report);
  // An output that cannot be written must not cost the others.
  std::vector<Error> errors;
  errors.reserve(report.unsaved.size());
  for (const std::string& why : report.unsaved) errors.emplace_back(Exit::environment, why);
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      errors.push_back(error);
    }
  };
  if (std::ranges::count(destinations_, "-", &Destination::path) == 0)
    attempt([&] { print_report(render_text(report)); });
  // A search's own text sums its failures up.
  if (report.searches.empty())
    print_failures(report, report.results.size() == 1 && invocation_.request.narrow);
  if (!report.searches.empty() && !report.searches.front().winner) print_error(no_winner(report));
  for (const Destination& to : destinations_) attempt([&] { deliver(to.path, to.render(report)); });
  if (errors.empty()) return;
  for (std::size_t i = 0; i + 1 < errors.size(); ++i) print_error(errors[i].what());
  throw Error(errors.back());
}

void show_text(const Invocation& invocation, const std::string& text) {
  if (invocation.json_path != "-" && invocation.html_path != "-") print(text);
  if (!invocation.html_path.empty())
    deliver(invocation.html_path, render_html_text(join(invocation.request.words, " "), text));
}

void check_distinct(const Invocation& invocation) {
  const Request& request = invocation.request;
  std::vector<std::string> paths{invocation.json_path,  invocation.csv_path, invocation.html_path,
                                 invocation.trace_path, invocation.t4_path,  request.output,
                                 request.write_workload};
  for (const std::string& save : request.saves) paths.push_back(split_binding(save).second);
  std::erase(paths, "");
  std::vector<std::string> sources{request.target, request.reference, request.source,
                                   request.replay};
  for (const std::string& text : request.expect) {
    const std::string file = split_binding(text).second;
    sources.push_back(file.substr(file.starts_with('@') ? 1 : 0));
  }
  append(sources, request.kernels);
  append(sources, invocation.reports);
  std::set<std::filesystem::path> seen;
  for (const std::string& path : paths) {
    std::error_code unreachable;  // that gets its own message later
    const auto file =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
    if (!unreachable && !seen.insert(file).second)
      fail(Exit::usage, "two outputs go to {}; give each a file of its own", path);
    for (const std::string& source : sources) {
      if (std::filesystem::equivalent(source, path, unreachable))
        fail(Exit::usage,
             "writing {} would replace a file that this command reads; choose another name", path);
    }
  }
}

std::unique_ptr<Runner> make_runner(const Invocation& invocation) {
  return invocation.in_process ? make_in_process_runner() : make_worker_runner();
}

}  // namespace cldyno
