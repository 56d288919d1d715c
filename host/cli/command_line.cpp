#include "cli/command_line.hpp"

#include "cli/console.hpp"
#include "cli/definition.hpp"
#include "cli/generated.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Ends the parsing, as a call for help does.
struct Generated {
  std::string text;
};

// CLI11 would only list what it did not expect.
void refuse_unknown(const CLI::App& app, const std::vector<std::string>& words) {
  std::vector<std::string> known;
  for (const CLI::App* command : commands_of(app)) {
    known.push_back(command->get_name());
    if (command->get_name() != words.front()) continue;
    std::vector<std::string> options;
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    }
    for (const std::string& word : words) {
      const std::string name = word.substr(0, word.find('='));
      if (name.starts_with("--") && !contains(options, name)) {
        fail(Exit::usage, "{} has no option {}{}", words.front(), name, suggestion(name, options));
      }
    }
    return;
  }
  fail(Exit::usage, "there is no command '{}'{}", words.front(), suggestion(words.front(), known));
}

}  // namespace

Invocation parse_command_line(int argc, char** argv) {
  Invocation invocation;
  invocation.request.words.assign(argv + 1, argv + argc);
  CLI::App app("cldyno builds, verifies, times, tunes and explains OpenCL kernels.", "cldyno");
  define_commands(app, invocation);
  // For the build, which installs them.
  app.add_flag_callback("--man-page", [&] { throw Generated{man_page(app)}; })
      ->group("")
      ->trigger_on_parse();
  app.add_flag_callback("--bash-completion", [&] { throw Generated{bash_completion(app)}; })
      ->group("")
      ->trigger_on_parse();

  try {
    if (invocation.request.words.empty()) throw CLI::CallForHelp();
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return {};
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return {};
  } catch (const Generated& file) {
    print(file.text);
    return {};
  } catch (const CLI::ParseError& error) {
    refuse_unknown(app, invocation.request.words);
    fail(Exit::usage, "{}; see `cldyno {} --help`", error.what(), invocation.request.words.front());
  }
  invocation.command = app.get_subcommands().front()->get_name();
  Request& request = invocation.request;
  request.narrow = !mentions("compare check", invocation.command);
  request.single = request.narrow && invocation.command != "analyze";
  request.draws = invocation.command == "analyze" ||
                  (!invocation.html_path.empty() && invocation.command != "tune");
  request.each_command = !invocation.trace_path.empty();
  return invocation;
}

}  // namespace cldyno
