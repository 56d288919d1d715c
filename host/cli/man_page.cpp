// The man page, generated from the definition of the commands.
#include "cli/command.hpp"
#include "cli/examples.hpp"
#include "cli/options.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

std::string roff_lines(std::string_view text) {
  std::string block = ".PP\n.nf\n";
  for (const std::string& line : lines_of(text)) block += roff(line) + "\n";
  return block + ".fi\n";
}

std::string roff_item(const std::string& term, const std::string& value,
                      const std::string& meaning) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(term), roff(value), roff(meaning));
}

std::string roff_command(const CLI::App& command) {
  std::string usage;
  std::string items;
  for (const CLI::Option* option : shown_options(command)) {
    if (option == command.get_help_ptr()) continue;
    const std::string name =
        option->get_positional() ? option->get_name(true) : option->get_name(false, true);
    if (option->get_positional()) {
      const std::string word = name + (option->get_items_expected_max() > 1 ? "..." : "");
      usage += option->get_required() ? " " + word : " [" + word + "]";
    }
    items += roff_item(name, option->get_option_text(), option->get_description());
  }
  return fmt::format(".SS cldyno {}{}\n{}.\n{}{}", command.get_name(), usage,
                     roff(command.get_description()), items, roff_lines(command.get_footer()));
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::string page =
      fmt::format(R"(.TH CLDYNO 1 "" "cldyno {}" "User Commands"
.nh
.ad l
.SH NAME
cldyno \- a dynamometer for OpenCL kernels
.SH SYNOPSIS
\fBcldyno\fR \fICOMMAND\fR [\fIARGUMENT\fR...] [\fIOPTION\fR...]
.SH DESCRIPTION
{}
It needs no host code.
{}.SH COMMANDS
)",
                  CLDYNO_VERSION, roff(app.get_description()), roff_lines(main_examples));
  for (const CLI::App* command : commands_of(app)) page += roff_command(*command);
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : exit_meanings)
    page += roff_item(std::to_string(static_cast<int>(code)), "", meaning);
  return page +
         ".SH SEE ALSO\nThe manual in share/doc/cldyno, under the prefix of the installation. Its "
         "page\ndocs/commands.md also lists the environment variables.\n";
}

}  // namespace cldyno
