#include "cli/option_groups.hpp"

#include <cstdlib>

namespace cldyno {

CLI::Validator above_zero() {
  return {[](std::string& text) {
            text.erase(0, text.find_first_not_of('0'));  // CLI11 would read 010 as octal
            const double value = std::strtod(text.c_str(), nullptr);
            return value > 0 && value <= 1e6 ? "" : "give a number above 0, and at most 1000000";
          },
          ""};
}

CLI::Validator offering(const std::string& words) {
  return {[](const std::string&) { return std::string(); }, "{" + words + "}"};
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
             "A kernel's name, its file, or fastest" +
                 (repeatable.empty() ? "" : "; or all" + repeatable));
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
  moving
      .value("--partition", "MODE", request.partition,
             "Make the sub-device equally (default), by counts, or by numa")
      ->check(offering("equally,counts,numa"));
  moving
      .value("--buffers", "MODE", request.buffers,
             "Time the transfers too, with copied or mapped buffers")
      ->check(offering("copied,mapped"));
  moving.value("--queue", "MODE", request.queue, "Time them on an in-order or out-of-order queue")
      ->check(offering("in-order,out-of-order"));
  moving.value("--chunks", "N", request.chunks, "Independent parts on an out-of-order queue (8)");
}

void add_work_options(Options measuring, Request& request) {
  measuring.value("--items", "E", request.items, "The problem's elements a step, for rates");
  measuring.value("--flops", "E", request.flops, "Floating-point operations for each item");
  measuring.value("--bytes", "E", request.bytes, "Bytes moved for each item");
}

void add_html_option(Options output, Invocation& invocation) {
  output.value("--html", "FILE", invocation.html_path, "Write it as a page that works offline");
}

void add_report_options(Options output, Invocation& invocation) {
  output.value("--json", "FILE", invocation.json_path,
               "Write the report as JSON; - is standard output");
  output.value("--csv", "FILE", invocation.csv_path, "Write it as CSV, a line a row");
  add_html_option(output, invocation);
  output.value("--trace", "FILE", invocation.trace_path,
               "Write its timeline as a Chrome trace, for Perfetto");
}

}  // namespace cldyno
