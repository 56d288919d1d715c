// Has a Python function compute the expected outputs.
#include "verify/inputs/planned_runs.hpp"

#include "data/caller_arrays.hpp"
#include "data/fill.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

Bindings call_function(const Plan& plan, const std::map<std::string, std::string>& values) {
  CallerRequest request("reference");
  add_inputs(request, values, plan.buffers);
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.on_device && buffer.written) request.add_line("writes", buffer.name);
  }
  Bindings files;
  for (const std::string& line : lines_of(request.send().text)) {
    const auto words = words_of(line);
    files[words.at(0)] = Value(words.at(1), "reference").as_file();
  }
  return files;
}

}  // namespace

Prepared with_function_outputs(Prepared prepared, const Plan& bound,
                               std::map<std::string, Bindings>& known, Notices& notices) {
  Workload workload = *prepared.configuration.workload;
  VerifySpec& verify = workload.verify;
  // Parameters vary from trial to trial, so the function gets only those that it names.
  const std::string named = verify.function.substr(verify.function.find('('));
  auto values = plan_values(bound);
  std::erase_if(values, [&](const auto& value) {
    return value.first != "steps" && !bound.variables.contains(value.first) &&
           !mentions(named, value.first);
  });
  std::string problem;
  for (const auto& [name, text] : values) problem += fmt::format("{}={}\n", name, text);
  for (const Buffer& buffer : bound.buffers) {
    if (buffer.on_device)
      problem += fmt::format("{} {}\n", buffer.name, values_key(bound.buffers, buffer.name));
  }
  if (!known.contains(problem)) known[problem] = call_function(bound, values);
  const Bindings& files = known.at(problem);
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
