#include "worker/server/expected_outputs.hpp"

#include "data/fill.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "worker/server/read_back.hpp"

namespace cldyno {
namespace {

std::string argument_text(const Argument& argument) {
  if (const std::string* buffer = argument.buffer()) return *buffer;
  if (const auto* changing = std::get_if<Argument::PerStep>(&argument.content))
    return changing->type.name() + to_text(changing->expression);
  const auto bytes = argument.bytes_in(0);
  return fmt::format("{}:{}", argument.local_bytes(),
                     base64(std::string(bytes.begin(), bytes.end())));
}

}  // namespace

Arrays run_kernel_reference(Stepper& stepper, const Plan& plan, const Check& check) {
  Plan own = plan;
  own.launches = plan.reference_launches;
  own.chunks.clear();
  own.launch_timeout_seconds = 0;
  own.buffers = plan.reference_buffers.empty() ? check.buffers : plan.reference_buffers;
  for (Buffer& buffer : own.buffers) {
    buffer.on_device = buffer.written = takes_buffer(own.launches, buffer.name) ||
                                        contains(plan.outputs, buffer.name) ||
                                        contains(plan.swap, buffer.name);
  }
  Arrays arrays;
  try {
    stepper.build(own);
    stepper.inputs.allocate(own);
    stepper.inputs.restore(own.buffers, Inputs::Purpose::check);
    stepper.run_once(own, When::before);
    stepper.advance(own, {0, check.steps});
    stepper.run_once(own, When::after);
    stepper.check_guards(own);
  } catch (const Error& error) {
    // A reference's fault says nothing of the kernel under test.
    fail(error.code() == Exit::wrong ? Exit::usage : error.code(), "in the reference {}: {}",
         plan.reference, error.what());
  }
  for (const std::string& name : plan.outputs) {
    const Buffer& buffer = buffer_named(own.buffers, name);
    arrays[name] = download(stepper.executor, buffer, buffer.type.lanes);
  }
  stepper.inputs.release();
  return arrays;
}

Arrays load_expected(const Check& check) {
  Arrays arrays;
  for (const Buffer& buffer : check.expected)
    arrays[buffer.name] = fill_dense(check.expected, buffer.name, buffer.type.scalar);
  return arrays;
}

std::string launch_text(const Plan& plan, const Launch& launch) {
  const Program& program = plan.programs.at(launch.program);
  return fmt::format("{} {} {} {} {} {} {} {};",
                     hash_text(translation_unit(program) + program.payload), program.options,
                     program.flush_denormals, program.function, launch.entry,
                     crossed(launch.global), crossed(launch.local), crossed(launch.piece));
}

std::string reference_key(const Plan& plan) {
  std::string key = fmt::format("{} {} {} {}", plan.reference, plan.ulp != 0,
                                join(plan.outputs, ","), join(plan.swap, ","));
  for (const auto& [name, value] : plan.variables) key += fmt::format(" {}={}", name, value.text());
  for (const Launch& launch : plan.reference_launches) {
    key += fmt::format("\n{} {}", launch_text(plan, launch), plan.steps);
    for (const Argument& argument : launch.arguments) key += " " + argument_text(argument);
  }
  for (const Check& check : plan.checks) {
    key += fmt::format("\n{}", check.steps);
    for (const auto* buffers : {&check.buffers, &check.expected}) {
      for (const Buffer& buffer : *buffers) key += " " + content_key(*buffers, buffer.name);
    }
  }
  return key;
}

}  // namespace cldyno
