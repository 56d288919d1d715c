#include "simulator/tally.hpp"

namespace cldyno {

Tally::Tally(const TracedLaunch& subject)
    : subject_(&subject),
      counts_(subject.sites.size()),
      use_(subject.buffers.size()),
      strides_(subject.sites.size()) {}

void Tally::assign(Count& count) {
  if (count.site == nullptr || count.site->space == MemorySpace::local) return;
  const auto bytes = static_cast<double>((count.executions - count.assigned) * count.site->bytes);
  const AccessKind kind = count.site->kind;
  if (kind == AccessKind::load || kind == AccessKind::atomic) use_[count.buffer].read += bytes;
  if (kind != AccessKind::load) use_[count.buffer].written += bytes;
  count.assigned = count.executions;
}

bool Tally::locate(Event event) {
  Count& count = counts_[event.site()];
  assign(count);
  const Site& site = subject_->sites[event.site()];
  if (site.space == MemorySpace::local) {
    count.site = &site;
    count.range = UINT64_MAX;
    return true;
  }
  for (std::size_t i = 0; i < subject_->buffers.size(); ++i) {
    const BufferRange& buffer = subject_->buffers[i];
    if (event.address() - buffer.begin >= buffer.bytes) continue;
    count.site = &site;
    count.begin = buffer.begin;
    count.range = buffer.bytes;
    count.buffer = i;
    return true;
  }
  return false;
}

std::vector<Flow> Tally::use() {
  for (Count& count : counts_) assign(count);
  return use_;
}

void Tally::merge(Tally& other) {
  for (Count& count : counts_) assign(count);
  const auto more = other.use();
  for (std::size_t i = 0; i < use_.size(); ++i) use_[i].add(more[i]);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    Count& count = counts_[i];
    const Count& added = other.counts_[i];
    if (count.site == nullptr) count.buffer = added.buffer;
    if (count.site == nullptr) count.site = added.site;
    count.assigned = count.executions += added.executions;
    count.simulated += added.simulated;
    count.moved_bytes += added.moved_bytes;
    count.bank_passes += added.bank_passes;
    count.bank_conflicts += added.bank_conflicts;
  }
  strides_.merge(other.strides_);
}

double Tally::bytes(bool simulated, bool with_local) const {
  double sum = 0;
  for (const Count& count : counts_) {
    if (count.site != nullptr && (with_local || count.site->space == MemorySpace::global))
      sum +=
          static_cast<double>((simulated ? count.simulated : count.executions) * count.site->bytes);
  }
  return sum;
}

std::vector<LineAccess> Tally::accesses(double scale) const {
  std::vector<LineAccess> all;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    const Count& count = counts_[i];
    if (count.executions == 0) continue;
    LineAccess& access = all.emplace_back();
    access.site = *count.site;
    if (access.site.space != MemorySpace::local)
      access.buffer = subject_->buffers[count.buffer].name;
    access.count = static_cast<double>(count.executions) * scale;
    const double each =
        count.simulated != 0 ? access.count / static_cast<double>(count.simulated) : 0;
    access.moved_bytes = each * static_cast<double>(count.moved_bytes);
    access.bank_passes = each * static_cast<double>(count.bank_passes);
    access.bank_conflicts = each * static_cast<double>(count.bank_conflicts);
    strides_.describe(i, access);
  }
  return all;
}

LaunchTraffic pass_of(Tally& all, double scale, bool with_local) {
  LaunchTraffic pass{{}, all.use(), all.accesses(scale), scale};
  for (Flow& flow : pass.use) flow = {flow.read * scale, flow.written * scale};
  const double bytes = all.bytes(false, with_local);
  pass.simulated_fraction = (bytes > 0 ? all.bytes(true, with_local) / bytes : 1) / scale;
  return pass;
}

}  // namespace cldyno
