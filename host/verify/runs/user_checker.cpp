// Having the user's own program judge the outputs.
#include "verify/runs/gathering.hpp"

#include <nlohmann/json.hpp>

#include "data/array_file.hpp"
#include "data/caller_arrays.hpp"
#include "data/fill.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

constexpr std::size_t max_message_bytes = 4000;

std::string values_json(const Plan& plan) {
  nlohmann::json values{{"steps", plan.steps}};
  for (const auto& [name, text] : plan.programs.front().defines) {
    const auto number = nlohmann::json::parse(text, nullptr, false);
    values[name] = number.is_number() ? number : nlohmann::json(text);
  }
  for (const auto& [name, number] : plan.variables)
    values[name] =
        number.is_integer() ? nlohmann::json(number.integer()) : nlohmann::json(number.real());
  return values.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Judgement rejection(const Plan& plan, const std::string& said) {
  return {Grade::wrong, said.empty() ? join(plan.checker, " ") + " rejects the outputs"
                                     : said.substr(0, max_message_bytes)};
}

Judgement ask_caller(const Plan& plan, const VerificationRun& run, const BufferReader& outputs) {
  CallerRequest request("checker");
  add_inputs(request, plan_values(plan), run.buffers);
  for (const Buffer& buffer : run.buffers) {
    if (buffer.on_device && buffer.written)
      add_output(request, buffer, download(outputs, buffer, buffer.type.lanes));
  }
  const auto [ok, said] = request.send();
  return ok ? Judgement() : rejection(plan, said);
}

}  // namespace

Judgement run_checker(const Plan& plan, const VerificationRun& run, const BufferReader& outputs,
                      ErrorSummary& errors) {
  for (const Buffer& buffer : run.buffers) {
    if (buffer.on_device && buffer.written) errors.compared += count_of(buffer.file_shape());
  }
  if (is_callers(plan.checker.front())) return ask_caller(plan, run, outputs);
  const TemporaryFolder folder;
  for (const char* part : {"in", "out"}) std::filesystem::create_directory(folder.path(part));
  for (const Buffer& buffer : run.buffers) {
    if (!buffer.on_device) continue;
    save_array({buffer.name, folder.path("in/" + buffer.name + ".npy")}, buffer,
               fill_dense(run.buffers, buffer.name, buffer.type.scalar));
    if (!buffer.written) continue;
    save_array({buffer.name, folder.path("out/" + buffer.name + ".npy")}, buffer,
               download(outputs, buffer, buffer.type.lanes));
  }
  write_file(folder.path("values.json"), values_json(plan));

  auto command = plan.checker;
  if (!contains(command.front(), '/')) command.front() = find_program(command.front());
  if (command.front().empty())
    fail(Exit::usage, "the checker {} is not on PATH; give the path of its file",
         plan.checker.front());
  command.push_back(folder.path());
  ToolResult result;
  try {
    result = run_tool(command, plan.timeout_seconds);
  } catch (const Error& error) {
    fail(Exit::usage, "the checker failed: {}", error.what());
  }
  if (result.exit_status == 0) return {};
  const std::string said = trimmed(result.output).substr(0, max_message_bytes);
  if (result.exit_status == 1) return rejection(plan, said);
  fail(Exit::usage,
       "the checker {} failed with {}; it must exit with 0 for right outputs, and 1 for wrong "
       "ones{}",
       join(plan.checker, " "),
       result.exit_status ? fmt::format("status {}", *result.exit_status) : "a signal",
       said.empty() ? "" : ":\n" + said);
}

}  // namespace cldyno
