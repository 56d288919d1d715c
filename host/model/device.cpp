#include "model/device.hpp"

namespace cldyno {

std::vector<std::string> device_type_names() { return {"cpu", "gpu", "accelerator", "openmp"}; }

std::string name_of(DeviceType type) {
  return device_type_names().at(static_cast<std::size_t>(type));
}

}  // namespace cldyno
