#include "verify/runs/expected_outputs.hpp"

#include "data/fill.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string argument_text(const Argument& argument) {
  if (const auto* passed = std::get_if<Argument::BufferName>(&argument.content))
    return fmt::format("{}+{} {}", passed->name, passed->offset_bytes, name_of(passed->image));
  if (const auto* sampler = std::get_if<ImageSampler>(&argument.content))
    return fmt::format("sampler {}", sampler->bits());
  if (const auto* changing = std::get_if<Argument::PerStep>(&argument.content))
    return changing->type.name() + to_text(changing->expression);
  const auto bytes = argument.bytes_in(0);
  return fmt::format("{}:{}", argument.local_bytes(),
                     base64(std::string(bytes.begin(), bytes.end())));
}

std::string launches_text(const Plan& plan, const std::vector<Launch>& launches) {
  std::string text =
      fmt::format("{} {} {}", plan.steps, join(plan.outputs, ","), join(plan.swap, ","));
  for (const auto& [name, value] : plan.variables)
    text += fmt::format(" {}={}", name, value.text());
  for (const Launch& launch : launches) {
    text += "\n" + launch_text(plan, launch);
    for (const Argument& argument : launch.arguments) text += " " + argument_text(argument);
  }
  return text;
}

std::string contents_text(const std::vector<Buffer>& buffers,
                          decltype(content_key) key = content_key) {
  std::string text;
  for (const Buffer& buffer : buffers) text += " " + key(buffers, buffer.name);
  return text;
}

}  // namespace

Plan tested_plan(const Plan& plan, const VerificationRun& run) {
  Plan own = plan;
  own.chunks.clear();
  own.launch_timeout_seconds = 0;
  own.buffers = run.buffers;
  if (!run.expected.empty()) own.outputs = names_of(run.expected);
  return own;
}

Plan reference_plan(const Plan& plan, const VerificationRun& run) {
  Plan own = tested_plan(plan, run);
  own.launches = plan.reference_launches;
  if (!plan.reference_buffers.empty()) own.buffers = plan.reference_buffers;
  for (Buffer& buffer : own.buffers) {
    if (const auto layout = plan.reference_layouts.find(buffer.name);
        layout != plan.reference_layouts.end())
      buffer.layout = buffer.layout.spans_margin ? layout->second.with_margin() : layout->second;
    if (plan.reference_types.contains(buffer.name))
      buffer = converted_to(buffer, plan.reference_types.at(buffer.name));
    buffer.on_device = buffer.written = takes_buffer(own.launches, buffer.name) ||
                                        contains(plan.outputs, buffer.name) ||
                                        contains(plan.swap, buffer.name);
    // The kernel under test then finds these on the device.
    if (contains(plan.reference_inputs, buffer.name)) buffer.written = false;
  }
  return own;
}

Computed outputs_after(Stepper& stepper, const Plan& plan, const VerificationRun& run) {
  stepper.build(plan);
  stepper.rewind(plan, plan.buffers, Inputs::Purpose::verification, run.first);
  const Timing timing = stepper.advance(plan, {run.first, run.steps});
  stepper.run_once(plan, When::after);
  stepper.check_guards(plan);
  Arrays arrays;
  for (const std::string& name : plan.outputs) {
    const Buffer& buffer = buffer_named(plan.buffers, name);
    add_by_field(plan, buffer, download(stepper.reader(), buffer, buffer.type.lanes), arrays);
  }
  stepper.inputs.make_room();
  return {arrays, timing.per_step(run.steps)};
}

Arrays load_expected(const Plan& plan, const VerificationRun& run) {
  Arrays arrays;
  for (const Buffer& buffer : run.expected)
    add_by_field(plan, buffer, fill_dense(run.expected, buffer.name, buffer.type.scalar), arrays);
  return arrays;
}

std::string launch_text(const Plan& plan, const Launch& launch) {
  const Program& program = plan.programs.at(launch.program);
  return fmt::format(
      "{} {} {} {} {} {} {} {} {};", hash_text(translation_unit(program) + program.payload.str()),
      program.options, program.flush_denormals, program.function, launch.entry,
      crossed(launch.global), crossed(launch.local), crossed(launch.piece), crossed(launch.offset));
}

std::string run_key(const Plan& plan, std::int64_t steps) {
  return hash_text(fmt::format("{} {} {} {}", steps, launches_text(plan, plan.launches),
                               contents_text(plan.buffers), plan.chunks.size()));
}

std::string reference_key(const Plan& plan, const VerificationRun& run) {
  // Kernels with different folds share what the reference gives.
  const std::string inputs =
      plan.reference_launches.empty() ? "" : contents_text(reference_plan(plan, run).buffers);
  std::string key = fmt::format(
      "{} {} {} {} {} {} {} {} {}", plan.reference, plan.ulp != 0, run.steps, run.first,
      run.is_tentative(), launches_text(plan, plan.reference_launches),
      contents_text(run.buffers, values_key), contents_text(run.expected, values_key), inputs);
  for (const auto& [name, criterion] : plan.criteria)
    key += fmt::format(" {}:{}", name, static_cast<int>(criterion.match));
  return key;
}

}  // namespace cldyno
