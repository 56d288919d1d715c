#include "cli/outputs.hpp"

#include <set>

#include "cli/console.hpp"
#include "report/html/page.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

bool is_source(const std::filesystem::path& file) {
  constexpr std::array extensions{".cl", ".clh", ".ocl", ".opencl", ".h",  ".hpp", ".inc",
                                  ".c",  ".cc",  ".cpp", ".cu",     ".py", ".toml"};
  std::error_code missing;
  return contains(extensions, lowercase(file.extension().string())) &&
         std::filesystem::is_regular_file(file, missing);
}

bool is_json(const std::string& path) { return lowercase(path).ends_with(".json"); }

// An empty file holds nothing that could be lost.
bool is_earlier_export(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  return text.empty() || text.starts_with(winners_header_mark);
}

void print_failures(const Report& report) {
  // The only result of a command needs no name.
  const bool single = report.results.size() == 1 && report.kind != Report::Kind::comparison &&
                      report.kind != Report::Kind::check;
  for (const auto* results : {&report.results, &report.limits}) {
    for (const Result& result : *results) {
      if (succeeded(result.status) ||
          (report.kind == Report::Kind::check && result.status == Status::wrong))
        continue;
      const std::string name = result.name() + " on " + result.device.name;
      print_error((single && results == &report.results ? "" : name + ": ") + result.message);
    }
  }
}

std::string no_winner(const Report& report, const Search& search) {
  const std::string start =
      "there is no winner" + (search.label.empty() ? "" : " at " + search.label);
  if (!search.groups.empty())
    return start + ", since the configurations' outputs disagree; give --reference or --expect";
  const Result& first = report.results.at(search.first_result);
  return fmt::format(
      "{}, since every configuration failed; with {}: {}{}", start, first.label, first.message,
      first.status == Status::wrong
          ? "\nIf all are wrong, suspect the reference, or the geometry that it runs with"
          : "");
}

}  // namespace

Outputs::Outputs(const ReportFiles& files, std::vector<std::string> words,
                 const OtherOutputs& others)
    : words_(std::move(words)),
      destinations_{{files.json, render_json}, {files.csv, render_csv},
                    {files.html, render_html}, {files.trace, render_chrome_trace},
                    {files.t4, render_t4},     {files.markdown, render_markdown}},
      winners_(files.winners),
      started_(utc_now()),
      phases_(files.phases) {
  if (!winners_.empty() && !is_json(winners_) && !winners_.ends_with(".h") &&
      !winners_.ends_with(".hpp"))
    fail(Exit::usage, "--export {}: end the name in .json, or in .h for a C header", winners_);
  claim_outputs(files, others);
  if (!winners_.empty()) check_writable(winners_);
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
  report.command = words_;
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

void Outputs::finish(Report report, Text text) const {
  stamp(report);
  report.shows_phases = phases_;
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
  if (text == Text::standard_output && !contains(destinations_, "-", &Destination::path))
    attempt([&] { print_report(render_text(report)); });
  // A search's own text sums its failures up.
  if (report.searches.empty()) print_failures(report);
  for (const Search& search : report.searches) {
    if (!search.is_decided()) print_error(no_winner(report, search));
  }
  for (const Destination& to : destinations_) attempt([&] { deliver(to.path, to.render(report)); });
  if (!report.searches.empty()) attempt([&] { export_winners(report); });
  if (errors.empty()) return;
  for (std::size_t i = 0; i + 1 < errors.size(); ++i) print_error(errors[i].what());
  throw Error(errors.back());
}

void Outputs::export_winners(const Report& report) const {
  if (winners_.empty()) return;
  if (std::ranges::none_of(report.searches,
                           [](const Search& search) { return search.winner.has_value(); }))
    return print_notice(winners_ + " is not written, since there is no winner");
  const Winners winners = winners_of(report);
  write_file(winners_, is_json(winners_) ? render_json(winners)
                                         : render_winners_header(
                                               winners, std::filesystem::path(winners_).stem()));
}

bool ReportFiles::take_standard_output() const {
  return contains(std::array{json, csv, html, trace, t4, markdown}, "-");
}

void show_text(const ReportFiles& files, const std::string& title, const std::string& text) {
  if (!files.take_standard_output()) print(text);
  if (!files.html.empty()) deliver(files.html, render_html_text(title, text));
}

std::string shell_command(const std::vector<std::string>& words) {
  return "cldyno " + shell_line(words);
}

void claim_outputs(const ReportFiles& files, const OtherOutputs& others) {
  std::set<std::filesystem::path> seen;
  const auto claim = [&](const std::string& path, FileRole role) {
    if (path.empty()) return;
    std::error_code unreachable;  // that gets its own message later
    const auto file =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unreachable);
    if (!unreachable && !seen.insert(file).second)
      fail(Exit::usage, "two outputs go to {}; give each a file of its own", path);
    if (is_source(file) && (path != others.workload || file.extension() != ".toml") &&
        !(path == files.winners && is_earlier_export(file)))
      fail(Exit::usage,
           "writing {} would replace a file that this command reads, or another source file; "
           "choose another name",
           path);
    if (path != "-") claim_output(path, role);
  };
  for (const std::string& path : {files.json, files.csv, files.html, files.trace, files.t4,
                                  files.markdown, files.winners, others.workload, others.code})
    claim(path, FileRole::other);
  for (const Save& save : others.saves) claim(save.path, FileRole::buffer_contents);
}

}  // namespace cldyno
