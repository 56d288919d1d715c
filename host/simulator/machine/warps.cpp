#include "simulator/machine/warps.hpp"

#include <array>
#include <bit>

namespace cldyno {
namespace {

// These limits bound the memory used. A work-group's accesses beyond them are counted, and their
// traffic is extrapolated.
constexpr std::size_t most_requests = 1 << 17;
constexpr std::size_t most_sectors = 1 << 22;

constexpr std::int64_t bank_bytes = 4;

// Counts the passes in which local memory serves a warp's request. In one pass each bank delivers
// one word, to any number of lanes. The lanes must be in order.
void count_bank_passes(std::span<const LaneAddress> lanes, std::int64_t banks,
                       Tally::Count& count) {
  const Site& site = *count.site;
  // Wide accesses are served a part of the warp at a time, and those over 16 bytes are split.
  const std::int64_t words_each = (site.bytes + bank_bytes - 1) / bank_bytes;
  const std::int64_t lanes_at_once = banks / std::min<std::int64_t>(words_each, 4);
  thread_local std::vector<std::uint64_t> words;
  while (!lanes.empty()) {
    words.clear();
    const std::int64_t part = lanes.front().lane / lanes_at_once;
    for (; !lanes.empty() && lanes.front().lane / lanes_at_once == part; lanes = lanes.subspan(1)) {
      for (std::int64_t word = 0; word < words_each; ++word)
        words.push_back(lanes.front().address / bank_bytes + static_cast<std::uint64_t>(word));
    }
    // Atomics on one word take turns, where loads share it.
    if (site.kind != AccessKind::atomic) {
      if (!std::ranges::is_sorted(words)) std::ranges::sort(words);
      words.erase(std::unique(words.begin(), words.end()), words.end());
    }
    std::array<std::int32_t, 64> load{};
    for (const std::uint64_t word : words) ++load.at(word % static_cast<std::uint64_t>(banks));
    const std::int64_t most = std::ranges::max(load);
    count.bank_passes += most;
    count.bank_conflicts += most - (std::ssize(words) + banks - 1) / banks;
  }
}

}  // namespace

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
  if (count.site->kind == AccessKind::atomic) {
    request.lanes.push_back({lane_, event.address()});
    const std::uint64_t before = std::exchange(turns.address, event.address());
    turns.address_varies = turns.address_varies || (before != 0 && before != event.address());
  }
  auto& sectors = request.sectors;
  const int shift = std::countr_zero(sector_bytes_);
  const std::uint64_t last =
      (event.address() + static_cast<std::uint64_t>(count.site->bytes) - 1) >> shift;
  for (std::uint64_t sector = event.address() >> shift; sector <= last; ++sector) {
    if (sectors.empty() || sectors.back() != sector) sectors.push_back(sector);
  }
}

// L1 merges neither stores nor atomics. A wide store is several instructions, which each send their
// part of a sector. Atomics on one word are sent in turn, unless the whole launch has one address:
// the compiler then combines those of a warp.
std::size_t WarpRecorder::times_sent(const Request& request, const Site& site,
                                     std::uint64_t sector) const {
  constexpr std::uint64_t widest_access_bytes = 16;
  if (site.kind == AccessKind::load) return 1;
  if (site.kind != AccessKind::atomic)
    return (std::min(sector_bytes_, static_cast<std::uint64_t>(site.bytes)) + widest_access_bytes -
            1) /
           widest_access_bytes;
  if (!turns_[request.site].address_varies) return 1;
  std::ptrdiff_t most = 1;
  for (const LaneAddress& lane : request.lanes) {
    if (lane.address - sector * sector_bytes_ < sector_bytes_)
      most = std::max(most, std::ranges::count(request.lanes, lane.address, &LaneAddress::address));
  }
  return static_cast<std::size_t>(most);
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
    if (count.site->space == MemorySpace::local) count_bank_passes(request.lanes, banks_, count);
    const auto writes = static_cast<std::uint64_t>(count.site->kind != AccessKind::load);
    for (const std::uint64_t sector : sectors) {
      for (std::size_t times = times_sent(request, *count.site, sector); times > 0; --times)
        stream.push_back(sector << 1 | writes);
    }
    request.lanes.clear();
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
