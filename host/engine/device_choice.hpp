// From the values of --device to devices.
#pragma once

#include <string>
#include <vector>

#include "model/device.hpp"

namespace cldyno {

// `best`, `gpu`, `cpu`, `accelerator`, `openmp`, an index, or part of a name.
// `seat` counts round those that match.
Device choose_device(const Inventory& inventory, const std::string& choice, std::size_t seat = 0);
// Each device once.
std::vector<Device> choose_devices(const Inventory& inventory,
                                   const std::vector<std::string>& choices, std::size_t seat = 0);

// Every device but simulators.
std::vector<Device> real_devices(const Inventory& inventory);

}  // namespace cldyno
