// Advice on how much data each level of the memory moves.
#include <algorithm>

#include "features/analyze/estimate.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

// This reports the level beyond L1 whose avoidable traffic costs the most time.
void advise_on_blocking(const Evidence& evidence, Findings& findings) {
  const Level* worst = nullptr;
  std::string nearer = "L1";
  std::string target;
  double most = 0;
  for (const Level& level : evidence.roofline.levels) {
    if (level.name == "L1" || level.name == "local") continue;
    const double saving = evidence.seconds_at(level.name, level.bytes - evidence.compulsory_bytes);
    if (level.bytes > 1.6 * evidence.compulsory_bytes && saving > most) {
      worst = &level;
      most = saving;
      target = nearer;
    }
    nearer = level.name;
  }
  const Cache* cache = find_named(evidence.analysis.machine.caches, target);
  // Traffic that strided or scattered accesses cause is not cured by blocking.
  const bool explained = std::ranges::any_of(findings, [&](const Finding& finding) {
    return is_stride(finding) && finding.gain >= std::min(2.0, evidence.gain_from(most));
  });
  if (worst == nullptr || cache == nullptr || explained) return;
  Demand after(evidence);
  after.cut_traffic(worst->name, HUGE_VAL);
  const std::int64_t each = cache->bytes / cache->instances;
  const std::int64_t capacity =
      evidence.is_gpu ? each : std::min(each, cache->bytes / evidence.analysis.machine.units);
  findings.push_back(estimated(
      {Advice::blocking, fmt::format("Data is fetched from {} repeatedly", worst->name),
       fmt::format("{} moves {}, but the compulsory traffic is only {}.{}", worst->name,
                   evidence.traffic_text(worst->bytes),
                   evidence.traffic_text(evidence.compulsory_bytes),
                   evidence.usage_text(evidence.seconds_at(worst->name, worst->bytes))),
       evidence.is_gpu && target == "L1"
           ? "Block the work: load a tile into local memory once per work-group, and give each "
             "work-item several outputs."
           : fmt::format("Block the loops for {}, so that the data that {} between two uses of a "
                         "value stays under {}.",
                         target,
                         evidence.is_gpu ? "all running work-groups touch" : "one core touches",
                         format_bytes(static_cast<double>(capacity) / 2))},
      evidence, {most}, after));
}

void advise_on_reuse(const Evidence& evidence, Findings& findings) {
  // Uncoalesced accesses and bank conflicts have rules of their own, so only the requested bytes
  // count.
  double seconds = 0;
  double bytes = 0;
  for (const LineAccess& access : evidence.trace.accesses) {
    if (evidence.is_gpu && access.site.space == MemorySpace::constant) continue;
    const bool in_banks = evidence.is_gpu && access.site.space == MemorySpace::local;
    // A GPU broadcasts a vector to a warp in one turn, as it does a word.
    const bool broadcast = evidence.is_gpu && access.across_items.pattern == Pattern::uniform;
    seconds += evidence.seconds_at(in_banks ? "local" : "L1",
                                   broadcast ? 4 * access.count : access.bytes());
    bytes += access.bytes();
  }
  // Values that are stored about as often as they are loaded, as in a tree of sums, are not being
  // reused.
  if (bytes < 4 * evidence.compulsory_bytes || evidence.trace.loads <= 3 * evidence.trace.stores)
    return;
  const bool local = 2 * evidence.trace.local_bytes > bytes;
  // A few outputs per work-item save most of the loads, and of the traffic that feeds them.
  constexpr double outputs_per_item = 4;
  Demand after(evidence);
  for (const char* level : {"local", "L1", "L2"}) after.cut_traffic(level, outputs_per_item);
  after.issue /= outputs_per_item;
  // A load takes a whole turn of L1 even if it is narrow.
  const Cost cost{seconds * (1 - std::max(1 / outputs_per_item, evidence.compulsory_bytes / bytes)),
                  1.5};
  findings.push_back(estimated(
      {Advice::reuse,
       fmt::format("Values are loaded from {} many times", local ? "local memory" : "L1"),
       fmt::format("Loads and stores move {}, {} times the compulsory traffic.{}",
                   evidence.traffic_text(bytes), format_figure(bytes / evidence.compulsory_bytes),
                   evidence.usage_text(seconds)),
       "Reuse values in registers: compute several neighbouring outputs together, and keep their "
       "common inputs in private variables."},
      evidence, cost, after));
}

void advise_on_stores(const Evidence& evidence, Findings& findings) {
  const Flow& dram = evidence.trace.flows.back();
  const double extra = dram.read + dram.written - evidence.compulsory_bytes;
  if (evidence.is_gpu || extra < 0.15 * evidence.compulsory_bytes || extra > 1.1 * dram.written ||
      evidence.trace.flows.front().read > evidence.compulsory_bytes)
    return;
  Demand after(evidence);
  for (auto& [level, seconds] : after.levels)
    seconds = std::min(seconds, evidence.seconds_at(level, evidence.compulsory_bytes));
  findings.push_back(
      estimated({Advice::write_allocate, "Stores cause write-allocate traffic",
                 fmt::format("DRAM moves {}, but the compulsory traffic is only {}: each "
                             "cache line of the output is read, only to be overwritten.",
                             evidence.traffic_text(dram.read + dram.written),
                             evidence.traffic_text(evidence.compulsory_bytes)),
                 "Write whole vectors with non-temporal stores, such as clang's "
                 "__builtin_nontemporal_store, or update in place."},
                evidence, {evidence.seconds_at("DRAM", extra)}, after));
}

}  // namespace

void advise_on_traffic(const Evidence& evidence, Findings& findings) {
  if (evidence.trace.flows.empty()) return;
  advise_on_blocking(evidence, findings);
  advise_on_reuse(evidence, findings);
  advise_on_stores(evidence, findings);
}

void advise_on_caches(const Evidence& evidence, Findings& findings) {
  const auto& caches = evidence.device.caches;
  const auto bytes = static_cast<double>(evidence.working_set_bytes);
  for (std::size_t i = caches.size(); i-- > 0 && !evidence.result.cold_caches;) {
    const auto capacity =
        static_cast<double>(bytes_in_use(caches[i], evidence.device, evidence.result.threads));
    // A cache starts to evict lines before it is full.
    if (bytes <= 0.75 * capacity) continue;
    const std::string next = i + 1 < caches.size() ? caches[i + 1].name : "DRAM";
    const double inside = evidence.seconds_at(caches[i].name, evidence.compulsory_bytes);
    const double outside = evidence.seconds_at(next, evidence.compulsory_bytes);
    if (bytes > 4.25 * capacity || inside == 0 || outside - inside < evidence.seconds / 10) return;
    return findings.push_back(
        {Advice::cache_step,
         fmt::format("The working set {} the {} cache",
                     bytes > 1.01 * capacity ? "exceeds" : "barely fits", caches[i].name),
         fmt::format(
             "The working set is {}, and the cache holds {}. {} delivers {}, and {} delivers {}.",
             format_bytes(bytes), format_bytes(capacity), caches[i].name,
             format_rate(evidence.compulsory_bytes / inside, "B"), next,
             format_rate(evidence.compulsory_bytes / outside, "B")),
         fmt::format("If other kernels use the same data, run all of them on one block of it at a "
                     "time, with blocks under {}. Compare kernels at the size that you will run.",
                     format_bytes(capacity / 2)),
         std::clamp(evidence.gain_from(outside - inside), 1.0, std::max(1.0, outside / inside))});
  }
}

}  // namespace cldyno
