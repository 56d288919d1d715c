// The options of every command as JSON, for the Python package.
#include "cli/command.hpp"
#include "cli/options.hpp"
#include "support/text.hpp"

namespace cldyno {

std::string options_json(const CLI::App& app) {
  std::vector<std::string> commands;
  for (const CLI::App* command : commands_of(app)) {
    std::vector<std::string> rows;
    for (const CLI::Option* option : shown_options(*command)) {
      if (option->get_positional() || option == command->get_help_ptr()) continue;
      rows.push_back(fmt::format(R"(["{}", "{}", {}])", option->get_name(),
                                 option->get_option_text(), option->get_expected_max() > 1));
    }
    commands.push_back(fmt::format(R"("{}": [{}])", command->get_name(), join(rows)));
  }
  return "{" + join(commands, ",\n") + "}\n";
}

}  // namespace cldyno
