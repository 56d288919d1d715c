// The host's cores and caches, as a Device.
#include <hwloc.h>
#include <omp.h>
#include <unistd.h>

#include <cstdlib>

#include "backend/openmp/openmp.hpp"
#include "builtin/simd.hpp"
#include "support/format.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

void read_topology(Device& device) {
  // hwloc's plugins find I/O devices, take long to load, and one of them loads OpenCL.
  ::setenv("HWLOC_PLUGINS_PATH", "", 0);
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return;
  if (hwloc_topology_load(topology) == 0) {
    // Only the cores that this process may use count, as under taskset.
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    for (const int core : usable_core_ids()) hwloc_bitmap_set(usable, static_cast<unsigned>(core));
    hwloc_topology_restrict(topology, usable, 0);
    hwloc_bitmap_free(usable);
    device.hardware_threads = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    for (const auto level : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
      const hwloc_obj* cache = hwloc_get_obj_by_type(topology, level, 0);
      if (cache == nullptr) continue;
      const std::int64_t instances = hwloc_get_nbobjs_by_type(topology, level);
      device.caches.push_back({fmt::format("L{}", cache->attr->cache.depth),
                               static_cast<std::int64_t>(cache->attr->cache.size) * instances,
                               instances, std::max(0, cache->attr->cache.associativity)});
    }
    if (hwloc_obj* package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0)) {
      if (const char* model = hwloc_obj_get_info_by_name(package, "CPUModel"))
        device.name = trimmed(model);
      if (const char* vendor = hwloc_obj_get_info_by_name(package, "CPUVendor"))
        device.vendor = vendor;
    }
  }
  hwloc_topology_destroy(topology);
}

}  // namespace

Device describe_host() {
  Device device;
  device.name = "CPU";
  read_topology(device);
  device.platform = "OpenMP";
  device.driver = "compiler " __VERSION__;
  device.language = "C++";
  device.compute_units = omp_get_max_threads();
  device.vector_width = 4 << static_cast<int>(instruction_set());
  device.memory_bytes = device.max_buffer_bytes =
      ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  device.features = {"double", name_of(instruction_set())};
  return device;
}

}  // namespace cldyno
