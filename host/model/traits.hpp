// What differs between drivers and between kinds of hardware. The OpenCL back end fills these in,
// in backend/opencl/vendors.cpp, and all other code asks for a trait instead of testing a name.
#pragma once

#include <cstdint>
#include <string>

namespace cldyno {

struct DriverTraits {
  // This is what users call the driver, such as "PoCL", if its platform has another name.
  std::string short_name;
  // The driver compiles a kernel again for each work-group size, at the first launch, and keeps
  // that code in a cache on disk which all processes share.
  bool compiles_per_local_size = false;
  // Such a driver makes separate code for a launch whose every axis is shorter than this.
  std::int64_t small_grid_limit = 0;
  // This build option, if there is one, makes the log report registers and spills.
  std::string verbose_option;
  // These are the environment variables that change the generated code, one NAME=VALUE per line.
  std::string settings;
};

// OpenCL has no query for these properties of a GPU. The defaults are those of recent cards.
struct HardwareTraits {
  bool nvidia = false;  // the value of `device.nvidia` in expressions
  std::int64_t warp_size = 32;
  std::int64_t work_items_per_unit = 2048;
  std::int64_t registers_per_unit = 65536;
  std::int64_t l1_bytes_per_unit = 32 << 10;
  // A compute unit has this many times the local memory that one work-group may use.
  std::int64_t local_memory_multiple = 1;
};

}  // namespace cldyno
