#include "planner/launch/placement.hpp"

#include "planner/launch/parameters.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::int64_t slowest_stride(const Layout& layout) {
  return Shape{1, layout.stride_y, layout.stride_z}.at(layout.shape.size() - 1);
}

Chunk make_chunk(const Plan& whole, const Plan& part, std::int64_t first, bool is_last) {
  Chunk chunk{part.launches, {}};
  for (const Buffer& buffer : whole.buffers) {
    if (!buffer.on_device) continue;
    const Buffer& piece = buffer_named(part.buffers, buffer.name);
    const std::int64_t stride = slowest_stride(buffer.layout) * buffer.type.bytes();
    const std::int64_t own =
        is_last ? buffer.bytes() - first * stride : piece.layout.shape[0] * stride;
    chunk.extents[buffer.name] = {first * stride, std::min(own, piece.bytes()), piece.bytes()};
  }
  return chunk;
}

void check_splittable(const Workload& workload, const Plan& plan) {
  if (workload.split.empty()) {
    fail(Exit::device,
         "{} does not split into independent chunks (it has no 'split' key); use --queue in-order",
         workload.name);
  }
  if (!fold_of(plan).empty())
    fail(Exit::device, "folded grids cannot be split into chunks; use --queue in-order");
  for (const BufferSpec& buffer : workload.buffers) {
    if (!buffer_named(plan.buffers, buffer.name).on_device) continue;
    const auto uses = std::ranges::count_if(
        buffer.shape, [&](const Value& axis) { return axis.mentions(workload.split); });
    if (buffer.halo != 0 || !buffer.margin.empty() ||
        buffer.shape.front().spelling() != workload.split || uses != 1) {
      fail_at(workload.path,
              "to split along {0}, {1} needs {0} as its first axis alone, and no halo or margin",
              workload.split, buffer.name);
    }
  }
}

}  // namespace

std::int64_t units_of(const Configuration& configuration) {
  const Device& device = configuration.device;
  if (device.is_opencl() && configuration.partition == Partition::numa) return device.compute_units;
  return device.units_for(configuration.threads);
}

Placement placement_of(const Configuration& configuration) {
  const Device& device = configuration.device;
  if (device.is_own_simulator()) return in_simulator;
  if (!device.is_opencl()) {
    // Without transfers, only a conversion makes the end-to-end time differ from the kernel's.
    const bool converts = configuration.buffers && !launch_spec_of(configuration).fold.empty();
    return {device.index, false, configuration.threads, Partition::none, converts, converts};
  }
  Placement placement{device.index, true, 0, configuration.partition};
  const std::int64_t units = units_of(configuration);
  if (placement.partition == Partition::none && units != device.compute_units)
    placement.partition = Partition::equally;
  if (placement.partition != Partition::none) placement.threads = units;
  placement.end_to_end = configuration.buffers || configuration.queue;
  placement.mapped = configuration.buffers == BufferMode::mapped;
  placement.out_of_order = configuration.queue == QueueMode::out_of_order;
  return placement;
}

void check_placement(const Device& device, const Placement& placement) {
  if (!device.is_opencl()) return;
  if (placement.partition != Partition::none &&
      !contains(device.features, "partition-" + name_of(placement.partition))) {
    fail(Exit::device,
         "{} offers no sub-devices of the kind '{}'; leave out --threads and --partition",
         device.name, name_of(placement.partition));
  }
  if (placement.threads > device.compute_units) {
    fail(Exit::device, "--threads {} is more than the {} compute units of {}; ask for fewer",
         placement.threads, device.compute_units, device.name);
  }
  if (placement.out_of_order && !contains(device.features, "out-of-order"))
    fail(Exit::device, "{} has no out-of-order queue; use --queue in-order", device.name);
}

// It takes three times the caches' size, since they don't always replace their oldest line.
std::int64_t eviction_bytes(const Device& device) {
  constexpr std::int64_t beyond_most_caches = 256 << 20;
  std::int64_t bytes = 0;
  for (const Cache& cache : device.caches) bytes += 3 * cache.bytes;
  return std::min(bytes != 0 ? bytes : beyond_most_caches, device.max_buffer_bytes);
}

Configuration chunk_configuration(const Prepared& whole, std::int64_t size) {
  Configuration part = whole.configuration;
  // A chunk is a view of the whole problem's buffers, so it needs no values of its own.
  const auto workload = std::make_shared<Workload>(*part.workload);
  for (BufferSpec& buffer : workload->buffers) buffer.fill = {Number(0), buffer.fill.origin()};
  part.workload = workload;
  part.preset.clear();
  part.steps = {};
  part.saves.clear();
  part.bindings.clear();
  part.verify = VerifyMode::off;
  for (const Variable& variable : workload->variables) {
    const std::string& name = variable.name;
    if (whole.symbols.argument_only.contains(name)) {
      part.bindings[name] = whole.symbols.argument_only.at(name);
    } else if (!is_derived(variable) || whole.configuration.bindings.contains(name)) {
      part.bindings[name] = {whole.plan.variables.at(name), variable.initial.origin()};
    }
  }
  part.bindings[workload->split] = {Number(size), workload->path};
  for (const auto& [name, text] : whole.params)
    part.flags.defines[name] = {text, whole.launch.defines.at(name).origin()};
  return part;
}

std::vector<Chunk> plan_chunks(const Configuration& configuration, const Plan& whole,
                               const std::function<Plan(std::int64_t size)>& plan_part) {
  if (!whole.placement.out_of_order) return {make_chunk(whole, whole, 0, true)};
  check_splittable(*configuration.workload, whole);
  const std::int64_t total = whole.variables.at(configuration.workload->split).integer();
  const std::int64_t size = (total + configuration.chunks - 1) / configuration.chunks;
  const Plan usual = plan_part(size);
  std::vector<Chunk> chunks;
  for (std::int64_t first = 0; first < total; first += size) {
    const bool is_last = first + size >= total;
    chunks.push_back(make_chunk(whole, is_last ? plan_part(total - first) : usual, first, is_last));
  }
  return chunks;
}

}  // namespace cldyno
