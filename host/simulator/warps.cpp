#include "simulator/warps.hpp"

#include <bit>

namespace cldyno {

// These limits bound the memory used. A work-group's accesses beyond them are counted, and their
// traffic is extrapolated.
constexpr std::size_t most_requests = 1 << 17;
constexpr std::size_t most_sectors = 1 << 22;

void WarpRecorder::take(std::span<const Event> events) {
  for (const Event event : events) {
    Tally::Count* count = tally.add(event);
    if (event.site() == Event::first_item) end_phase();
    if (event.site() == Event::next_item && ++lane_ == warp_) end_warp();
    if (event.site() < Event::first_site) ++item_;
    // Constant memory has a path of its own.
    if (count != nullptr && count->site->space != MemorySpace::constant && held_ < most_sectors)
      join_request(event, *count);
  }
}

void WarpRecorder::join_request(Event event, Tally::Count& count) {
  Turns& turns = turns_[event.site()];
  if (std::exchange(turns.item, item_) != item_) turns.done = 0;
  if (turns.done == turns.requests.size()) {
    if (open_ == most_requests) return;
    if (open_ == requests_.size()) requests_.emplace_back();
    requests_[open_].site = event.site();
    turns.requests.push_back(open_++);
  }
  ++count.simulated;
  Request& request = requests_[turns.requests[turns.done++]];
  if (count.site->space == MemorySpace::local)
    return request.lanes.push_back({lane_, event.address()});
  auto& sectors = request.sectors;
  const int shift = std::countr_zero(sector_bytes_);
  const std::uint64_t last =
      (event.address() + static_cast<std::uint64_t>(count.site->bytes) - 1) >> shift;
  for (std::uint64_t sector = event.address() >> shift; sector <= last; ++sector) {
    if (sectors.empty() || sectors.back() != sector) sectors.push_back(sector);
  }
}

void WarpRecorder::end_warp() {
  lane_ = 0;
  if (open_ == 0) return;
  LineRequests& stream = warps_.emplace_back();
  for (Request& request : std::span(requests_).first(std::exchange(open_, 0))) {
    auto& sectors = request.sectors;
    if (!std::ranges::is_sorted(sectors)) std::ranges::sort(sectors);
    sectors.erase(std::unique(sectors.begin(), sectors.end()), sectors.end());
    Tally::Count& count = tally[request.site];
    count.moved_bytes += static_cast<std::int64_t>(sectors.size() * sector_bytes_);
    const BankPasses passes = bank_passes(request.lanes, *count.site, banks_);
    count.bank_passes += passes.all;
    count.bank_conflicts += passes.conflicts;
    request.lanes.clear();
    for (const std::uint64_t sector : sectors)
      stream.push_back(sector << 1 |
                       static_cast<std::uint64_t>(count.site->kind != AccessKind::load));
    sectors.clear();
    turns_[request.site].requests.clear();
  }
  held_ += stream.size();
}

void WarpRecorder::end_phase() {
  end_warp();
  interleave(warps_, 32, [&](std::uint64_t request) { group_.push_back(request); });
  warps_.clear();
}

LineRequests WarpRecorder::end_group() {
  flush();
  end_phase();
  held_ = 0;
  return std::exchange(group_, {});
}

}  // namespace cldyno
