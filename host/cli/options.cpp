#include "cli/options.hpp"

namespace cldyno {

CLI::Validator Options::above_zero() {
  return {[](std::string& text) {
            text.erase(0, text.find_first_not_of('0'));  // CLI11 would read 010 as octal
            const double value = std::strtod(text.c_str(), nullptr);
            return value > 0 && value <= 1e6 ? "" : "give a number above 0, and at most 1000000";
          },
          ""};
}

void Options::html(ReportFiles& files) {
  value("--html", "FILE", files.html, "Write it as a page that works offline");
}

void Options::phases(ReportFiles& files) {
  flag("--phases", files.phases, "Show where the time went, and the times of events");
}

void Options::exported_winners(ReportFiles& files) {
  value("--export", "FILE", files.winners,
        "Write the winners of tune as .json, or as a C header .h");
}

void Options::report_files(ReportFiles& files) {
  value("--json", "FILE", files.json, "Write the report as JSON; - is standard output");
  value("--csv", "FILE", files.csv, "Write its table as CSV");
  html(files);
  value("--markdown", "FILE", files.markdown, "Write its table as Markdown, for a pull request");
  value("--trace", "FILE", files.trace, "Write its timeline as a Chrome trace, for Perfetto");
}

CLI::Validator offering(const std::string& words) {
  return {[](const std::string&) { return std::string(); }, "{" + words + "}"};
}

void put_common_options_first(CLI::App& command) {
  constexpr std::size_t short_help = 20;
  if (shown_options(command).size() <= short_help) return;
  // The help's headings stand in the order of their first options, and --help is the very first.
  for (const char* name :
       {"--help", "--device", "--kernel", "-D", "--global", "--local", "--reference", "--expect",
        "--emit", "--output", "--budget", "--fail-on-slowdown", "--json", "--html"}) {
    if (CLI::Option* option = command.get_option_no_throw(name)) option->group("Common options");
  }
}

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands(std::function<bool(const CLI::App*)>());
}

std::vector<const CLI::Option*> shown_options(const CLI::App& command) {
  return command.get_options(
      [](const CLI::Option* option) { return !option->get_group().empty(); });
}

}  // namespace cldyno
