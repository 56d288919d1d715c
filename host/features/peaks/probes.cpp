// Which launches of kernels/peaks measure a device's ceilings.
#include "features/peaks/peak_meter.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace cldyno {
namespace {

class ProbeMaker {
 public:
  ProbeMaker(const Device& device, std::int64_t units)
      : device_(device),
        units_(units),
        is_cpu_(device.on_host_cores()),
        lanes_(is_cpu_ ? std::clamp<std::int64_t>(device.vector_width, 4, 16) : 4),
        width_(is_cpu_ ? 1 : std::min<std::int64_t>(128, device.max_work_group)),
        groups_(units * (is_cpu_ ? 4 : 32)) {}

  std::vector<Probe> make() {
    add_arithmetic("float", lanes_);
    if (contains(device_.features, "double")) add_arithmetic("double", lanes_ / 2);
    is_cpu_ ? add_cpu_caches() : add_gpu_caches();
    if (device_.is_opencl()) add_sweep("local", "read_local", groups_, 1, 16 << 10);
    add_dram();
    probes_.push_back({Probe::Kind::launch, "", "empty", {{"steps", 100}}, 0, false});
    return probes_;
  }

 private:
  void add_arithmetic(const std::string& precision, std::int64_t lanes) {
    const std::map<std::string, std::int64_t> flops{
        {"scalar_", 1}, {"vector_", lanes}, {"fma_", 2 * lanes}};
    for (const auto& [kind, each] : flops) {
      probes_.push_back({Probe::Kind::arithmetic,
                         kind + precision,
                         kind + precision,
                         {{"lanes", lanes_}, {"groups", groups_}, {"width", width_}},
                         static_cast<double>(96 * each * groups_ * width_)});
    }
  }

  // `bytes` are those that a work-group sweeps, in all its arrays.
  Probe& add_sweep(const std::string& ceiling, const std::string& entry, std::int64_t groups,
                   std::int64_t slices, std::int64_t bytes) {
    const bool updates = entry == "update";
    const std::int64_t least = (updates && !is_cpu_ ? 1 : 8) * width_;
    const std::int64_t span =
        std::max<std::int64_t>(1, bytes / (updates ? 3 : 1) / (4 * lanes_) / least) * least;
    probes_.push_back({Probe::Kind::memory,
                       ceiling,
                       entry,
                       {{"lanes", lanes_},
                        {"groups", groups},
                        {"width", width_},
                        {"slices", slices},
                        {"span", span}},
                       static_cast<double>(groups * span * 4 * lanes_ * (updates ? 4 : 1))});
    return probes_.back();
  }

  // Each core sweeps data of its own: half of its part of the level, and well beyond the one
  // before.
  void add_cpu_caches() {
    std::int64_t nearer = 0;
    for (const Cache& cache : device_.caches) {
      std::int64_t bytes = bytes_in_use(cache, device_, units_) / units_ / 2;
      if (nearer != 0) bytes = std::clamp(bytes, 2 * nearer, 8 * nearer);
      for (const char* entry : {"read", "update"})
        add_sweep(cache.name, entry, groups_, groups_, bytes);
      nearer = cache.bytes / cache.instances;
    }
  }

  // For L1 all work-groups read the same few lines. For L2 they wander over a quarter of it.
  void add_gpu_caches() {
    constexpr std::int64_t slice_bytes = 16 << 10;
    add_sweep("L1", "read", groups_, 1, slice_bytes);
    if (device_.caches.empty()) return;
    const std::int64_t slices =
        std::max<std::int64_t>(2, device_.caches.front().bytes / 4 / slice_bytes) | 1;
    for (const char* entry : {"read", "update"})
      add_sweep("L2", entry, groups_, slices, slice_bytes).variables["hop"] = slices * 5 / 13;
  }

  void add_dram() {
    std::int64_t bytes = is_cpu_ ? 256 << 20 : 1536 << 20;
    for (const Cache& cache : device_.caches) bytes = std::max(bytes, 6 * cache.bytes);
    bytes = std::min({bytes, device_.max_buffer_bytes, device_.memory_bytes / 4});
    for (const std::string entry : {"read", "update"}) {
      const std::int64_t each =
          is_cpu_ ? bytes / (2 * groups_) : width_ * 16 * (entry == "read" ? 8 : 3);
      Probe& probe = add_sweep("DRAM", entry, bytes / each, bytes / each, each);
      probe.repeats = false;
      probe.variables["steps"] = is_cpu_ ? 1 : 8;
    }
    if (!device_.is_opencl()) return;
    Probe transfer = probes_.back();
    transfer.kind = Probe::Kind::transfer;
    transfer.variables["steps"] = 1;
    transfer.work /= 4;  // one array
    probes_.push_back(transfer);
  }

  const Device& device_;
  std::int64_t units_;
  bool is_cpu_;
  std::int64_t lanes_, width_, groups_;
  std::vector<Probe> probes_;
};

}  // namespace

std::vector<Probe> probes_for(const Device& device, std::int64_t units) {
  return ProbeMaker(device, units).make();
}

}  // namespace cldyno
