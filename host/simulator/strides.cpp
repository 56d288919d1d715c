#include "simulator/strides.hpp"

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

}  // namespace cldyno
