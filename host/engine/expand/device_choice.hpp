// Choosing among the machine's devices.
#pragma once

#include "model/device.hpp"

namespace cldyno {

struct DeviceChoice {
  // The best device is the first GPU, or else the OpenCL CPU, or else OpenMP.
  enum class Kind { best, type, index, name };

  static DeviceChoice of_type(DeviceType type) { return {Kind::type, name_of(type)}; }
  bool operator==(const DeviceChoice&) const = default;

  Kind kind = Kind::best;
  std::string text = "best";  // the type's name, the index, or part of a name in lower case
};

// If several devices match, `local_rank` counts round them.
Device choose_device(const Inventory& inventory, const DeviceChoice& choice,
                     std::size_t local_rank = 0);

// Returns each chosen device once.
std::vector<Device> choose_devices(const Inventory& inventory,
                                   const std::vector<DeviceChoice>& choices,
                                   std::size_t local_rank = 0);

// Whether there are choices, and all are OpenMP. Then no OpenCL driver needs to be loaded.
bool only_openmp(const std::vector<DeviceChoice>& choices);

// Returns every device but simulators.
std::vector<Device> real_devices(const Inventory& inventory);

}  // namespace cldyno
