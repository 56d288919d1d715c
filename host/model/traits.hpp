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

// Core OpenCL has no query for these properties of a GPU. A core is what a work-group runs on, and
// what has an L1 and local memory: an SM, a CU or WGP, or an Xe-core. The defaults are typical.
struct HardwareTraits {
  std::string architecture;  // as in backend/opencl/gpu_architectures.cpp; empty if it is not known
  std::int64_t warp_size = 32;
  std::int64_t work_items_per_core = 2048, groups_per_core = 32, registers_per_core = 65536;
  std::int64_t local_bytes_per_core = 64 << 10, l1_bytes_per_core = 32 << 10;
  std::int64_t banks = 32;         // of local memory, each 4 bytes wide
  std::int64_t sector_bytes = 64;  // the least that a cache transfers
  std::int64_t line_bytes = 64;    // of L2, which may have several sectors
  std::int64_t fetch_bytes = 64;   // the least that is read from DRAM
  // Each partition keeps its own copy of what its cores read, so shared data fits less well.
  std::int64_t l2_partitions = 1;
  std::int64_t units_per_core = 1;  // Intel's compute units are the vector engines of a core
  // AMD's drivers report a smaller limit than a kernel with reqd_work_group_size has.
  std::int64_t largest_work_group = 0;
  bool nvidia = false;  // the value of `device.nvidia` in expressions
};

}  // namespace cldyno
