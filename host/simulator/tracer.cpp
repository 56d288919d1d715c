#include "simulator/tracer.hpp"

#include <atomic>
#include <deque>
#include <filesystem>

#include "backend/openmp/openmp.hpp"
#include "builtin/builtin.hpp"
#include "data/fill.hpp"
#include "simulator/cpu_model.hpp"
#include "simulator/gpu_model.hpp"
#include "simulator/group_runner.hpp"
#include "simulator/step_trace.hpp"
#include "support/encoding.hpp"
#include "support/parallel.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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
      if (is_opencl_ && launch.when != When::after)
        code_.try_emplace(launch.program, plan.programs[launch.program], threads_,
                          plan.timeout_seconds);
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
      filler(plan_.buffers, buffer.name)(0, buffers_.at(buffer.name).bytes());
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
    std::deque<GroupRunner> runners;
    for (std::size_t i = 0; i < threads_; ++i)
      runners.emplace_back(code, i, plan_, launch, buffers_, step);
    const std::int64_t groups = count_of(launch.global) / count_of(local_size_of(launch));
    std::deque<Lockstep> warps;
    for (std::size_t i = 0; gpu_ && i < threads_; ++i)
      warps.emplace_back(code.instruments.counters, count_of(local_size_of(launch)), machine_.warp);
    const auto run_group = [&](std::size_t thread, std::int64_t group, Recorder& recorder) {
      if (gpu_ && is_replayed(group, groups))
        return runners[thread].run_in_lockstep(group, recorder, warps[thread]);
      runners[thread].run(group, recorder);
    };
    LaunchTraffic pass =
        gpu_ ? gpu_->run(subject, groups, run_group) : run_on_cores(subject, groups, run_group);
    const std::int64_t turns = (groups + machine_.units - 1) / machine_.units;
    pass.busy_units = static_cast<double>(groups) / static_cast<double>(turns);
    sum.add(subject, pass);

    const auto count = [&](std::size_t counter) {
      double total = 0;
      for (const GroupRunner& runner : runners)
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
  GroupRunner::Buffers buffers_;
  std::unique_ptr<CpuModel> cpu_;
  std::unique_ptr<GpuModel> gpu_;
};

void add_source(const Plan& plan, const std::string& file, std::vector<SourceText>& sources) {
  if (std::ranges::count(sources, file, &SourceText::file) != 0) return;
  const auto program = std::ranges::find(plan.programs, file, &Program::path);
  std::error_code missing;
  if (program != plan.programs.end()) {
    sources.insert(sources.begin(), {file, as_utf8(program->source)});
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
