#include "features/tune/rivals.hpp"

#include "engine/build/building.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/measure/measurements.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the values that state the problem. Local memory, and whatever follows a -D, belongs to
// the searched kernel.
Bindings problem_bindings(const Configuration& searched, const Workload& own) {
  Bindings bindings = searched.bindings;
  const auto& presets = searched.workload->presets;
  if (const auto preset = presets.find(searched.preset); preset != presets.end())
    bindings.insert(preset->second.begin(), preset->second.end());
  std::erase_if(bindings, [&](const auto& binding) {
    const Value& value = binding.second;
    const auto is_mentioned = [&](const auto& define) { return value.mentions(define.first); };
    return value.local_count() || std::ranges::any_of(searched.flags.defines, is_mentioned) ||
           (find_named(own.variables, binding.first) == nullptr &&
            find_named(own.buffers, binding.first) == nullptr);
  });
  return bindings;
}

// Speedups compare the time per item, so a rival must count the same work as the finalists.
void count_work_like(const Prepared& searched, Workload& workload) {
  const Work& work = searched.problem.work;
  const auto share = [&](std::optional<double> total, double parts) {
    return total && parts != 0 ? Value(Number(*total / parts), "the search") : Value();
  };
  workload.items = share(work.items, 1);
  workload.flops = share(work.flops, work.items.value_or(0));
  workload.bytes = share(work.bytes, work.items.value_or(0));
  workload.unit = searched.configuration.workload->unit;
}

// It starts as a copy of a searched configuration, so it runs under all the same conditions.
Configuration rival_configuration(Session& session, const Prepared& searched, const Rival& rival,
                                  const WorkloadOverrides& overrides) {
  Configuration configuration = searched.configuration;
  Experiment experiment;
  experiment.target = rival.workload;
  experiment.use_tuned = false;
  experiment.workload_overrides.swap = overrides.swap;
  experiment.workload_overrides.verify = overrides.verify;
  const Configuration own = expand(session, experiment, configuration.device).front();
  Workload workload = *own.workload;
  count_work_like(searched, workload);
  configuration.bindings = problem_bindings(searched.configuration, workload);
  configuration.preset.clear();
  configuration.workload = std::make_shared<Workload>(std::move(workload));
  configuration.kernel = own.kernel;
  configuration.flags = own.flags;
  configuration.label = rival.label;
  return configuration;
}

Execution verified_rival(Session& session, const Configuration& configuration) {
  Execution execution = begin_execution(session, configuration);
  make_ready(session, execution);
  verify(session, execution);
  verify_further(session, execution);
  return execution;
}

std::string cause_in(const std::string& message) {
  const auto lines = lines_of(message);
  if (lines.empty()) return {};
  // A failed build ends its first line with a colon, and the compiler's log follows.
  const bool goes_on = lines.front().ends_with(':') && lines.size() > 1;
  return ": " + lines.front() + (goes_on ? " " + trimmed(lines[1]) : "");
}

}  // namespace

std::vector<Execution> ready_rivals(Session& session, const Space& space,
                                    const std::vector<Rival>& rivals,
                                    const WorkloadOverrides& overrides) {
  std::vector<Execution> executions;
  for (const Rival& rival : rivals) {
    const std::string name = trimmed(space.size_label() + " " + rival.label);
    session.stage = "verifying " + name;
    try {
      const Execution searched = begin_execution(session, space.configuration(0));
      Configuration configuration =
          rival_configuration(session, searched.prepared(), rival, overrides);
      Execution execution = verified_rival(session, configuration);
      if (execution.status() == Status::wrong && rival.counts_if_wrong) {
        session.note({fmt::format("'{}' is timed although it fails verification{}", name,
                                  cause_in(execution.message()))});
        configuration.verify = VerifyMode::off;
        execution = verified_rival(session, configuration);
      }
      execution.throw_if_failed();
      executions.push_back(std::move(execution));
    } catch (const Error& error) {
      session.note({fmt::format("'{}' fails, so the finalists are not compared with it{}", name,
                                cause_in(error.what()))});
    }
  }
  return executions;
}

std::optional<std::size_t> unbeaten_by(const Result& result,
                                       const std::vector<TimedRival>& rivals) {
  std::optional<std::size_t> best;
  std::int64_t best_rank = 0;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    const auto& [place, rival] = rivals[i];
    const bool beaten = result.measurement && !contains(result.measurement->ties, place) &&
                        result.ranked_seconds() < rival.ranked_seconds();
    if (!rival.measurement || beaten || (best && rival.measurement->rank >= best_rank)) continue;
    best = i;
    best_rank = rival.measurement->rank;
  }
  return best;
}

void add_rivals(const std::vector<TimedRival>& rivals, std::vector<Result>& results,
                Search& search) {
  for (const TimedRival& rival : rivals) {
    search.rivals.push_back(results.size());
    results.push_back(rival.result);
  }
}

}  // namespace cldyno
