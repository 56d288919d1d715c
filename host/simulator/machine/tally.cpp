#include "simulator/machine/tally.hpp"

#include <cstdlib>

namespace cldyno {
namespace {

constexpr std::size_t watched_trips = 128;
constexpr std::int64_t other_step = INT64_MIN;

void count_step(std::map<std::int64_t, std::int64_t>& steps, std::uint64_t from, std::uint64_t to) {
  const auto step = static_cast<std::int64_t>(to - from);
  ++steps[steps.size() < 256 || steps.contains(step) ? step : other_step];
}

// The ends of rows break every pattern now and then, so a majority is enough.
Stride classify(const std::map<std::int64_t, std::int64_t>& steps, std::int64_t bytes) {
  std::int64_t all = 0;
  std::int64_t near = 0;
  std::int64_t most = 0;
  Stride usual{Pattern::strided};
  for (const auto& [step, count] : steps) {
    all += count;
    if (step == other_step) continue;
    if (std::abs(step) <= bytes) near += count;
    if (count > most) usual.bytes = step;
    most = std::max(most, count);
  }
  if (all == 0) return {};
  if (usual.bytes == 0 && 4 * most >= 3 * all) return {Pattern::uniform};
  if (2 * near > all) return {Pattern::unit};
  return 5 * most >= 2 * all && usual.bytes != 0 ? usual : Stride{Pattern::random};
}

}  // namespace

void StrideFinder::start_item(bool is_first) {
  // With a prime period, the bursts reach every part of a work-group in turn.
  watching_ = started_ < 2048 || started_ % 4093 < 64;
  ++started_;
  item_ += is_first ? 2 : 1;
}

void StrideFinder::watch(Event event) {
  History& site = sites_[event.site()];
  if (site.item != item_) {
    site.neighbours.swap(site.own);
    site.own.clear();
    if (site.item != item_ - 1) site.neighbours.clear();
    site.item = item_;
    ++site.runs;
  }
  ++site.executions;
  const std::size_t trip = site.own.size();
  if (trip == watched_trips) return;
  if (trip > 0) count_step(site.along, site.own.back(), event.address());
  if (trip < site.neighbours.size())
    count_step(site.across, site.neighbours[trip], event.address());
  site.own.push_back(event.address());
}

void StrideFinder::merge(const StrideFinder& other) {
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    const History& more = other.sites_[i];
    sites_[i].runs += more.runs;
    sites_[i].executions += more.executions;
    for (const auto& [step, count] : more.across) sites_[i].across[step] += count;
    for (const auto& [step, count] : more.along) sites_[i].along[step] += count;
  }
}

void StrideFinder::describe(std::size_t site, LineAccess& access) const {
  const History& history = sites_[site];
  access.across_items = classify(history.across, access.site.bytes);
  access.along_loop = classify(history.along, access.site.bytes);
  if (history.runs != 0)
    access.run_length = static_cast<double>(history.executions) / static_cast<double>(history.runs);
}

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
