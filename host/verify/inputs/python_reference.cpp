// Has a Python function compute the expected outputs.
#include "verify/inputs/planned_runs.hpp"

#include "data/caller_arrays.hpp"
#include "data/fill.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

FunctionOutputs ask_function(const std::vector<Buffer>& buffers,
                             const std::map<std::string, std::string>& values, bool of_set) {
  const double start = now_seconds();
  CallerRequest request(of_set ? "tentative reference" : "reference");
  add_inputs(request, values, buffers);
  for (const Buffer& buffer : buffers) {
    if (buffer.on_device && buffer.written) request.add_line("writes", buffer.name);
  }
  Bindings files;
  for (const std::string& line : lines_of(request.send().text)) {
    const auto words = words_of(line);
    files[words.at(0)] = Value(words.at(1), "reference").as_file();
  }
  return {files, now_seconds() - start};
}

}  // namespace

const FunctionOutputs& function_outputs(const Workload& workload, const Plan& plan,
                                        const std::vector<Buffer>& buffers, bool of_set,
                                        KnownOutputs& known) {
  // Parameters vary from trial to trial, so the function gets only those that it names.
  const std::string& function = workload.verify.function;
  const std::string named = function.substr(function.find('('));
  auto values = plan_values(plan);
  std::erase_if(values, [&](const auto& value) {
    return value.first != "steps" && !plan.variables.contains(value.first) &&
           !mentions(named, value.first);
  });
  std::string problem;
  for (const auto& [name, text] : values) problem += fmt::format("{}={}\n", name, text);
  for (const Buffer& buffer : buffers) {
    if (buffer.on_device)
      problem += fmt::format("{} {}\n", buffer.name, values_key(buffers, buffer.name));
  }
  if (!known.contains(problem)) known[problem] = ask_function(buffers, values, of_set);
  return known.at(problem);
}

Prepared with_function_outputs(Prepared prepared, const Plan& bound, KnownOutputs& known,
                               Notices& notices) {
  Workload workload = *prepared.configuration.workload;
  VerifySpec& verify = workload.verify;
  const Bindings& files = function_outputs(workload, bound, bound.buffers, false, known).files;
  verify.expect.insert(files.begin(), files.end());
  for (const std::string& name : bound.outputs) {
    if (!verify.expect.contains(name) && verify.checker.empty() && !contains(bound.swap, name))
      notices.push_back(
          fmt::format("{} is not compared, since the reference does not return it", name));
  }
  prepared.configuration.workload = std::make_shared<Workload>(std::move(workload));
  return prepared;
}

}  // namespace cldyno
