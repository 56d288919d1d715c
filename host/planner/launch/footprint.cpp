#include "planner/launch/footprint.hpp"

#include "support/error.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {

Footprint footprint(const Device& device, const Plan& plan) {
  double buffers = 0;
  double reference = 0;
  double expected = 0;
  double saved = 0;    // the largest buffer that is copied whole
  double in_rows = 0;  // an end-to-end run keeps folded buffers in both orders
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.on_device) continue;
    const auto dense =
        static_cast<double>(buffer.layout.with_margin().count() * buffer.type.bytes());
    const bool output = contains(plan.outputs, buffer.name);
    buffers += static_cast<double>(buffer.bytes());
    if (!buffer.layout.fold.empty()) in_rows += static_cast<double>(buffer.bytes());
    // A reference may compute in twice the precision, or for ULP in long double.
    const double exact = plan.ulp != 0 ? dense / static_cast<double>(size_of(buffer.type.scalar)) *
                                             sizeof(long double)
                                       : 2 * dense;
    if (!plan.verifications.empty()) reference += output || buffer.written ? exact : dense;
    if (output)
      expected += (plan.ulp != 0 ? exact : dense) * static_cast<double>(plan.verifications.size());
    if (contains(plan.saves, buffer.name, &Save::buffer) || buffer.format || !buffer.fields.empty())
      saved = std::max(saved, dense);
  }
  // The reference runs, and frees all but its results, before the device's buffers exist.
  const int host_copies = static_cast<int>(device.uses_host_memory && !plan.placement.mapped) +
                          static_cast<int>(plan.placement.end_to_end);
  const double running = saved + host_copies * buffers + (plan.placement.end_to_end ? in_rows : 0);
  return {buffers, expected + std::max(reference, running)};
}

void check_memory(const Device& device, const Plan& plan, double host_bytes) {
  const Footprint needed = footprint(device, plan);
  // On a CPU the guard zones lie outside the buffer.
  const std::int64_t guards = device.on_host_cores() ? 0 : 2 * guard_bytes;
  if (needed.device_bytes > static_cast<double>(device.memory_bytes)) {
    fail(Exit::device, "the buffers need {}, but {} has {} of memory; use smaller sizes",
         format_bytes(needed.device_bytes), device.name, format_bytes(device.memory_bytes));
  }
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.on_device && buffer.bytes() + guards > device.max_buffer_bytes) {
      fail(
          Exit::device,
          "{} needs {}, but {} allows {} in one buffer (CL_DEVICE_MAX_MEM_ALLOC_SIZE); use smaller "
          "sizes",
          buffer.name, format_bytes(buffer.bytes()), device.name,
          format_bytes(device.max_buffer_bytes));
    }
  }
  if (needed.host_bytes > host_bytes) {
    fail(Exit::device, "the run needs {} of host memory, but {} is available; use smaller sizes{}",
         format_bytes(needed.host_bytes), format_bytes(host_bytes),
         plan.verifications.empty() ? "" : ", or --verify off to do without the reference");
  }
}

}  // namespace cldyno
