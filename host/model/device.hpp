// What a device is and what it can do. What differs between drivers and between kinds of hardware
// is a trait: backend/opencl/vendors.cpp sets it, and all other code asks for it, never for a name.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "support/text.hpp"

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

enum class DeviceType { cpu, gpu, accelerator, openmp };
constexpr auto enum_names(DeviceType) { return std::array{"cpu", "gpu", "accelerator", "openmp"}; }

struct Cache {
  std::string name;        // "L2"
  std::int64_t bytes = 0;  // of all its instances together
  std::int64_t instances = 1;
  std::int64_t ways = 0;  // 0 if it is not known
  bool assumed = false;   // no driver has reported its size
};

// The sizes are in pixels, x first.
struct ImageLimits {
  std::vector<std::int64_t> max_2d, max_3d;
  std::int64_t max_layers = 0, max_buffer_pixels = 0;
};

// A card of --simulate-device is on this platform.
constexpr const char* simulated_platform = "simulated";
// This is the platform of simulator_device().
constexpr const char* own_platform = "cldyno";

struct Device {
  std::int64_t index = 0;  // in the output of `devices`
  DeviceType type = DeviceType::openmp;
  bool simulator = false;
  std::int64_t same_name_index = 0;  // how many devices of the same name come before it
  std::string name, vendor, platform, driver, language;
  std::string board;  // the name of the card, where `name` is only that of its chip
  std::string uuid;   // by which NVIDIA's other libraries know the card; empty for any other device
  std::int64_t compute_units = 1;
  // The hardware threads that a CPU's caches serve, if known. A variable such as OMP_NUM_THREADS
  // can make the compute units fewer.
  std::int64_t hardware_threads = 0;
  std::int64_t vector_width = 1;  // floats
  std::int64_t memory_bytes = 0, max_buffer_bytes = 0;
  bool uses_host_memory = true;
  std::int64_t local_memory_bytes = 0, constant_memory_bytes = 0;
  std::int64_t view_alignment_bytes = 1;  // a sub-buffer starts at a multiple of this
  ImageLimits images;
  std::int64_t max_work_group = 0;
  std::vector<std::int64_t> max_work_items;
  std::vector<Cache> caches;          // smallest first
  std::vector<std::string> features;  // "double", "out-of-order", "partition-equally", ...
  DriverTraits driver_traits;
  HardwareTraits hardware;

  // Returns the number of compute units in use under a limit of `threads`, where 0 means no limit.
  [[nodiscard]] std::int64_t units_for(std::int64_t threads) const {
    return threads != 0 ? threads : compute_units;
  }
  [[nodiscard]] std::int64_t cores_for(std::int64_t threads) const {
    return std::max<std::int64_t>(1, units_for(threads) / hardware.units_per_core);
  }
  [[nodiscard]] std::int64_t largest_work_group() const {
    return std::max(max_work_group, hardware.largest_work_group);
  }
  [[nodiscard]] bool is_simulated_card() const { return platform == simulated_platform; }
  [[nodiscard]] bool is_own_simulator() const { return platform == own_platform; }
  [[nodiscard]] bool is_opencl() const { return type != DeviceType::openmp; }
  [[nodiscard]] bool on_host_cores() const { return type == DeviceType::cpu || !is_opencl(); }
};

// Returns the device that `check` plans for where there is no real one. It has the traits of a
// common GPU, every feature, and generous limits.
Device simulator_device();

// Returns the cache capacity that `threads` threads can use. Private caches count once per core in
// use: two threads with 512 KiB of L2 each have 1 MiB.
std::int64_t bytes_in_use(const Cache& cache, const Device& device, std::int64_t threads);
// Returns the name of the smallest cache that holds `bytes`, or "DRAM". The name is empty if the
// caches are not known.
std::string level_that_holds(std::int64_t bytes, const Device& device, std::int64_t threads);

struct Inventory {
  std::vector<Device> devices;
  std::vector<std::string> notices;  // drivers that are missing or did not load, with the remedy
};

}  // namespace cldyno
