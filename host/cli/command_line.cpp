// The only file that sees CLI11, which is slow to compile.
#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"

namespace cldyno {
namespace {

constexpr const char* main_examples = R"(Examples:
  cldyno run iso3dfd 256 256 256 100         the wave stencil, on the best device
  cldyno run iso3dfd --kernel my_stencil.cl  your own kernel, verified and timed
  cldyno compare iso3dfd                     every rung, OpenMP beside OpenCL
  cldyno COMMAND --help                      a command's options and examples

Exit status: 0 success, 1 wrong result, 2 mistake in the command or a file, 3 build failed,
4 crashed or timed out, 5 the device cannot run it, 6 environment, 130 interrupted.)";

constexpr const char* run_examples = R"(Examples:
  cldyno run iso3dfd 256 256 256 100
  cldyno run iso3dfd 512 512 512 100 --device gpu --limit
  cldyno run iso3dfd --kernel my_stencil.cl -D WX=64 --verify all
  cldyno run iso3dfd --device openmp --threads 2 --json result.json
  cldyno run iso3dfd velocity=@model.npy h=20 dt=0.001 steps=500 --preset pulse --save prev=wave.png)";

constexpr const char* compare_examples = R"(Examples:
  cldyno compare iso3dfd
  cldyno compare iso3dfd --kernel 3_linear --kernel my_stencil.cl --device gpu
  cldyno compare iso3dfd nx=128,256 ny=nx nz=nx --kernel fastest --limit
  cldyno compare iso3dfd --kernel 3_linear -D WX=32,64 -D WY=2,8
  cldyno compare modulate width=256,1024,4096 height=width --kernel fastest --csv sizes.csv
  cldyno compare vecadd --kernel fastest --buffers copied,mapped --queue in-order,out-of-order
  cldyno compare acosh --build-options "" --build-options -cl-fast-relaxed-math
  cldyno compare iso3dfd --kernel fastest --threads 1,2)";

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

void add_measuring_options(CLI::App& command, Invocation& invocation, bool sweeps) {
  Request& request = invocation.request;
  const std::string repeatable = sweeps ? "; repeatable" : "";
  command.add_option("TARGET", request.target, "A built-in workload, or a workload's .toml file")
      ->required()
      ->type_name("");
  command
      .add_option("VALUES", request.values,
                  sweeps ? "Positional values and NAME=VALUE; commas sweep"
                         : "Positional values, NAME=VALUE and NAME=@FILE")
      ->type_name("");

  Options what(command, "What to run");
  what.value("--device", "D", request.devices,
             "best, gpu, cpu, openmp, an index or part of a name" + repeatable);
  what.value("--kernel", "K", request.kernels,
             "A kernel's name, a .cl file, or fastest" + repeatable);
  what.value("--preset", "NAME", request.preset, "A named set of the workload's bindings");
  what.value("--steps", "N", request.steps, "How many steps to run");
  what.value("--threads", "N", request.threads, "OpenMP threads, or compute units of a sub-device");

  Options how(command, "Building and launching");
  how.value("-D", "NAME[=VALUE]", request.defines, "Define a macro, or set a kernel's parameter");
  how.value("-I", "DIR", request.include_folders, "Look for includes here too");
  how.value("--build-options", "S", request.build_options,
            "Options for the OpenCL compiler" + repeatable);
  how.value("--entry", "NAME", request.entry, "The kernel function, if the file has several");
  how.value("--global", "E,E,E", request.global, "The global size, as expressions");
  how.value("--local", "E,E,E", request.local, "The work-group size, as expressions");
  how.value("--require", "E", request.require, "A condition on the parameters");
  how.value("--denormals", "MODE", request.denormals, "flush (default) or keep")
      ->check(CLI::IsMember({"flush", "keep"}));

  Options moving(command, "Sub-devices, buffers and queues");
  moving.value("--partition", "MODE", request.partition,
               "Make the sub-device equally (default), by counts, or by numa");
  moving.value("--buffers", "MODE", request.buffers,
               "Time the transfers too, with copied or mapped buffers");
  moving.value("--queue", "MODE", request.queue, "Time them on an in-order or out-of-order queue");
  moving.value("--chunks", "N", request.chunks, "Independent parts on an out-of-order queue (8)");

  Options measuring(command, "Measuring");
  measuring
      .value("--verify", "MODE", request.verify, "quick (default: a few steps), all steps, or off")
      ->check(CLI::IsMember({"quick", "all", "off"}));
  measuring.flag("--limit", request.limit,
                 "Also measure the bandwidth limit, and give the share of it");
  measuring.flag("--cold-caches", request.cold_caches, "Empty the caches before each sample");
  measuring.value("--samples", "N", request.samples, "Take exactly this many samples of each row")
      ->transform(above_zero());
  measuring
      .value("--budget", "SECONDS", request.budget_seconds, "Kernel time to spend on each row")
      ->transform(above_zero());
  measuring
      .value("--timeout", "SECONDS", request.timeout_seconds,
             "The limit for one build or launch (60)")
      ->transform(above_zero());
  measuring.flag("--in-process", invocation.in_process,
                 "Use no worker, for debuggers and profilers");

  Options output(command, "Output");
  output.value("--save", "NAME=FILE", request.saves, "Write a buffer as .npy, .raw, .png or .pgm");
  output.value("--slice", "AXIS[=N]", request.slice,
               "The plane that a picture shows (the strongest in y)");
  output.value("--json", "FILE", invocation.json_path,
               "Write the report as JSON; - is standard output");
  output.value("--csv", "FILE", invocation.csv_path, "Write it as CSV, a line a row");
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
  invocation.words.assign(argv + 1, argv + argc);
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
  app.footer(main_examples);

  try {
    if (invocation.words.empty()) throw CLI::CallForHelp();
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return {};
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return {};
  } catch (const CLI::ParseError& error) {
    refuse_unknown(app, invocation.words);
    fail(Exit::usage, "{}; see `cldyno {} --help`", error.what(), invocation.words.front());
  }
  invocation.command = app.get_subcommands().front()->get_name();
  invocation.request.single = invocation.command == "run";
  return invocation;
}

}  // namespace cldyno
