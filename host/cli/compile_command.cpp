// The options of `compile`, and where its output goes.
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"
#include "cli/experiment_options.hpp"
#include "cli/option_values.hpp"
#include "features/compile/compile.hpp"
#include "report/html/page.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "support/files.hpp"
#include "worker/client/runners.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

class CompileCommand final : public Command {
  CLI::App& define(CLI::App& program) override {
    CLI::App& command =
        *program.add_subcommand("compile", "Precompile a kernel, or show its assembly");
    command.add_option("FILE", text_.target, "A .cl file, or with --kernel a workload")
        ->required()
        ->type_name("");
    command.add_option("VALUES", text_.values, "Positional values and NAME=VALUE, as for run")
        ->type_name("");
    Options what(command, "What to make");
    what.value("--emit", "KIND", emit_,
               "binary, spirv, spir, llvm or asm; without it, only check that it builds")
        ->check(CLI::IsMember({"binary", "spirv", "spir", "llvm", "asm"}));
    what.value("-o,--output", "FILE", options_.destination,
               "Where to write it (default STEM.clb, or standard output for text)");
    what.flag("--raw", options_.raw, "Write the payload alone, for use in other programs");
    what.value("--device", "D", text_.devices, "As for run; spirv, spir and llvm need none");
    what.value("--kernel", "K", text_.kernels,
               "One of a workload's kernels, with the workload as FILE");
    what.value("--workload", "W", text_.workload,
               "The workload whose variables it takes, if its header names none");
    what.value("--preset", "NAME", text_.preset, "A named set of values from the workload");
    what.value("--json", "FILE", files_.json, "Write the summary as JSON; - is standard output");
    what.html(files_);
    add_build_options(command, text_, Sweeps::no);
    return *command.footer(compile_examples);
  }

  Exit run(const Words& /*words*/) override {
    if (text_.devices.size() > 1) fail(Exit::usage, "compile takes one --device; run it for each");
    if (!text_.kernels.empty()) take_kernel();
    options_.emit = parse_enum<Emit>(emit_, "kind");
    choose_destination();
    const Experiment experiment = parse_experiment(text_, "compile", Sweeps::no);
    check_files();

    const auto runner = make_worker_runner();
    Session session(*runner, console_observer(), {.build_cache = false});
    deliver_all(run_compilation(session, experiment, options_));
    return Exit::success;
  }

  [[nodiscard]] bool emits_text() const {
    return options_.emit == Emit::assembly || options_.emit == Emit::llvm;
  }

  // Rewrites `compile W --kernel K`, as other commands are written, to `compile K --workload W`.
  void take_kernel() {
    if (text_.kernels.size() > 1 || !text_.workload.empty())
      fail(Exit::usage,
           "compile takes one kernel of one workload; write `cldyno compile WORKLOAD --kernel K`");
    const Kernel kernel = find_kernels(find_workload(text_.target), text_.kernels.front()).front();
    if (!kernel.is_opencl())
      fail(Exit::usage, "{} is an OpenMP kernel, which is built in; choose an OpenCL one",
           kernel.name);
    text_.workload = std::exchange(text_.target, kernel.path);
    text_.kernels.clear();
  }

  // By default text goes to standard output, and code to a file that is named after the source.
  void choose_destination() {
    std::string& destination = options_.destination;
    if (options_.emit == Emit::nothing && (options_.raw || !destination.empty()))
      fail(Exit::usage,
           "without --emit nothing is written; add --emit binary, spirv, spir, llvm or asm");
    if (options_.emit == Emit::nothing || !destination.empty()) return;
    const std::map<Emit, std::string> raw{
        {Emit::binary, ".bin"}, {Emit::spirv, ".spv"}, {Emit::spir, ".bc"}};
    destination = emits_text() ? "-"
                               : std::filesystem::path(text_.target).stem().string() +
                                     (options_.raw ? raw.at(options_.emit) : ".clb");
  }

  void check_files() const {
    const std::string& destination = options_.destination;
    claim_outputs(files_, {.code = destination});
    for (const std::string& path : {destination, files_.json, files_.html}) {
      if (!path.empty() && path != "-") check_writable(path);
    }
    if (options_.raw && destination.ends_with(".clb"))
      fail(Exit::usage, "a raw payload is no .clb file; leave out --raw, or choose another name");
    if (!options_.raw && (destination.ends_with(".spv") || destination.ends_with(".bc")))
      print_notice(destination + " gets cldyno's wrapper; for use in other programs, add --raw");
  }

  void deliver_all(const Compilation& compilation) const {
    const std::string& destination = options_.destination;
    if (!destination.empty()) deliver(destination, compilation.output);
    if (!files_.json.empty()) deliver(files_.json, render_json(compilation));
    const std::string text = render_compilation(compilation, destination == "-" ? "" : destination);
    if (!files_.html.empty())
      deliver(
          files_.html,
          render_html_text(text_.target, emits_text() ? text + "\n" + compilation.output : text));
    if (destination == "-") {
      print_aside(text);
    } else if (!files_.take_standard_output()) {
      print(text);
    }
  }

  ExperimentText text_;
  CompileOptions options_;
  std::string emit_;
  ReportFiles files_;
};

}  // namespace

std::unique_ptr<Command> make_compile_command() { return std::make_unique<CompileCommand>(); }

}  // namespace cldyno
