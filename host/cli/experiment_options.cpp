#include "cli/experiment_options.hpp"

#include "cli/outputs.hpp"
#include "features/record/capture.hpp"
#include "support/text.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {
namespace {

// Returns the command with `bindings` in place of those among `values`, and without the options
// that would overwrite the user's files.
std::string command_with(const std::vector<std::string>& words,
                         const std::vector<std::string>& values, const Bindings& bindings) {
  const auto writers = words_of("--save --write-workload --json --csv --html --markdown --trace");
  std::vector<std::string> changed;
  std::vector<std::string> added = keys_of(bindings);
  const auto bound = [&](const std::string& name) {
    return name + "=" + bindings.at(name).spelling();
  };
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string name = word->substr(0, word->find('='));
    if (contains(writers, name)) {
      if (name == *word && word + 1 != words.end()) ++word;
      continue;
    }
    const bool is_binding = name != *word && contains(added, name) && contains(values, *word);
    changed.push_back(is_binding ? bound(name) : *word);
    if (is_binding) std::erase(added, name);
  }
  append(changed, transformed(added, bound));
  return shell_command(changed);
}

std::string if_repeatable(Sweeps sweeps) { return sweeps == Sweeps::yes ? "; repeatable" : ""; }

}  // namespace

void add_target(CLI::App& command, ExperimentText& text, Sweeps sweeps) {
  command
      .add_option("TARGET", text.target,
                  "A built-in workload, a workload's .toml file, or a kernel's .cl or .clb file")
      ->required()
      ->type_name("");
  command
      .add_option("VALUES", text.values,
                  sweeps != Sweeps::no ? "Positional values and NAME=VALUE; commas sweep"
                                       : "Positional values, NAME=VALUE and NAME=@FILE")
      ->type_name("");
}

void add_problem_options(CLI::App& command, ExperimentText& text, Sweeps sweeps) {
  Options what(command, "What to run");
  what.value("--device", "D", text.devices,
             "best, gpu, cpu, openmp, an index or part of a name" + if_repeatable(sweeps));
  what.value("--kernel", "K", text.kernels,
             std::string("A kernel's name, its file, or fastest") +
                 (sweeps == Sweeps::yes ? "; or all; repeatable" : ""));
  what.value("--preset", "NAME", text.preset, "A named set of values from the workload");
  what.value("--steps", "N", text.steps, "How many steps to run");
  what.value("--swap", "A,B", text.swap, "Exchange two buffers after every step");
  what.value("--type", "NAME=TYPE", text.types,
             "What a char*, uchar* or void* points to, such as float");
  what.value("--image", "NAME=ORDER,TYPE", text.images,
             "The format of an image, such as rgba,unorm_int8");
}

void add_build_options(CLI::App& command, ExperimentText& text, Sweeps sweeps) {
  Options how(command, "Building and launching");
  how.value("-D", "NAME[=VALUE]", text.defines, "Define a macro, or set a kernel's parameter");
  how.value("-I", "DIR", text.include_folders, "Look for includes here too");
  how.value("--prelude", "FILE", text.preludes,
            "Source to compile in front of the kernel's file; repeatable");
  how.value("--build-options", "S", text.build_options,
            "Options for the OpenCL compiler" + if_repeatable(sweeps));
  how.value("--entry", "NAME", text.entries, "The kernel function; repeat it for a sequence");
  how.value("--global", "E,E,E", text.globals,
            "The global size, as expressions; once, or for each entry");
  how.value("--local", "E,E,E", text.locals,
            "The work-group size, or 0 for the driver's choice; once, or for each entry");
  how.value("--offset", "E,E,E", text.offsets, "The global offset; once, or for each entry");
  how.value("--require", "E", text.require, "A condition that the parameters must meet");
  how.value("--denormals", "MODE", text.denormals, "flush, or keep as the driver does (default)")
      ->check(CLI::IsMember(all_names<Denormals>()));
  how.amount("--timeout", "SECONDS", text.timeout_seconds,
             "The time limit for one build or launch (default 60)");
  how.flag("--no-cache", text.no_cache, "Neither read nor write the build cache");
  how.flag("--no-tuned", text.no_tuned, "Ignore the values that tune has stored");
  if (sweeps != Sweeps::defines)
    how.flag("--nearest-tuned", text.nearest_tuned,
             "Use the winner of another size or an earlier source, if it verifies");
}

