#include "simulator/step_trace.hpp"

#include <algorithm>
#include <tuple>

namespace cldyno {
namespace {

bool alike(const LineAccess& a, const LineAccess& b) {
  const auto key = [](const LineAccess& access) {
    return std::tie(access.site.file, access.site.line, access.site.kind, access.site.space,
                    access.site.bytes, access.buffer, access.across_items,
                    access.along_loop.pattern);
  };
  return key(a) == key(b);
}

}  // namespace

double working_set_of(const Plan& plan) {
  double bytes = 0;
  for (const Buffer& buffer : plan.buffers)
    bytes += buffer.on_device ? static_cast<double>(buffer.bytes()) : 0;
  return bytes;
}

void StepTrace::add_access(LineAccess access) {
  const AccessKind kind = access.site.kind;
  if (kind == AccessKind::load || kind == AccessKind::atomic) trace.loads += access.count;
  if (kind != AccessKind::load) trace.stores += access.count;
  if (access.site.space == MemorySpace::local) trace.local_bytes += access.bytes();
  const auto known = std::ranges::find_if(
      trace.accesses, [&](const LineAccess& other) { return alike(access, other); });
  if (known == trace.accesses.end()) return trace.accesses.push_back(std::move(access));
  if (access.count > known->count) known->along_loop = access.along_loop;
  known->run_length = std::max(known->run_length, access.run_length);
  known->count += access.count;
  known->moved_bytes += access.moved_bytes;
  known->bank_passes += access.bank_passes;
  known->bank_conflicts += access.bank_conflicts;
}

void StepTrace::add(const TracedLaunch& subject, const LaunchTraffic& pass) {
  trace.flows.resize(pass.flows.size());
  for (std::size_t i = 0; i < pass.flows.size(); ++i) trace.flows[i].add(pass.flows[i]);
  for (std::size_t i = 0; i < pass.use.size(); ++i) use_[subject.buffers[i].name].add(pass.use[i]);
  double bytes = 1;
  for (const LineAccess& access : pass.accesses) {
    add_access(access);
    bytes += access.bytes();
  }
  // Each launch is weighted by the bytes that it accesses.
  weight_ += bytes;
  trace.busy_units += (pass.busy_units - trace.busy_units) * (bytes / weight_);
  trace.simulated_fraction = std::min(trace.simulated_fraction, pass.simulated_fraction);
}

void StepTrace::add_loop(const Site& place, double entries, double iterations) {
  if (entries <= 0 || place.line == 0) return;
  for (Loop& loop : trace.loops) {
    if (loop.file != place.file || loop.line != place.line) continue;
    loop.trips = (loop.trips * loop.entries + iterations) / (loop.entries + entries);
    loop.entries += entries;
    return;
  }
  trace.loops.push_back({place.file, place.line, entries, iterations / entries});
}

void StepTrace::add_work(const Site& place, double instructions, double idle_instructions) {
  if (instructions + idle_instructions == 0) return;
  LineWork& work =
      lines_.try_emplace({place.file, place.line}, LineWork{place.file, place.line}).first->second;
  work.instructions += instructions;
  work.idle_instructions += idle_instructions;
}

Trace StepTrace::finish() const {
  Trace whole = trace;
  for (const auto& [place, work] : lines_) whole.lines.push_back(work);
  Flow compulsory;
  for (const auto& [name, use] : use_) {
    const Buffer& buffer = buffer_named(plan_->buffers, name);
    const auto bytes =
        static_cast<double>(buffer.layout.with_margin().count() * buffer.type.bytes());
    compulsory.add({std::min(use.read, bytes), std::min(use.written, bytes)});
  }
  whole.compulsory_bytes = compulsory.read + compulsory.written;
  for (LineAccess& access : whole.accesses) {
    // Rows that start between two sectors cost a little more, and are still coalesced. An access
    // that no two neighbouring work-items make has nothing to coalesce with.
    if (machine_->warp != 0 && access.site.space == MemorySpace::global &&
        access.across_items.pattern != Pattern::unknown)
      access.coalesced =
          access.across_items.pattern == Pattern::uniform ||
          (access.across_items.pattern == Pattern::unit && machine_->hardware.sector_bytes > 32) ||
          access.moved_bytes < 1.75 * access.bytes();
  }
  // Simulating a part of a step cannot show that all data stays in a cache, so the working set's
  // size decides.
  for (std::size_t i = 0;
       whole.simulated_fraction < 1 && !machine_->cold && i < machine_->caches.size(); ++i) {
    const Cache& cache = machine_->caches[i];
    if (working_set_of(*plan_) * static_cast<double>(cache.instances) <=
        0.75 * static_cast<double>(cache.bytes))
      std::fill(whole.flows.begin() + static_cast<std::ptrdiff_t>(i) + 1, whole.flows.end(),
                Flow());
  }
  // A GPU's first work-groups take the misses for all, so extrapolating them overstates the
  // traffic.
  if (whole.simulated_fraction < 1 && machine_->warp != 0 &&
      working_set_of(*plan_) <= static_cast<double>(machine_->caches.back().bytes)) {
    Flow& dram = whole.flows.back();
    if (dram.read > 0) dram = compulsory;
  }
  std::ranges::stable_sort(whole.accesses, {}, [](const LineAccess& access) {
    return std::tie(access.site.file, access.site.line);
  });
  std::ranges::stable_sort(whole.loops, {},
                           [](const Loop& loop) { return std::tie(loop.file, loop.line); });
  return whole;
}

}  // namespace cldyno
