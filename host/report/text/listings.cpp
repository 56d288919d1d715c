// The output of `devices` and `list`.
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "report/text/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string device_details(const Device& device) {
  Table table{
      {"driver", fmt::format("{}, {}, {}", device.platform, device.driver, device.language)}};
  const std::string units = units_text(device, device.compute_units);
  std::string memory = format_bytes(device.memory_bytes);
  if (device.is_opencl()) {
    table.push_back(
        {"compute", fmt::format("{}, work-groups of up to {}", units, device.max_work_group)});
    memory += fmt::format(", {} in one buffer, {} local", format_bytes(device.max_buffer_bytes),
                          format_bytes(device.local_memory_bytes));
  } else {
    table.push_back({"compute", units});
  }
  table.push_back({"memory", memory});
  if (!device.caches.empty()) table.push_back({"caches", caches_text(device.caches)});
  table.push_back({"features", join(device.features)});
  return render_list(table, "ll", "     ");
}

std::string kernels_text(const Workload& workload, const std::vector<Kernel>& kernels,
                         bool opencl) {
  Table table;
  for (const Kernel& kernel : kernels) {
    if (kernel.is_opencl() != opencl) continue;
    std::vector<std::string> defaults;
    for (const auto& [type, name] : workload.fastest) {
      if (name == kernel.name && (type != name_of(DeviceType::openmp)) == opencl)
        defaults.push_back(type);
    }
    table.push_back(
        {kernel.name,
         kernel.description + (defaults.empty() ? "" : " (default on " + join(defaults) + ")")});
    if (!kernel.positional.empty())
      table.push_back({"", "parameters: " + join(kernel.positional, " ")});
  }
  if (table.empty()) return {};
  return fmt::format("\n{} kernels\n{}", opencl ? "OpenCL" : "OpenMP",
                     render_list(table, "ll", "  "));
}

}  // namespace

std::string render_devices(const Inventory& inventory, std::int64_t default_index) {
  std::string text;
  for (const Device& device : inventory.devices) {
    text += fmt::format("{}{:<2}   {}: {}{}\n{}", text.empty() ? "" : "\n", device.index,
                        device.simulator ? "simulator" : name_of(device.type),
                        device.board.empty() ? device.name : device.board + ", " + device.name,
                        device.index == default_index ? " (default)" : "", device_details(device));
  }
  return text;
}

std::string render_workloads(const std::vector<Workload>& workloads) {
  Table table;
  for (const Workload& workload : workloads) table.push_back({workload.name, workload.description});
  return render_list(table, "ll") + "\n`cldyno list WORKLOAD` shows its kernels and variables.\n";
}

std::string render_workload(const std::string& target, const Workload& workload,
                            const std::vector<Kernel>& kernels) {
  std::string text = fmt::format("{}: {}\n{}\n\ncldyno run {}", workload.name, workload.description,
                                 workload.path, shell_word(target));
  for (const std::string& name : workload.positional) text += " [" + name + "]";
  text += " [NAME=VALUE...]\n" + kernels_text(workload, kernels, true) +
          kernels_text(workload, kernels, false);
  Table variables;
  for (const Variable& variable : workload.variables) {
    variables.push_back({variable.name, variable.initial.spelling(), variable.help});
  }
  Table buffers;
  for (const BufferSpec& buffer : workload.buffers) {
    auto axes = spellings_of(buffer.shape);
    std::string type = buffer.format ? buffer.format->text() : buffer.type.name();
    if (buffer.sized_by_kernel) {
      axes.pop_back();
      type = buffer.record;
    }
    buffers.push_back({buffer.name, fmt::format("{}[{}]", type, join(axes)), buffer.help});
  }
  text += "\nVariables\n" + render_list(variables, "lll", "  ");
  text += "\nBuffers\n" + render_list(buffers, "lll", "  ");
  if (!workload.presets.empty()) text += "\nPresets: " + join(keys_of(workload.presets)) + "\n";
  return text;
}

}  // namespace cldyno