Options add_verifying_options(CLI::App& command, ExperimentText& text) {
  Options verifying(command, "Verifying");
  verifying.value("--reference", "FILE.cl[:ENTRY]", text.reference,
                  "A plain kernel that computes the same outputs");
  verifying.value("--expect", "NAME=FILE", text.expect, "What a buffer must hold after all steps");
  verifying.value("--checker", "PROGRAM", text.checker,
                  "A program that judges the outputs, given a folder of .npy files");
  verifying.value("--outputs", "A,B", text.outputs,
                  "The buffers to compare (default: all that the kernel can write)");
  verifying.value("--match", "NAME=MODE", text.match,
                  "What of an output must agree: each (default), sum or unordered");
  verifying.value("--rtol", "[NAME=]E", text.rtol,
                  "The error allowed in each value, as a fraction of it");
  verifying.value("--atol", "[NAME=]E", text.atol,
                  "The absolute error allowed in each value, added to that");
  verifying.value("--tolerance", "E", text.tolerance,
                  "The error allowed per step, as a fraction of the largest value");
  verifying.value("--ulp", "N", text.ulp,
                  "The error allowed in each value, in units in the last place");
  verifying
      .value("--verify", "MODE", text.verify, "quick (default: the first steps), all steps, or off")
      ->check(CLI::IsMember(all_names<VerifyMode>()));
  verifying.flag("--strict", text.strict, "Exit with 8 if anything is unverified or inconclusive");
  return verifying;
}

void add_no_check(Options group, bool& no_check) {
  group.flag("--no-check", no_check, "Do not look for races and bad accesses in the simulator");
}

void add_placement_options(CLI::App& command, ExperimentText& text) {
  Options placing(command, "Sub-devices, buffers and queues");
  placing.value("--threads", "N", text.threads, "OpenMP threads, or compute units of a sub-device");
  placing
      .value("--partition", "MODE", text.partitions,
             "Make the sub-device equally (default), by counts, or by numa")
      ->check(offering("equally,counts,numa"));
  placing
      .value("--buffers", "MODE", text.buffers,
             "Measure the end-to-end time, with copied or mapped buffers")
      ->check(offering(join(all_names<BufferMode>(), ",")));
  placing
      .value("--queue", "MODE", text.queues,
             "Measure the end-to-end time on an in-order or out-of-order queue")
      ->check(offering(join(all_names<QueueMode>(), ",")));
  placing.value("--chunks", "N", text.chunks,
                "Independent parts on an out-of-order queue (default 8)");
}

void add_work_options(Options group, ExperimentText& text) {
  group.value("--items", "E", text.items, "The problem's elements per step, for rates");
  group.value("--flops", "E", text.flops, "Floating-point operations per element");
  group.value("--bytes", "E", text.bytes, "Bytes moved per element");
}

Options MeasuringOptions::add_to(CLI::App& command, Sweeps sweeps) {
  add_target(command, text, sweeps);
  add_problem_options(command, text, sweeps);
  add_build_options(command, text, sweeps);
  add_no_check(add_verifying_options(command, text), text.no_check);

  Options precompiled(command, "Precompiled code");
  precompiled
      .value("--route", sweeps == Sweeps::yes ? "R,..." : "R", text.routes,
             "source, binary, spirv or spir; also measures the start-up latency")
      ->check(offering(join(all_names<Route>(), ",")));
  precompiled.value("--arguments", "NAME[:TYPE],...", text.arguments,
                    "The arguments of a raw .spv, .bc or .ir file, in order");
  precompiled.value("--source", "FILE.cl", text.source,
                    "The source of such a file, to take its arguments from");
  add_placement_options(command, text);

  Options measuring(command, "Measuring");
  add_work_options(measuring, text);
  measuring.flag("--limit", comparison.limit,
                 "Also measure the peak bandwidth, and report the fraction reached");
  measuring.flag("--cold-caches", text.cold_caches, "Empty the caches before each sample");
  measuring.amount("--samples", "N", comparison.sampling.samples,
                   "Take exactly this many samples of each configuration");
  measuring.amount("--budget", "SECONDS", comparison.sampling.budget_seconds,
                   "Kernel time to spend on each configuration");
  measuring.flag("--in-process", in_process, "Use no worker process, for debuggers and profilers");

  Options output(command, "Output");
  output.value("--save", "NAME=FILE", text.saves, "Write a buffer as .npy, .raw, .png or .pgm");
  output.value("--slice", "AXIS[=N]", text.slice,
               "The plane that a picture shows (default: the y plane with the most energy)");
  output.phases(files);
  output.report_files(files);
  return output;
}

Experiment MeasuringOptions::experiment(const std::string& command, Sweeps sweeps) const {
  Experiment parsed = parse_experiment(text, command, sweeps);
  parsed.common.wants_thumbnail = !files.html.empty();
  parsed.common.each_command = !files.trace.empty();
  return parsed;
}

std::unique_ptr<Runner> MeasuringOptions::make_runner() const {
  return in_process ? make_in_process_runner() : make_worker_runner();
}

SessionOptions session_options(const ExperimentText& text, const ReportFiles& files,
                               const std::vector<std::string>& words) {
  SessionOptions options{!text.no_cache, !files.trace.empty()};
  options.check = !text.no_check;
  options.application_kernel = application_kernel;
  if (!words.empty()) {
    options.command_with = [words, values = text.values](const Bindings& bindings) {
      return command_with(words, values, bindings);
    };
  }
  return options;
}

}  // namespace cldyno
