

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "support/text.hpp"
#include "workload/workload_copy.hpp"

namespace cldyno {

Exit copy_command(const Invocation& invocation) {
  const std::string& name = invocation.request.target;
  const std::string folder = invocation.folder.empty() ? "my_" + name : invocation.folder;
  const auto files = copy_workload(name, folder);
  // A bare name could be a built-in's.
  const std::string target =
      shell_word(folder.find('/') == std::string::npos ? "./" + folder : folder);
  print(
      fmt::format("Copied {} to {}\n\nEdits take effect with no rebuild. Next:\n  cldyno list "
                  "{}\n  cldyno compare {}\n",
                  counted(files.size(), "file"), folder, target, target));
  return Exit::success;
}

}  // namespace cldyno
