#include "engine/device_choice.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

bool matches(const Device& device, const std::string& choice) {
  for (const auto type :
       {DeviceType::cpu, DeviceType::gpu, DeviceType::accelerator, DeviceType::openmp}) {
    if (choice == name_of(type)) return device.type == type && !device.simulator;
  }
  // Longer numbers are parts of names, as in "4090".
  if (choice.size() <= 2 && choice.find_first_not_of("0123456789") == std::string::npos) {
    return choice == std::to_string(device.index);
  }
  const std::string alias = device.driver_traits.short_name;
  return lowercase(device.name + "\n" + device.platform + "\n" + alias).find(choice) !=
         std::string::npos;
}

}  // namespace

Device choose_device(const Inventory& inventory, const std::string& choice, std::size_t seat) {
  const std::vector<std::string> wanted = choice == "best"
                                              ? std::vector<std::string>{"gpu", "cpu", "openmp"}
                                              : std::vector{lowercase(choice)};
  for (const std::string& each : wanted) {
    std::vector<Device> found = inventory.devices;
    std::erase_if(found, [&](const Device& device) { return !matches(device, each); });
    if (!found.empty()) return found[seat % found.size()];
  }
  std::string message =
      fmt::format("no device matches '{}'; choose one of these by number:", choice);
  for (const Device& device : inventory.devices) {
    message += fmt::format("\n  {}  {:<6}  {}", device.index, name_of(device.type), device.name);
  }
  for (const std::string& notice : inventory.notices) message += "\n" + notice;
  throw Error(Exit::device, message);
}

std::vector<Device> choose_devices(const Inventory& inventory,
                                   const std::vector<std::string>& choices, std::size_t seat) {
  std::vector<Device> devices;
  for (const std::string& choice : choices) {
    const Device device = choose_device(inventory, choice, seat);
    if (std::ranges::count(devices, device.index, &Device::index) == 0) devices.push_back(device);
  }
  return devices;
}

std::vector<Device> real_devices(const Inventory& inventory) {
  std::vector<Device> devices = inventory.devices;
  std::erase_if(devices, [](const Device& device) { return device.simulator; });
  return devices;
}

}  // namespace cldyno
