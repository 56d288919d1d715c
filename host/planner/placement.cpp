#include "planner/placement.hpp"

#include "support/text.hpp"

namespace cldyno {

Placement describe_placement(const Configuration& setup, Result& result) {
  const Device& device = setup.device;
  Placement placement{device.index, device.is_opencl(), setup.threads};
  const auto names = partition_names();
  placement.partition =
      static_cast<Partition>(std::ranges::find(names, setup.partition) - names.begin());
  result.threads = device.units_for(setup.threads);
  if (!device.is_opencl()) return placement;

  if (placement.partition == Partition::numa)
    result.threads = device.compute_units;  // until the driver says
  if (placement.partition == Partition::none && result.threads != device.compute_units)
    placement.partition = Partition::equally;
  placement.threads = placement.partition == Partition::none ? 0 : result.threads;
  placement.end_to_end = !setup.buffers.empty() || !setup.queue.empty();
  placement.mapped = setup.buffers == "mapped";
  placement.out_of_order = setup.queue == "out-of-order";
  result.placement = placement;
  if (placement.partition != Partition::none)
    result.flags["partition"] = name_of(placement.partition);
  if (placement.end_to_end) result.flags["buffers"] = placement.mapped ? "mapped" : "copied";
  if (placement.out_of_order) result.flags["chunks"] = std::to_string(setup.chunks);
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
  if (placement.out_of_order && !contains(device.features, "out-of-order")) {
    fail(Exit::device, "{} has no out-of-order queue; use --queue in-order", device.name);
  }
}

}  // namespace cldyno
