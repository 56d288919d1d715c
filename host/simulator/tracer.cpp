#include "simulator/tracer.hpp"

#include <atomic>
#include <deque>
#include <filesystem>
#include <tuple>

#include "backend/openmp/openmp.hpp"
#include "builtin/builtin.hpp"
#include "data/fill.hpp"
#include "model/folding.hpp"
#include "simulator/machine/cpu_model.hpp"
#include "simulator/machine/gpu_model.hpp"
#include "simulator/machine/lockstep.hpp"
#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"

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

double working_set_of(const Plan& plan) {
  double bytes = 0;
  for (const Buffer& buffer : plan.buffers)
    bytes += buffer.on_device ? static_cast<double>(buffer.bytes()) : 0;
  return bytes;
}

// A StepTrace sums the launches of a step into a Trace.
class StepTrace {
 public:
  StepTrace(const Plan& plan, const SimulatedMachine& machine) : plan_(plan), machine_(machine) {}

  void add(const TracedLaunch& subject, const LaunchTraffic& pass) {
    trace.flows.resize(pass.flows.size());
    for (std::size_t i = 0; i < pass.flows.size(); ++i) trace.flows[i].add(pass.flows[i]);
    for (std::size_t i = 0; i < pass.use.size(); ++i)
      use_[subject.buffers[i].name].add(pass.use[i]);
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

  // Adds a loop, merged with any other on the same line. `iterations` is the total over all
  // entries.
  void add_loop(const Site& place, double entries, double iterations) {
    if (entries <= 0 || place.line == 0) return;
    for (Loop& loop : trace.loops) {
      if (loop.file != place.file || loop.line != place.line) continue;
      loop.trips = (loop.trips * loop.entries + iterations) / (loop.entries + entries);
      loop.entries += entries;
      return;
    }
    trace.loops.push_back({place.file, place.line, entries, iterations / entries});
  }

  void add_work(const Site& place, double instructions, double idle_instructions) {
    if (instructions + idle_instructions == 0) return;
    LineWork& work = lines_.try_emplace({place.file, place.line}, LineWork{place.file, place.line})
                         .first->second;
    work.instructions += instructions;
    work.idle_instructions += idle_instructions;
  }

  [[nodiscard]] Trace finish() const {
    Trace whole = trace;
    for (const auto& [place, work] : lines_) whole.lines.push_back(work);
    Flow compulsory;
    for (const auto& [name, use] : use_) {
      const Buffer& buffer = buffer_named(plan_.buffers, name);
      const auto bytes =
          static_cast<double>(buffer.layout.with_margin().count() * buffer.type.bytes());
      compulsory.add({std::min(use.read, bytes), std::min(use.written, bytes)});
    }
    whole.compulsory_bytes = compulsory.read + compulsory.written;
    for (LineAccess& access : whole.accesses) {
      // Rows that start between two sectors cost a little more, and are still coalesced. An access
      // that no two neighbouring work-items make has nothing to coalesce with.
      if (machine_.warp != 0 && access.site.space == MemorySpace::global &&
          access.across_items.pattern != Pattern::unknown)
        access.coalesced =
            access.across_items.pattern == Pattern::uniform ||
            (access.across_items.pattern == Pattern::unit && machine_.hardware.sector_bytes > 32) ||
            access.moved_bytes < 1.75 * access.bytes();
    }
    // Simulating a part of a step cannot show that all data stays in a cache, so the working set's
    // size decides.
    for (std::size_t i = 0;
         whole.simulated_fraction < 1 && !machine_.cold && i < machine_.caches.size(); ++i) {
      const Cache& cache = machine_.caches[i];
      if (working_set_of(plan_) * static_cast<double>(cache.instances) <=
          0.75 * static_cast<double>(cache.bytes))
        std::fill(whole.flows.begin() + static_cast<std::ptrdiff_t>(i) + 1, whole.flows.end(),
                  Flow());
    }
    // A GPU's first work-groups take the misses for all, so extrapolating them overstates the
    // traffic.
    if (whole.simulated_fraction < 1 && machine_.warp != 0 &&
        working_set_of(plan_) <= static_cast<double>(machine_.caches.back().bytes)) {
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

  Trace trace;

 private:
  void add_access(LineAccess access) {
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

  const Plan& plan_;
  const SimulatedMachine& machine_;
  std::map<std::string, Flow> use_;
  std::map<std::pair<std::string, std::int64_t>, LineWork> lines_;
  double weight_ = 0;
};

// Divergence is found from a sample of some 500 work-groups, which includes the first.
bool is_replayed(std::int64_t group, std::int64_t groups) {
  return (static_cast<std::uint64_t>(group) * 0x9E3779B97F4A7C15 >> 32) %
             static_cast<std::uint64_t>(groups / 500 + 1) ==
         0;
}

// Scales that sample to the launch, which runs `instructions`.
void add_divergence(const std::deque<Lockstep>& warps, const Instruments& instruments,
                    double instructions, StepTrace& sum) {
  double sampled = 0;
  for (const Lockstep& each : warps) sampled += each.instructions;
  if (sampled == 0) return;
  for (const Lockstep& each : warps) {
    sum.trace.warp_instructions += each.warp_instructions * instructions / sampled;
    for (std::size_t i = 0; i < each.idle.size(); ++i)
      sum.add_work(instruments.counters[i].branch, 0, each.idle[i] * instructions / sampled);
  }
}

class Tracer {
 public:
  Tracer(const Plan& plan, const SimulatedMachine& machine)
      : plan_(plan),
        machine_(machine),
        is_opencl_(plan.programs.front().function.empty()),
        threads_(static_cast<std::size_t>(machine.warp == 0 ? machine.units
                                                            : std::min(16, usable_cores()))) {
    for (const Launch& launch : plan.launches) {
      if (is_opencl_ && launch.when != When::after && !code_.contains(launch.program))
        code_.emplace(launch.program,
                      HostCode::for_machine(plan.programs[launch.program],
                                            entries_of(plan.launches, launch.program), threads_,
                                            plan.timeout_seconds));
    }
    buffers_ = host_buffers(plan);
  }

  // A step finds the caches as the previous step left them. That matters only if they hold a fair
  // part of the data, and then an extra step warms them first.
  Trace run() {
    double cache_bytes = 0;
    for (const Cache& cache : machine_.caches) cache_bytes += static_cast<double>(cache.bytes);
    const bool twice = !machine_.cold && working_set_of(plan_) < 4 * cache_bytes;
    reset_caches();
    restore(false);
    reset_caches();
    Trace first = take_step(0, machine_.seconds / (twice ? 2 : 1), !twice);
    if (!twice || first.simulated_fraction < 1) return first;
    if (plan_.steps == 1) restore(true);
    return take_step(plan_.steps > 1 ? 1 : 0, machine_.seconds / 2, false);
  }

 private:
  // A plan of one step is repeated on the same buffers, so they are not swapped.
  Trace take_step(std::int64_t number, double seconds, bool drains) {
    Trace trace;
    run_steps(
        {number, 1}, plan_.steps > 1 ? plan_.swap : std::vector<std::string>(), buffers_,
        [&](std::int64_t step) { trace = launch_all(When::each_step, step, seconds, drains); });
    return trace;
  }

  void reset_caches() {
    if (machine_.warp == 0) cpu_ = std::make_unique<CpuModel>(machine_);
    if (machine_.warp != 0) gpu_ = std::make_unique<GpuModel>(machine_, threads_);
  }

  // An OpenMP kernel's inputs are not filled, because its addresses don't depend on their values.
  void restore(bool only_written) {
    if (!is_opencl_) return;
    for (const Buffer& buffer : plan_.buffers) {
      if (!buffer.on_device || (only_written && !buffer.written)) continue;
      const auto fill =
          folding(buffer, filler(plan_.buffers, buffer.name), [](const auto& work) { work(); });
      fill(0, buffers_.at(buffer.name).bytes());
      // Before a timed sample, this is a copy on the device, which evicts other data from L2.
      if (gpu_ && only_written) gpu_->copy_into(buffers_.at(buffer.name).bytes());
    }
    launch_all(When::before, 0, machine_.seconds, false);
  }

  Trace launch_all(When when, std::int64_t step, double seconds, bool drains) {
    StepTrace sum(plan_, machine_);
    TracedLaunch subject;
    for (const auto& [name, pages] : buffers_)
      subject.buffers.push_back(
          {name, reinterpret_cast<std::uintptr_t>(pages.as<void>()), pages.bytes().size()});
    const double end = now_seconds() + seconds;
    auto left = std::ranges::count(plan_.launches, when, &Launch::when);
    for (const Launch& launch : plan_.launches) {
      if (launch.when != when) continue;
      subject.start_seconds = now_seconds();
      subject.end_seconds = std::lerp(subject.start_seconds, end, 1 / static_cast<double>(left));
      subject.drains = --left == 0 && drains;
      is_opencl_ ? run_opencl(launch, step, subject, sum) : run_openmp(subject, sum);
    }
    return sum.trace.flows.empty() ? Trace() : sum.finish();
  }

  void run_openmp(TracedLaunch subject, StepTrace& sum) {
    subject.sites = openmp_sites();
    sum.add(subject, cpu_->run(subject, [&](const std::vector<Recorder*>& cores) {
      sum.trace.operations.add(trace_openmp(plan_, buffers_, cores), 1);
      return 1.0;
    }));
  }

  void run_opencl(const Launch& launch, std::int64_t step, TracedLaunch subject, StepTrace& sum) {
    const HostCode& code = code_.at(launch.program);
    subject.sites = code.instruments.sites;
    std::deque<GroupTracer> runners;
    for (std::size_t i = 0; i < threads_; ++i)
      runners.emplace_back(code, i, plan_, launch, buffers_, step);
    const Grid grid(launch);
    const std::int64_t groups = count_of(grid.groups);
    std::deque<Lockstep> warps;
    for (std::size_t i = 0; gpu_ && i < threads_; ++i)
      warps.emplace_back(code.instruments.counters, count_of(grid.local), machine_.warp);
    const auto run_group = [&](std::size_t thread, std::int64_t group, Recorder& recorder) {
      if (!gpu_ || !is_replayed(group, groups)) return runners[thread].run(group, recorder);
      runners[thread].run(group, recorder, &warps[thread]);
      warps[thread].end_group();
    };
    LaunchTraffic pass =
        gpu_ ? gpu_->run(subject, groups, run_group) : run_on_cores(subject, groups, run_group);
    const std::int64_t turns = (groups + machine_.units - 1) / machine_.units;
    pass.busy_units = static_cast<double>(groups) / static_cast<double>(turns);
    sum.add(subject, pass);

    const auto count = [&](std::size_t counter) {
      double total = 0;
      for (const GroupTracer& runner : runners)
        total += static_cast<double>(runner.counters[counter]);
      return total * pass.scale;
    };
    const Instruments& instruments = code.instruments;
    double instructions = 0;
    for (std::size_t i = 0; i < instruments.counters.size(); ++i) {
      const CountedBlock& block = instruments.counters[i];
      sum.trace.operations.add(block.operations, count(i));
      instructions += block.instructions * count(i);
      for (const auto& [place, each] : block.lines) sum.add_work(place, each * count(i), 0);
    }
    add_divergence(warps, instruments, instructions, sum);
    for (const CountedLoop& loop : instruments.loops) {
      double entries = count(loop.header);
      for (const std::size_t edge : loop.back_edges) entries -= count(edge);
      sum.add_loop(loop.place, entries, count(loop.header) - (loop.tests_first ? entries : 0));
    }
  }

  LaunchTraffic run_on_cores(const TracedLaunch& subject, std::int64_t groups,
                             const GpuModel::RunGroup& run_group) {
    return cpu_->run(subject, [&](const std::vector<Recorder*>& cores) {
      std::atomic<std::int64_t> done = 0;
      on_threads(threads_, [&](std::size_t thread) {
        const auto first_group_of = [&](std::size_t part) {
          return groups * static_cast<std::int64_t>(part) / machine_.units;
        };
        for (std::int64_t group = first_group_of(thread); group < first_group_of(thread + 1);
             ++group, ++done) {
          if (group != first_group_of(thread) && now_seconds() > subject.end_seconds) break;
          run_group(thread, group, *cores[thread]);
        }
      });
      return static_cast<double>(done) / static_cast<double>(groups);
    });
  }

  const Plan& plan_;
  const SimulatedMachine& machine_;
  bool is_opencl_;
  std::size_t threads_;
  std::map<std::size_t, HostCode> code_;  // by program
  GroupTracer::Buffers buffers_;
  std::unique_ptr<CpuModel> cpu_;
  std::unique_ptr<GpuModel> gpu_;
};

void add_source(const Plan& plan, const std::string& file, std::vector<SourceText>& sources) {
  if (std::ranges::count(sources, file, &SourceText::file) != 0) return;
  const auto program = std::ranges::find(plan.programs, file, &Program::path);
  std::error_code missing;
  if (program != plan.programs.end()) {
    sources.insert(sources.begin(), {file, as_utf8(program->source.c_text)});
  } else if (!plan.programs.front().function.empty()) {
    sources.push_back({file, openmp_source(file)});
  } else if (std::filesystem::is_regular_file(file, missing)) {
    sources.push_back({file, read_text(file)});
  }
}

}  // namespace

Trace trace_step(const Plan& plan, const SimulatedMachine& machine) {
  Trace trace = Tracer(plan, machine).run();
  for (const LineAccess& access : trace.accesses) add_source(plan, access.site.file, trace.sources);
  for (const Loop& loop : trace.loops) add_source(plan, loop.file, trace.sources);
  for (const LineWork& work : trace.lines) {
    if (work.line != 0) add_source(plan, work.file, trace.sources);
  }
  return trace;
}

}  // namespace cldyno
