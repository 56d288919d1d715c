#include "cli/definition.hpp"

#include "cli/examples.hpp"
#include "cli/option_groups.hpp"

namespace cldyno {
namespace {

void add_measuring_options(CLI::App& command, Invocation& invocation, bool sweeps) {
  Request& request = invocation.request;
  const std::string repeatable = sweeps ? "; repeatable" : "";
  add_target(command, request, sweeps);
  add_problem_options(command, request, repeatable);
  add_build_options(command, request, repeatable);
  add_verifying_options(command, request);

  Options precompiled(command, "Precompiled code");
  precompiled
      .value("--route", sweeps ? "R,..." : "R", request.routes,
             "source, binary, spirv or spir; times the first result, cold")
      ->check(offering("source,binary,spirv,spir"));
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
  command.add_option("FILE", request.target, "A .cl file, or with --kernel a workload")
      ->required()
      ->type_name("");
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
  what.value("--kernel", "K", request.kernels,
             "One of a workload's kernels, with the workload as FILE");
  what.value("--workload", "W", request.workload,
             "Whose variables it takes, if its header does not say");
  what.value("--preset", "NAME", request.preset, "A named set of the workload's bindings");
  what.value("--json", "FILE", invocation.json_path,
             "Write the summary as JSON; - is standard output");
  add_html_option(what, invocation);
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

void add_analyze_options(CLI::App& command, Invocation& invocation) {
  Request& request = invocation.request;
  Options simulating(command, "Simulating");
  simulating.value("--simulate-caches", "L2=512K,...", request.simulated_caches,
                   "Other sizes than the device's, for one instance of L1, L2 or L3");
  simulating
      .value("--simulation-budget", "SECONDS", request.simulation_seconds,
             "Time for each kernel, beyond which it is extrapolated (20)")
      ->transform(above_zero());
  add_measuring_options(command, invocation, true);
}

void add_peaks_options(CLI::App& command, Invocation& invocation) {
  Request& request = invocation.request;
  Options options(command, "Options");
  options.value("--device", "D", request.devices,
                "As for run; repeatable (the best device, and openmp)");
  options.value("--threads", "N", request.threads,
                "OpenMP threads, or compute units of a sub-device");
  options
      .value("--timeout", "SECONDS", request.timeout_seconds,
             "The limit for one build or launch (60)")
      ->transform(above_zero());
  add_report_options(options, invocation);
}

void add_saved_report_options(CLI::App& command, Invocation& invocation) {
  command
      .add_option("RESULTS", invocation.reports,
                  "Files from --json; later ones are held against the first")
      ->required()
      ->type_name("");
  Options options(command, "Options");
  options.flag("--fail-on-slowdown", invocation.fail_on_slowdown,
               "Exit with 7 if a row is slower, or no longer runs");
  options
      .value("--threshold", "PERCENT", invocation.threshold_percent,
             "The least difference that counts (5)")
      ->transform(above_zero());
  add_report_options(options, invocation);
}

}  // namespace

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands(std::function<bool(const CLI::App*)>());
}

std::vector<const CLI::Option*> shown_options(const CLI::App& command) {
  return command.get_options(
      [](const CLI::Option* option) { return !option->get_group().empty(); });
}

void define_commands(CLI::App& app, Invocation& invocation) {
  app.set_version_flag("--version", "cldyno " CLDYNO_VERSION, "Print the version and exit");
  app.require_subcommand(1);

  CLI::App& devices = *app.add_subcommand("devices", "List the devices and what each can do");
  Options(devices, "Options")
      .value("--json", "FILE", invocation.json_path, "Write JSON; - is standard output");
  add_html_option(Options(devices, "Options"), invocation);
  devices.footer("Examples:\n  cldyno devices\n  cldyno devices --json -");
  CLI::App& list =
      *app.add_subcommand("list", "List the workloads, or one's kernels and variables");
  list.add_option("WORKLOAD", invocation.request.target, "A built-in workload, or a .toml file")
      ->type_name("");
  add_html_option(Options(list, "Options"), invocation);
  Options(list, "Options")
      .flag("--names", invocation.names_only, "Print only the workloads' names, or the kernels'");
  list.footer("Examples:\n  cldyno list\n  cldyno list iso3dfd");
  CLI::App& copy =
      *app.add_subcommand("copy", "Copy a built-in workload into a folder, to edit it");
  copy.add_option("WORKLOAD", invocation.request.target, "A built-in workload")
      ->required()
      ->type_name("");
  copy.add_option("FOLDER", invocation.folder, "A new or empty folder (my_WORKLOAD)")
      ->type_name("");
  copy.footer("Examples:\n  cldyno copy modulate\n  cldyno copy iso3dfd experiments/stencil");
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
  add_peaks_options(
      *app.add_subcommand("peaks", "Measure a device's compute and bandwidth ceilings")
           ->footer(peaks_examples),
      invocation);
  add_analyze_options(
      *app.add_subcommand("analyze", "Explain what limits a kernel, and what to try next")
           ->footer(analyze_examples),
      invocation);
  add_saved_report_options(
      *app.add_subcommand("report", "Show or compare saved results")->footer(report_examples),
      invocation);
  std::string footer = std::string(main_examples) + "\n\nExit status:";
  for (const auto& [code, meaning] : exit_meanings)
    footer += fmt::format("\n  {:<5}{}", static_cast<int>(code), meaning);
  app.footer(footer);
}

}  // namespace cldyno
