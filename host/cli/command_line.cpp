// The only file that sees CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/examples.hpp"

namespace cldyno {
namespace {

// Adds options under one heading of the help.
class Options {
 public:
  Options(CLI::App& command, std::string heading)
      : command_(command), heading_(std::move(heading)) {}

  template <class T>
  CLI::Option* value(const std::string& name, const std::string& placeholder, T& target,
                     const std::string& help) {
    // Without this a repeatable option would swallow the positional values after it.
    return command_.add_option(name, target, help)
        ->group(heading_)
        ->option_text(placeholder)
        ->allow_extra_args(false);
  }
  void flag(const std::string& name, bool& target, const std::string& help) {
    command_.add_flag(name, target, help)->group(heading_);
  }

 private:
  CLI::App& command_;
  std::string heading_;
};

CLI::Validator above_zero() {
  return {[](std::string& text) {
            text.erase(0, text.find_first_not_of('0'));  // CLI11 would read 010 as octal
            const double value = std::strtod(text.c_str(), nullptr);
            return value > 0 && value <= 1e6 ? "" : "give a number above 0, and at most 1000000";
          },
          ""};
}

void add_target(CLI::App& command, Request& request, bool sweeps) {
  command
      .add_option("TARGET", request.target,
                  "A built-in workload, a workload's .toml file, or a kernel's .cl or .clb file")
      ->required()
      ->type_name("");
  command
      .add_option("VALUES", request.values,
                  sweeps ? "Positional values and NAME=VALUE; commas sweep"
                         : "Positional values, NAME=VALUE and NAME=@FILE")
      ->type_name("");
}

void add_problem_options(CLI::App& command, Request& request, const std::string& repeatable) {
  Options what(command, "What to run");
  what.value("--device", "D", request.devices,
             "best, gpu, cpu, openmp, an index or part of a name" + repeatable);
  what.value("--kernel", "K", request.kernels,
             "A kernel's name, its file, or fastest" + repeatable);
  what.value("--preset", "NAME", request.preset, "A named set of the workload's bindings");
  what.value("--steps", "N", request.steps, "How many steps to run");
  what.value("--swap", "A,B", request.swap, "Exchange two buffers after every step");
  what.value("--type", "NAME=TYPE", request.types,
             "What a buffer of structs is made of, such as float");
}

void add_build_options(CLI::App& command, Request& request, const std::string& repeatable) {
  Options how(command, "Building and launching");
  how.value("-D", "NAME[=VALUE]", request.defines, "Define a macro, or set a kernel's parameter");
  how.value("-I", "DIR", request.include_folders, "Look for includes here too");
  how.value("--build-options", "S", request.build_options,
            "Options for the OpenCL compiler" + repeatable);
  how.value("--entry", "NAME", request.entries, "The kernel function; repeated, a sequence");
  how.value("--global", "E,E,E", request.globals,
            "The global size, as expressions; once, or for each entry");
  how.value("--local", "E,E,E", request.locals, "The work-group size, likewise");
  how.value("--require", "E", request.require, "A condition on the parameters");
  how.value("--denormals", "MODE", request.denormals, "flush (default) or keep")
      ->check(CLI::IsMember({"flush", "keep"}));
  how.value("--timeout", "SECONDS", request.timeout_seconds,
            "The limit for one build or launch (60)")
      ->transform(above_zero());
  how.flag("--no-cache", request.no_cache, "Neither read nor write the build cache");
  how.flag("--no-tuned", request.no_tuned, "Ignore the values that tune has stored");
}

void add_verifying_options(CLI::App& command, Request& request) {
  Options verifying(command, "Verifying");
  verifying.value("--reference", "FILE.cl", request.reference,
                  "A plain kernel that computes the same");
  verifying.value("--expect", "NAME=FILE", request.expect,
                  "What a buffer must hold after all steps");
  verifying.value("--outputs", "A,B", request.outputs,
                  "The buffers to compare (all that can be written)");
  verifying.value("--tolerance", "E", request.tolerance,
                  "The error allowed a step, as a share of the largest value");
  verifying.value("--ulp", "N", request.ulp,
                  "The error allowed in each value, in units of its last place");
  verifying
      .value("--verify", "MODE", request.verify,
             "quick (default: the first steps), all steps, or off")
      ->check(CLI::IsMember({"quick", "all", "off"}));
}

void add_moving_options(CLI::App& command, Request& request) {
  Options moving(command, "Sub-devices, buffers and queues");
  moving.value("--threads", "N", request.threads,
               "OpenMP threads, or compute units of a sub-device");
  moving.value("--partition", "MODE", request.partition,
               "Make the sub-device equally (default), by counts, or by numa");
  moving.value("--buffers", "MODE", request.buffers,
               "Time the transfers too, with copied or mapped buffers");
  moving.value("--queue", "MODE", request.queue, "Time them on an in-order or out-of-order queue");
  moving.value("--chunks", "N", request.chunks, "Independent parts on an out-of-order queue (8)");
}

void add_work_options(Options measuring, Request& request) {
  measuring.value("--items", "E", request.items, "The problem's elements a step, for rates");
  measuring.value("--flops", "E", request.flops, "Floating-point operations for each item");
  measuring.value("--bytes", "E", request.bytes, "Bytes moved for each item");
}

void add_report_options(Options output, Invocation& invocation) {
  output.value("--json", "FILE", invocation.json_path,
               "Write the report as JSON; - is standard output");
  output.value("--csv", "FILE", invocation.csv_path, "Write it as CSV, a line a row");
}

void add_measuring_options(CLI::App& command, Invocation& invocation, bool sweeps) {
  Request& request = invocation.request;
  const std::string repeatable = sweeps ? "; repeatable" : "";
  add_target(command, request, sweeps);
  add_problem_options(command, request, repeatable);
  add_build_options(command, request, repeatable);
  add_verifying_options(command, request);

  Options precompiled(command, "Precompiled code");
  precompiled.value("--route", sweeps ? "R,..." : "R", request.routes,
                    "source, binary, spirv or spir; times the first result, cold");
  precompiled.value("--arguments", "NAME[:TYPE],...", request.arguments,
                    "The arguments of a bare .spv, .bc or .ir file, in order");
  precompiled.value("--source", "FILE.cl", request.source, "Or its source, to take them from");

  add_moving_options(command, request);

  Options measuring(command, "Measuring");
  add_work_options(measuring, request);
  measuring.flag("--limit", request.limit,
                 "Also measure the bandwidth limit, and give the share of it");
  measuring.flag("--cold-caches", request.cold_caches, "Empty the caches before each sample");
  measuring.value("--samples", "N", request.samples, "Take exactly this many samples of each row")
      ->transform(above_zero());
  measuring
      .value("--budget", "SECONDS", request.budget_seconds, "Kernel time to spend on each row")
      ->transform(above_zero());
  measuring.flag("--in-process", invocation.in_process,
                 "Use no worker, for debuggers and profilers");

  Options output(command, "Output");
  output.value("--save", "NAME=FILE", request.saves, "Write a buffer as .npy, .raw, .png or .pgm");
  output.value("--slice", "AXIS[=N]", request.slice,
               "The plane that a picture shows (the strongest in y)");
  if (!sweeps)
    output.value("--write-workload", "FILE", request.write_workload,
                 "Write this command as a workload .toml");
  add_report_options(output, invocation);
}

void add_compile_options(CLI::App& command, Invocation& invocation) {
  Request& request = invocation.request;
  command.add_option("FILE", request.target, "A .cl file")->required()->type_name("");
  command.add_option("VALUES", request.values, "Positional values and NAME=VALUE, as for run")
      ->type_name("");
  Options what(command, "What to make");
  what.value("--emit", "KIND", request.emit,
             "binary, spirv, spir, llvm or asm; without it, only check that it builds")
      ->check(CLI::IsMember({"binary", "spirv", "spir", "llvm", "asm"}));
  what.value("-o,--output", "FILE", request.output,
             "Where to write it (STEM.clb, or standard output for text)");
  what.flag("--raw", request.raw, "Write the bare payload, for use in other programs");
  what.value("--device", "D", request.devices, "As for run; spirv, spir and llvm need none");
  what.value("--workload", "W", request.workload,
             "Whose variables it takes, if its header does not say");
  what.value("--preset", "NAME", request.preset, "A named set of the workload's bindings");
  what.value("--json", "FILE", invocation.json_path,
             "Write the summary as JSON; - is standard output");
  add_build_options(command, request, "");
}

void add_tune_options(CLI::App& command, Invocation& invocation) {
  Request& request = invocation.request;
  add_target(command, request, false);
  Options search(command, "Searching");
  search.value("--budget", "B", request.search_budget,
               "Seconds (120), or such as 5min, 200trials or all");
  search.value("--seed", "N", request.seed, "Of the search's random choices (1)");
  search
      .value("--samples", "N", request.samples,
             "Sample every configuration this often, and drop none early")
      ->transform(above_zero());
  search.flag("--restart", request.restart, "Forget an interrupted search");
  search.value("--replay", "FILE", request.replay,
               "Run nothing, and take the times from a whole search's JSON");
  search.flag("--cold-caches", request.cold_caches, "Empty the caches before each sample");
  add_work_options(search, request);
  add_problem_options(command, request, "");
  add_build_options(command, request, "");
  add_verifying_options(command, request);
  add_moving_options(command, request);
  Options output(command, "Output");
  add_report_options(output, invocation);
  output.value("--t4", "FILE", invocation.t4_path,
               "Write it in the T4 format of auto-tuning results");
}

void add_check_options(CLI::App& command, Invocation& invocation) {
  Request& request = invocation.request;
  add_target(command, request, true);
  add_problem_options(command, request, "; repeatable");
  add_build_options(command, request, "; repeatable");
  // These have no effect here. They are taken so that `check` can replace `run` in any command.
  Options ignored(command, "");
  for (const char* name : {"--reference", "--expect", "--outputs", "--tolerance", "--ulp"})
    ignored.value(name, "", invocation.ignored, "");
  Options measuring(command, "Checking");
  add_work_options(ignored, request);
  measuring
      .value("--budget", "SECONDS", request.budget_seconds,
             "Time to spend simulating each kernel (10)")
      ->transform(above_zero());
  add_report_options(measuring, invocation);
}

// CLI11 would only list what it did not expect.
void refuse_unknown(const CLI::App& app, const std::vector<std::string>& words) {
  const auto commands = app.get_subcommands(std::function<bool(const CLI::App*)>());
  std::vector<std::string> known;
  for (const CLI::App* command : commands) {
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
  CLI::App app("cldyno builds, verifies and times OpenCL kernels, beside OpenMP.", "cldyno");
  app.set_version_flag("--version", "cldyno " CLDYNO_VERSION, "Print the version and exit");
  app.require_subcommand(1);

  CLI::App& devices = *app.add_subcommand("devices", "List the devices and what each can do");
  Options(devices, "Options")
      .value("--json", "FILE", invocation.json_path, "Write JSON; - is standard output");
  devices.footer("Examples:\n  cldyno devices\n  cldyno devices --json -");
  CLI::App& list =
      *app.add_subcommand("list", "List the workloads, or one's kernels and variables");
  list.add_option("WORKLOAD", invocation.request.target, "A built-in workload, or a .toml file")
      ->type_name("");
  list.footer("Examples:\n  cldyno list\n  cldyno list iso3dfd");
  add_measuring_options(
      *app.add_subcommand("run", "Build, verify and time one kernel")->footer(run_examples),
      invocation, false);
  add_measuring_options(*app.add_subcommand("compare", "Rank kernels, devices and swept values")
                             ->footer(compare_examples),
                        invocation, true);
  add_compile_options(*app.add_subcommand("compile", "Precompile a kernel, or show its assembly")
                           ->footer(compile_examples),
                      invocation);
  add_tune_options(*app.add_subcommand("tune", "Search a kernel's parameters, and store the winner")
                        ->footer(tune_examples),
                   invocation);
  add_check_options(
      *app.add_subcommand("check", "Find stray accesses, races and diverging barriers")
           ->footer(check_examples),
      invocation);
  app.footer(main_examples);

  try {
    if (invocation.request.words.empty()) throw CLI::CallForHelp();
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return {};
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return {};
  } catch (const CLI::ParseError& error) {
    refuse_unknown(app, invocation.request.words);
    fail(Exit::usage, "{}; see `cldyno {} --help`", error.what(), invocation.request.words.front());
  }
  invocation.command = app.get_subcommands().front()->get_name();
  invocation.request.single = invocation.command != "compare" && invocation.command != "check";
  return invocation;
}

}  // namespace cldyno
