#include "model/identity.hpp"

#include <fmt/core.h>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {

std::string identify(const Result& result) {
  std::string text = fmt::format(
      "{}\n{}\n{}\n{} {} {}\n{}\n{} {}\n{} {}\n", result.workload, result.kernel,
      join(result.entries), name_of(result.device.type), result.device.name, result.device.platform,
      result.build_options, result.threads, result.flush_denormals, result.preset, result.steps);
  if (result.route != Route::source) text += name_of(result.route) + "\n";
  if (result.device.twin != 0) text += fmt::format("twin {}\n", result.device.twin);
  for (const auto& [name, value] : result.variables) text += name + "=" + value.text() + "\n";
  for (const auto* values : {&result.inputs, &result.params, &result.flags}) {
    for (const auto& [name, value] : *values) text += fmt::format("{}:{}\n", name, value);
  }
  return hash_text(text);
}

}  // namespace cldyno
