#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "features/compile/compile.hpp"
#include "report/html/page.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "support/files.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

// `compile W --kernel K`, as other commands are written, is `compile K --workload W`.
void take_kernel(Request& request) {
  if (request.kernels.size() > 1 || !request.workload.empty())
    fail(Exit::usage,
         "compile takes one kernel of one workload; write `cldyno compile WORKLOAD --kernel K`");
  const Kernel kernel =
      find_kernels(find_workload(request.target), request.kernels.front()).front();
  if (!kernel.is_opencl())
    fail(Exit::usage, "{} is an OpenMP kernel, which is built in; choose an OpenCL one",
         kernel.name);
  request.workload = std::exchange(request.target, kernel.path);
  request.kernels.clear();
}

// Text goes to standard output, and code to a file named after the source.
std::string output_of(const Request& request) {
  const bool is_text = request.emit == "asm" || request.emit == "llvm";
  if (request.emit.empty() && (request.raw || !request.output.empty()))
    fail(Exit::usage,
         "without --emit nothing is written; add --emit binary, spirv, spir, llvm or asm");
  if (request.emit.empty() || !request.output.empty()) return request.output;
  if (is_text) return "-";
  const std::map<std::string, std::string> bare{
      {"binary", ".bin"}, {"spirv", ".spv"}, {"spir", ".bc"}};
  return std::filesystem::path(request.target).stem().string() +
         (request.raw ? bare.at(request.emit) : ".clb");
}

}  // namespace

Exit compile_command(Invocation invocation) {
  Request& request = invocation.request;
  if (request.devices.size() > 1) fail(Exit::usage, "compile takes one --device; run it for each");
  if (!request.kernels.empty()) take_kernel(request);
  request.output = output_of(request);
  request.no_cache = true;
  check_distinct(invocation);
  for (const std::string& path : {request.output, invocation.json_path, invocation.html_path}) {
    if (!path.empty() && path != "-") check_writable(path);
  }
  if (request.raw && request.output.ends_with(".clb"))
    fail(Exit::usage, "a bare payload is no .clb file; leave out --raw, or choose another name");
  if (!request.raw && (request.output.ends_with(".spv") || request.output.ends_with(".bc")))
    print_notice(request.output + " gets cldyno's wrapper; for use in other programs, add --raw");
  const Compilation compilation =
      run_compilation(request, *make_runner(invocation), {show_progress, print_notice, {}});
  if (!request.output.empty()) deliver(request.output, compilation.output);
  if (!invocation.json_path.empty()) deliver(invocation.json_path, render_json(compilation));
  const std::string text =
      render_compilation(compilation, request.output == "-" ? "" : request.output);
  if (!invocation.html_path.empty())
    deliver(invocation.html_path,
            render_html_text(request.target, request.emit == "asm" || request.emit == "llvm"
                                                 ? text + "\n" + compilation.output
                                                 : text));
  if (request.output == "-") {
    print_aside(text);
  } else if (invocation.json_path != "-" && invocation.html_path != "-") {
    print(text);
  }
  return Exit::success;
}

}  // namespace cldyno
