#include "simulator/shared_caches.hpp"

namespace cldyno {
namespace {

constexpr std::uint64_t block_sectors = 16;
// A sampled request has its core's partition in the top byte.
constexpr int partition_shift = 56;

std::uint64_t scrambled(std::uint64_t number) { return number * 0x9E3779B97F4A7C15 >> 40; }

}  // namespace

SharedCaches::SharedCaches(const SimulatedMachine& machine)
    : thinning_(machine.caches.back().bytes >= 8 << 20 ? 16 : 1),
      fetch_sectors_(
          static_cast<std::uint64_t>(machine.hardware.fetch_bytes / machine.hardware.sector_bytes)),
      sector_bytes_(static_cast<double>(machine.hardware.sector_bytes)) {
  const auto sectors = [&](const Cache& cache) {
    return cache.bytes / machine.hardware.sector_bytes / static_cast<std::int64_t>(thinning_);
  };
  const std::int64_t parts = machine.hardware.l2_partitions;
  partitions_.assign(static_cast<std::size_t>(parts),
                     {sectors(machine.caches.at(1)) / parts,
                      machine.hardware.line_bytes / machine.hardware.sector_bytes});
  for (std::size_t i = 2; i < machine.caches.size(); ++i)
    further_.emplace_back(sectors(machine.caches[i]), 16, true);
}

// One block in every `thinning_` is kept, at a pseudo-random position, and its sectors are
// renumbered without gaps.
LineRequests SharedCaches::sample(const LineRequests& requests, std::size_t core) const {
  const std::uint64_t partition = core % partitions_.size() << partition_shift;
  LineRequests kept;
  for (const std::uint64_t request : requests) {
    const std::uint64_t block = (request >> 1) / block_sectors;
    const std::uint64_t stretch = block / thinning_;
    if (scrambled(stretch) % thinning_ == block % thinning_)
      kept.push_back(partition | (stretch * block_sectors * 2 + request % (block_sectors * 2)));
  }
  return kept;
}

std::size_t SharedCaches::home_of(std::uint64_t sector) const {
  return scrambled(scrambled(sector / block_sectors)) % partitions_.size();
}

// A miss in the core's own partition goes to the one that the address belongs to, and both keep it.
void SharedCaches::read(std::uint64_t sector, std::size_t partition, LineRequests& below) {
  const std::size_t home = home_of(sector);
  if (home != partition && partitions_[partition].touch(sector, false, below)) return;
  if (partitions_[home].touch(sector, false, below)) return;
  const std::uint64_t first = sector - sector % fetch_sectors_;
  for (std::uint64_t other = first; other < first + fetch_sectors_; ++other) {
    if (other == sector || !partitions_[home].touch(other, false, below))
      below.push_back(other << 1);
  }
}

void SharedCaches::serve(const LineRequests& sampled, std::vector<Flow>& flows) {
  LineRequests below;
  for (const std::uint64_t request : sampled) {
    const std::uint64_t sector = request % (std::uint64_t{1} << partition_shift) >> 1;
    if ((request & 1) != 0) {
      partitions_[home_of(sector)].touch(sector, true, below);
    } else {
      read(sector, request >> partition_shift, below);
    }
  }
  pass_down(below, false, flows);
}

void SharedCaches::drain(std::vector<Flow>& flows) {
  LineRequests below;
  for (SectoredCache& partition : partitions_) partition.drain(below);
  pass_down(below, true, flows);
}

void SharedCaches::pass_down(LineRequests& below, bool drains, std::vector<Flow>& flows) {
  const double bytes = sector_bytes_ * static_cast<double>(thinning_);
  for (std::size_t i = 0; i < further_.size(); ++i) {
    add_requests(below, bytes, flows.at(i + 2));
    further_[i].serve(below);
    if (drains) further_[i].drain(below);
  }
  add_requests(below, bytes, flows.back());
}

}  // namespace cldyno
