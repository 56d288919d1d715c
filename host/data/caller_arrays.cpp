#include "data/caller_arrays.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "data/npy.hpp"
#include "support/error.hpp"

namespace cldyno {
namespace {

struct FileWriter {
  void operator()(std::string_view bytes) const {
    if (!write_all(file, bytes))
      fail(Exit::environment,
           "cannot pass {} to Python: {}; free some memory, or use smaller sizes", name,
           std::strerror(errno));
  }

  int file;
  std::string name;
};

FileWriter add_file(CallerRequest& request, const std::string& role, const std::string& name) {
  return {request.add_file(role, name).get(), name};
}

}  // namespace

Executor::Visitor add_dense_output(CallerRequest& request, const Buffer& buffer) {
  const auto write = add_file(request, "out", buffer.name);
  const std::string header = npy_header(buffer.type.scalar, buffer.file_shape());
  write(header);
  return [write, start = std::ssize(header)](std::int64_t offset, std::span<std::byte> piece) {
    ::lseek(write.file, start + offset, SEEK_SET);
    write({reinterpret_cast<const char*>(piece.data()), piece.size()});
  };
}

void add_output(CallerRequest& request, const Buffer& buffer, const Array& values) {
  write_npy(buffer, values, add_file(request, "out", buffer.name));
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
      write_npy(buffer, fill_dense(buffers, buffer.name, buffer.type.scalar),
                add_file(request, "in", buffer.name));
  }
}

}  // namespace cldyno
