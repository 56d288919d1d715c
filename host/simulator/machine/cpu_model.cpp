#include "simulator/machine/cpu_model.hpp"

#include <algorithm>

namespace cldyno {

class CpuModel::Core final : public Recorder {
 public:
  Core(const TracedLaunch& subject, std::size_t levels, std::vector<CacheLevel>& own,
       Shared* shared)
      : tally(subject), meter(subject, levels), own_(own), shared_(shared) {}

  void drain_own() {
    for (std::size_t level = 0; level < own_.size(); ++level) {
      own_[level].drain(requests_);
      pass_down(level + 1);
    }
  }

  void drain_shared() {
    if (shared_ != nullptr) shared_->cache.drain(requests_);
    add_requests(std::exchange(requests_, {}), cpu_line_bytes, meter.flows.back());
  }

  Tally tally;
  TrafficMeter meter;

 private:
  void take(std::span<const Event> events) override {
    // The first batches always count, so that there is something to extrapolate from.
    if (++batches_ > 256 && !meter.tick([&] { return tally.bytes(true, true); })) {
      for (const Event event : events) tally.add(event);
      return;
    }
    std::int64_t read = 0;
    std::int64_t written = 0;
    std::int64_t streamed = 0;
    for (const Event event : events) {
      Tally::Count* count = tally.add(event);
      if (count == nullptr) continue;
      ++count->simulated;
      const AccessKind kind = count->site->kind;
      const std::int64_t bytes = count->site->bytes;
      if (kind == AccessKind::streaming_store) {
        streamed += bytes;
        count->moved_bytes += bytes;
        continue;
      }
      read += kind != AccessKind::store ? bytes : 0;
      written += kind != AccessKind::load ? bytes : 0;
      const std::uint64_t last =
          (event.address() + static_cast<std::uint64_t>(bytes) - 1) / cpu_line_bytes;
      for (std::uint64_t line = event.address() / cpu_line_bytes; line <= last; ++line) {
        if (!own_.front().touch(line, kind != AccessKind::load, true, requests_))
          count->moved_bytes += cpu_line_bytes;
      }
    }
    meter.flows.front().read += static_cast<double>(read);
    meter.flows.front().written += static_cast<double>(written);
    for (Flow& flow : meter.flows) flow.written += static_cast<double>(streamed);
    pass_down(1);
  }

  void pass_down(std::size_t first) {
    for (std::size_t level = first; level < meter.flows.size() && !requests_.empty(); ++level) {
      add_requests(requests_, cpu_line_bytes, meter.flows[level]);
      if (level < own_.size()) {
        own_[level].serve(requests_);
      } else if (level + 1 < meter.flows.size()) {
        const std::lock_guard lock(shared_->mutex);
        shared_->cache.serve(requests_);
      }
    }
    requests_.clear();
  }

  std::vector<CacheLevel>& own_;
  Shared* shared_;
  LineRequests requests_;
  std::int64_t batches_ = 0;
};

CpuModel::CpuModel(const SimulatedMachine& machine)
    : levels_(machine.caches.size() + 1), own_(static_cast<std::size_t>(machine.units)) {
  for (const Cache& cache : machine.caches) {
    const std::int64_t lines = cache.bytes / cpu_line_bytes;
    const bool is_shared = &cache == &machine.caches.back() && machine.caches.size() > 1;
    for (std::int64_t i = 0; is_shared && i < std::min(cache.instances, machine.units); ++i)
      shared_.emplace_back(CacheLevel(lines / cache.instances, cache.ways, true));
    // Two hardware threads of one core each get half of its cache.
    for (std::size_t i = 0; !is_shared && i < own_.size(); ++i)
      own_[i].emplace_back(lines / std::max(cache.instances, machine.units), cache.ways, false);
  }
}

LaunchTraffic CpuModel::run(const TracedLaunch& subject, const Body& body) {
  std::deque<Core> cores;
  std::vector<Recorder*> recorders;
  for (std::size_t i = 0; i < own_.size(); ++i) {
    Shared* shared = shared_.empty() ? nullptr : &shared_[i * shared_.size() / own_.size()];
    recorders.push_back(&cores.emplace_back(subject, levels_, own_[i], shared));
  }
  const double scale = 1 / body(recorders);
  Tally all(subject);
  double busiest = 0;
  for (Core& core : cores) {
    core.flush();
    all.merge(core.tally);
    busiest = std::max(busiest, core.tally.bytes(false, true));
  }
  LaunchTraffic pass = pass_of(all, scale, true);
  if (subject.drains && pass.simulated_fraction == 1) {
    for (Core& core : cores) core.drain_own();
    for (Core& core : cores) {
      if (core.tally.bytes(true, true) > 0) core.drain_shared();
    }
  }
  pass.flows.resize(levels_);
  for (const Core& core : cores)
    core.meter.add_estimate(core.tally.bytes(true, true), scale * core.tally.bytes(false, true),
                            pass.flows);
  // Under a dynamic schedule the cores' loads vary with noise on the host, so a core with half the
  // largest load counts as fully busy.
  for (const Core& core : cores)
    pass.busy_units += busiest > 0 ? std::min(1.0, 2 * core.tally.bytes(false, true) / busiest) : 0;
  return pass;
}

}  // namespace cldyno
