// `devices`, `list` and `copy`, which run no kernel.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "engine/expand/device_choice.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"
#include "worker/client/runners.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

class DevicesCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command = *program.add_subcommand("devices", "List the devices and what each can do");
    Options options(command, "Options");
    options.value("--json", "FILE", files_.json, "Write JSON; - is standard output");
    options.html(files_);
    return *command.footer("Examples:\n  cldyno devices\n  cldyno devices --json -");
  }

  Exit run(const Words& words) override {
    claim_outputs(files_);
    const Inventory inventory = make_worker_runner()->devices();
    show_text(files_, join(words, " "),
              render_devices(inventory, choose_device(inventory, {}).index));
    if (!files_.json.empty()) deliver(files_.json, render_json(inventory));
    for (const std::string& notice : inventory.notices) print_notice(notice);
    return Exit::success;
  }

  ReportFiles files_;
};

class ListCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("list", "List the workloads, or one's kernels and variables");
    command.add_option("WORKLOAD", target_, "A built-in workload, or a .toml file")->type_name("");
    Options options(command, "Options");
    options.html(files_);
    options.flag("--names", names_only_,
                 "Print only the names of the workloads, or of the kernels");
    return *command.footer("Examples:\n  cldyno list\n  cldyno list iso3dfd");
  }

  Exit run(const Words& words) override {
    claim_outputs(files_);
    if (names_only_) {
      const auto names =
          target_.empty() ? builtin_workloads() : kernel_names(find_workload(target_));
      print(join(names, "\n") + "\n");
    } else if (target_.empty()) {
      const auto workloads = transformed(builtin_workloads(), find_workload);
      show_text(files_, join(words, " "), render_workloads(workloads));
    } else {
      show_text(files_, join(words, " "), one_workload());
    }
    return Exit::success;
  }

  [[nodiscard]] std::string one_workload() const {
    const Workload workload = find_workload(target_);
    std::vector<Kernel> kernels;
    for (const std::string& name : kernel_names(workload))
      append(kernels, find_kernels(workload, name));
    return render_workload(target_, workload, kernels);
  }

  std::string target_;
  ReportFiles files_;
  bool names_only_ = false;
};

class CopyCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("copy", "Copy a built-in workload into a folder, to edit it");
    command.add_option("WORKLOAD", name_, "A built-in workload")->required()->type_name("");
    command.add_option("FOLDER", folder_, "A new or empty folder (default my_WORKLOAD)")
        ->type_name("");
    return *command.footer(
        "Examples:\n  cldyno copy modulate\n  cldyno copy iso3dfd experiments/stencil");
  }

  Exit run(const Words& /*words*/) override {
    const std::string folder = folder_.empty() ? "my_" + name_ : folder_;
    const auto files = copy_workload(name_, folder);
    // A name without a slash could be taken for a built-in workload's.
    const std::string target = shell_word(contains(folder, '/') ? folder : "./" + folder);
    print(
        fmt::format("Copied {} to {}\n\nEdits take effect with no rebuild. Next:\n  cldyno list "
                    "{}\n  cldyno compare {}\n",
                    counted(files.size(), "file"), folder, target, target));
    return Exit::success;
  }

  std::string name_, folder_;
};

}  // namespace

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }
std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }
std::unique_ptr<Command> make_copy_command() { return std::make_unique<CopyCommand>(); }

}  // namespace cldyno
