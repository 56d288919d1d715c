// What a device is and what it can do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "model/traits.hpp"
#include "support/text.hpp"

namespace cldyno {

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
  [[nodiscard]] bool is_opencl() const { return type != DeviceType::openmp; }
  [[nodiscard]] bool on_host_cores() const { return type == DeviceType::cpu || !is_opencl(); }
};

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
