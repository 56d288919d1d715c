#include "data/caller_arrays.hpp"

#include <cerrno>
#include <cstring>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "support/error.hpp"

namespace cldyno {
namespace {

void add_array(CallerRequest& request, const std::string& role, const Buffer& buffer,
               const Array& values) {
  const Descriptor& file = request.add_file(role, buffer.name);
  write_npy(buffer, values, [&](std::string_view bytes) {
    if (!write_all(file.get(), bytes))
      fail(Exit::environment,
           "cannot pass {} to Python: {}; free some memory, or use smaller sizes", buffer.name,
           std::strerror(errno));
  });
}

}  // namespace

void add_output(CallerRequest& request, const Buffer& buffer, const Array& values) {
  add_array(request, "out", buffer, values);
}

std::map<std::string, std::string> plan_values(const Plan& plan) {
  std::map<std::string, std::string> values{{"steps", std::to_string(plan.steps)}};
  for (const auto& [name, text] : plan.programs.front().defines) values[name] = text;
  for (const auto& [name, number] : plan.variables)
    values[name] = number.is_integer() ? std::to_string(number.integer())
                                       : fmt::format("{:.16e}", number.real());
  return values;
}

void add_inputs(CallerRequest& request, const std::map<std::string, std::string>& values,
                const std::vector<Buffer>& buffers) {
  for (const auto& [name, text] : values) request.add_line("value", name, text);
  for (const Buffer& buffer : buffers) {
    if (buffer.on_device)
      add_array(request, "in", buffer, fill_dense(buffers, buffer.name, buffer.type.scalar));
  }
}

}  // namespace cldyno
