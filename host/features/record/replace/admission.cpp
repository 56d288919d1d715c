// What is refused as a replacement before it runs, since no check could make it safe.
#include "features/record/replace/replacement.hpp"

#include "data/array_file.hpp"
#include "data/npy.hpp"
#include "engine/build/side_effects.hpp"
#include "source/program_code.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "worker/device/buffer_reader.hpp"

namespace cldyno {
namespace {

// The kernel will get the application's value, so that is the one that must be verified.
void require_same_value(const Parameter& parameter, const Argument& verified,
                        const CaptureManifest::Argument& given) {
  const auto bytes = verified.bytes_in(0);
  const auto type = parse_element_type(parameter.type);
  // The fourth slot of three lanes is padding.
  const auto digits =
      type ? static_cast<std::size_t>(2 * size_of(type->scalar) * type->lanes) : std::string::npos;
  if (hexadecimal(std::string(bytes.begin(), bytes.end())).substr(0, digits) !=
      given.value.substr(0, digits))
    fail(Exit::usage,
         "{} has another value in workload.toml than the application passes; restore it, and use "
         "a macro for a new value",
         parameter.name);
}

// Another type, a halo, padding and another fill all show as other bytes than the capture's.
bool has_captured_bytes(const std::filesystem::path& folder, const Plan& plan,
                        const Buffer& buffer) {
  for (const char* ending : {".npy", ".raw"}) {
    const auto path = folder / "data" / (buffer.name + ending);
    if (!std::filesystem::exists(path)) continue;
    const MappedFile file = map_file(path);
    std::string_view captured = file.bytes;
    if (is_npy(path)) {
      const ArrayView array = parse_npy(captured);
      captured.remove_prefix(captured.size() - static_cast<std::size_t>(count_of(array.shape) *
                                                                        size_of(array.scalar)));
    }
    if (std::ssize(captured) != buffer.bytes()) return false;
    // A buffer of three lanes does not keep the file's padding.
    const auto element = static_cast<std::size_t>(buffer.type.bytes());
    const std::size_t padding = buffer.type.lanes == 3 && !is_npy(path) ? element / 4 : 0;
    bool same = true;
    initial_reader(plan.buffers)(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
      const std::size_t step = padding != 0 ? element : piece.size();
      for (std::size_t at = 0; same && at < piece.size(); at += step)
        same = std::memcmp(&piece[at], captured.data() + offset + at, step - padding) == 0;
    });
    return same;
  }
  return false;
}

}  // namespace

void require_same_arguments(const Replacement& replacement) {
  const Plan& plan = replacement.execution.plan();
  if (plan.launches.size() != 1 || plan.steps != 1 || !plan.launches.front().piece.empty() ||
      plan.programs.front().route != Route::source)
    fail(Exit::usage,
         "a replacement is one launch of a kernel from source; leave out [[launch]], steps, piece "
         "and precompiled files");
  if (!fold_of(plan).empty())
    fail(Exit::usage, "a replacement gets the application's buffers as they are; remove 'fold'");
  const auto& parameters = replacement.entry().parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const auto* given = find_named(replacement.manifest.arguments, parameter.name);
    if (given == nullptr)
      fail(Exit::usage, "the application passes no argument '{}'; use a macro for a new value",
           parameter.name);
    if (given->type != argument_type(parameter))
      fail(Exit::usage, "the application passes {} as {}, and not as {}; declare it as it was",
           parameter.name, given->type, argument_type(parameter));
    if (parameter.space == Parameter::Space::value)
      require_same_value(parameter, replacement.launch().arguments[i], *given);
  }
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.on_device && !has_captured_bytes(replacement.folder, plan, buffer))
      fail(Exit::usage,
           "it would be verified on other bytes of {} than the application passes; leave that "
           "buffer's type, shape, halo, alignment and fill as they were captured",
           buffer.name);
  }
}

void require_no_side_effects(const Execution& execution, const std::string& whose) {
  const SideEffects effects = side_effects_of(execution);
  if (!effects.variables.empty())
    fail(Exit::usage,
         "{} program has the writable program-scope variable {}. A replacement is another program, "
         "which cannot share it; pass it in a buffer",
         whose, effects.variables.front());
  if (effects.prints)
    fail(Exit::usage,
         "{} kernel calls printf. What it prints cannot be compared, and a check would print it "
         "again; remove the call",
         whose);
}

// The captured launch may not show such a use, as when a buffer of biases holds zeros.
void require_buffers_taken(const Replacement& replacement, const Execution& original) {
  const Launch& launch = original.plan().launches.front();
  const ProgramCode code(original.plan().programs.front());
  for (const Argument& argument : launch.arguments) {
    const bool is_buffer = argument.buffer() != nullptr ||
                           std::holds_alternative<Argument::NullPointer>(argument.content);
    if (is_buffer && find_named(replacement.launch().arguments, argument.name) == nullptr &&
        code.may_use_parameter(launch.entry, argument.name))
      fail(Exit::usage,
           "it does not take {}, which the application's kernel uses, and whose contents can "
           "change from launch to launch; take that argument, and use it",
           argument.name);
  }
}

}  // namespace cldyno
