#include "model/device.hpp"

#include <array>

namespace cldyno {

std::string name_of(DeviceType type) {
  constexpr std::array names{"cpu", "gpu", "accelerator", "openmp"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace cldyno
