// The program's entry: parse the command line, and run the command that it names.

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/options.hpp"
#include "support/caller.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Throwing this ends the parsing, as a call for help does.
struct Generated {
  std::string text;
};

std::string option_hint(const CLI::App& app, const CLI::App& command, const std::string& name,
                        const Words& options) {
  Words owners;
  for (const CLI::App* other : commands_of(app)) {
    if (other->get_option_no_throw(name) != nullptr) owners.push_back(other->get_name());
  }
  if (!owners.empty()) return "; it belongs to " + join(owners);
  const auto nearest = nearest_name(name, options);
  return nearest ? "; did you mean '" + *nearest + "'?"
                 : "; see `cldyno " + command.get_name() + " --help`";
}

// Suggests a command or an option, where CLI11 would only list what it did not expect.
void refuse_unknown(const CLI::App& app, const Words& words) {
  std::vector<std::string> known;
  for (const CLI::App* command : commands_of(app)) {
    known.push_back(command->get_name());
    if (command->get_name() != words.front()) continue;
    std::vector<std::string> options;
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    }
    for (const std::string& word : words) {
      if (word == "--") break;
      const std::string name = word.substr(0, word.find('='));
      if (name.starts_with("--") && !contains(options, name))
        fail(Exit::usage, "{} has no option {}{}", words.front(), name,
             option_hint(app, *command, name, options));
    }
    return;
  }
  fail(Exit::usage, "there is no command '{}'{}", words.front(), suggestion(words.front(), known));
}

void describe_program(CLI::App& app) {
  std::string footer = std::string(main_examples) + "\n\nExit status:";
  for (const auto& [code, meaning] : exit_meanings)
    footer += fmt::format("\n  {:<5}{}", static_cast<int>(code), meaning);
  app.footer(footer);
  const auto add_generator = [&](const char* flag, std::string (*generate)(const CLI::App&)) {
    const auto callback = [&app, generate] { throw Generated{generate(app)}; };
    app.add_flag_callback(flag, callback)->group("")->trigger_on_parse();
  };
  // The build calls these two, and installs what they print.
  add_generator("--man-page", man_page);
  add_generator("--bash-completion", bash_completion);
  add_generator("--describe-options", options_json);
}

// Returns false if the words only asked for a text, which has then been printed.
bool parse(CLI::App& app, const Words& words) {
  try {
    if (words.empty()) throw CLI::CallForHelp();
    app.parse(Words(words.rbegin(), words.rend()));  // CLI11 takes them from the back
    return true;
  } catch (const CLI::CallForHelp&) {
    print(app.help());
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
  } catch (const Generated& file) {
    print(file.text);
  } catch (const CLI::ParseError& error) {
    refuse_unknown(app, words);
    fail(Exit::usage, "{}; see `cldyno {} --help`", error.what(), words.front());
  }
  return false;
}

Exit dispatch(const Words& words) {
  CLI::App app("cldyno builds, verifies, times, tunes and explains OpenCL kernels.", "cldyno");
  app.set_version_flag("--version", "cldyno " CLDYNO_VERSION, "Print the version and exit");
  app.require_subcommand(1);
  std::map<const CLI::App*, std::unique_ptr<Command>> commands;
  const auto add = [&](const char* task, auto... makers) {
    for (const auto make : {makers...}) {
      auto command = make();
      CLI::App& subcommand = *command->define(app).group(task);
      put_common_options_first(subcommand);
      commands[&subcommand] = std::move(command);
    }
  };
  add("Start from an application", make_record_command);
  add("Verify and time kernels", make_run_command, make_compare_command, make_check_command,
      make_report_command);
  add("Make a kernel faster", make_analyze_command, make_tune_command, make_compile_command);
  add("See what there is", make_devices_command, make_peaks_command, make_list_command,
      make_copy_command);
  describe_program(app);
  if (!parse(app, words)) return Exit::success;
  return commands.at(app.get_subcommands().front())->run(words);
}

}  // namespace

Exit run_command_line(const Words& words) {
  try {
    return dispatch(words);
  } catch (const Error& error) {
    std::string message = error.what();
    if (!error.missing_arguments().empty())
      message += has_caller() ? "; give your own values for" + error.missing_arguments() +
                                    ", in args or as keywords"
                              : "; put your own values in:\n  " + shell_command(words) +
                                    error.missing_arguments();
    print_error(message);
    return error.code();
  } catch (const std::bad_alloc&) {
    print_error("the host ran out of memory; use smaller sizes or free some memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return Exit::environment;
}

}  // namespace cldyno
