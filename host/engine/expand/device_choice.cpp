#include "engine/expand/device_choice.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

bool matches(const Device& device, const DeviceChoice& choice) {
  if (choice.kind == DeviceChoice::Kind::type)
    return choice.text == name_of(device.type) && !device.simulator;
  if (choice.kind == DeviceChoice::Kind::index) return choice.text == std::to_string(device.index);
  return lowercase(device.name + "\n" + device.board + "\n" + device.platform + "\n" +
                   device.driver_traits.short_name)
             .find(choice.text) != std::string::npos;
}

}  // namespace

Device choose_device(const Inventory& inventory, const DeviceChoice& choice,
                     std::size_t local_rank) {
  std::vector<DeviceChoice> wanted{choice};
  if (choice.kind == DeviceChoice::Kind::best) {
    wanted = {DeviceChoice::of_type(DeviceType::gpu), DeviceChoice::of_type(DeviceType::cpu),
              DeviceChoice::of_type(DeviceType::openmp)};
  }
  for (const DeviceChoice& each : wanted) {
    std::vector<Device> found = inventory.devices;
    std::erase_if(found, [&](const Device& device) { return !matches(device, each); });
    if (!found.empty()) return found[local_rank % found.size()];
  }
  std::string message =
      fmt::format("no device matches '{}'; choose one of these by number:", choice.text);
  for (const Device& device : inventory.devices)
    message += fmt::format("\n  {}  {:<6}  {}", device.index, name_of(device.type), device.name);
  for (const std::string& notice : inventory.notices) message += "\n" + notice;
  throw Error(Exit::device, message);
}

std::vector<Device> choose_devices(const Inventory& inventory,
                                   const std::vector<DeviceChoice>& choices,
                                   std::size_t local_rank) {
  std::vector<Device> devices;
  for (const DeviceChoice& choice : choices) {
    const Device device = choose_device(inventory, choice, local_rank);
    if (!contains(devices, device.index, &Device::index)) devices.push_back(device);
  }
  return devices;
}

bool only_openmp(const std::vector<DeviceChoice>& choices) {
  return !choices.empty() &&
         std::ranges::count(choices, DeviceChoice::of_type(DeviceType::openmp)) ==
             std::ssize(choices);
}

std::vector<Device> real_devices(const Inventory& inventory) {
  std::vector<Device> devices = inventory.devices;
  std::erase_if(devices, [](const Device& device) { return device.simulator; });
  return devices;
}

}  // namespace cldyno
