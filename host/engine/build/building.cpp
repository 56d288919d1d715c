#include "engine/build/building.hpp"

#include <set>

#include "engine/build/dialect.hpp"
#include "engine/stores/build_cache.hpp"
#include "model/extensions.hpp"
#include "planner/planner.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "verify/inputs/planned_runs.hpp"

namespace cldyno {
namespace {

BuildJob build_job(const Execution& execution, const Program& program) {
  return {execution.plan().placement, program, execution.plan().timeout_seconds};
}

// A configuration that names its route is to take that route.
bool may_cache(const Session& session, const Execution& execution, std::size_t index) {
  return session.options.build_cache && execution.plan().programs[index].route == Route::source &&
         (index != 0 || !execution.configuration().route);
}

// A driver that compiles a kernel at its first launch has to compile all the others for a binary.
// With more than a few of those, that costs more than the cached binary would ever save.
bool worth_caching(const Execution& execution, std::size_t index) {
  constexpr std::size_t most_unused = 2;
  std::set<std::string> used;
  for (const auto* launches : {&execution.plan().launches, &execution.plan().reference_launches}) {
    for (const Launch& launch : *launches) {
      if (launch.program == index) used.insert(launch.entry);
    }
  }
  return !execution.device().driver_traits.compiles_per_local_size ||
         execution.build.signatures[index].size() <= used.size() + most_unused;
}

// Runs work that may throw on behalf of one execution, and shows the notices that it adds.
void contained(Session& session, Execution& execution, const std::function<void(Notices&)>& work) {
  Notices notices;
  try {
    work(notices);
  } catch (const PlanningError& error) {
    if (!error.status) throw;
    execution.replan(*error.progress);
    execution.fail(*error.status, error.what(), error.code());
  } catch (const Error& error) {
    const auto status = status_of(error);
    if (!status) throw;
    execution.fail(*status, error.what());
  }
  session.note(notices);
}

class ProgramBuilder {
 public:
  ProgramBuilder(Session& session, Execution& execution, std::size_t index)
      : session_(session),
        execution_(execution),
        build_(execution.build),
        index_(index),
        wanted_(execution.plan().programs[index]) {}

  void build() {
    const Route route = index_ == 0 ? execution_.description().route : wanted_.route;
    if (wanted_.route != Route::source) return load();
    if (route > Route::binary) return translate(route);
    const BuildCache cache(wanted_, execution_.device());
    const bool cached = may_cache(session_, execution_, index_) && cache.usable();
    const bool hit = cached && from_cache(cache);
    const CacheUse use = hit ? CacheUse::hit : CacheUse::miss;
    if (index_ == 0 && execution_.device().is_opencl()) build_.cache = cached ? use : CacheUse::off;
    if (!hit) finish(attempt(wanted_));
  }

  void adopt(const Prebuilt& built) {
    finish(built.outcome);
    build_.signatures[index_] = built.outcome.entries;
    build_.code[index_] = built.code;
  }

 private:
  OutcomeOf<BuildResult> attempt(const Program& program) {
    auto outcome = session_.attempt(execution_, build_job(execution_, program));
    build_.code[index_] = program;
    build_.signatures[index_] = outcome.entries;
    return outcome;
  }

  void finish(const OutcomeOf<BuildResult>& outcome, double load_seconds = 0) {
    execution_.survives(outcome);
    const Prepared& prepared = execution_.prepared();
    if (!prepared.reference || index_ < prepared.first_reference_program)
      build_.seconds += outcome.build_seconds + load_seconds;
  }

  void load() {
    Program program = wanted_;
    if (!program.source.empty()) {
      Program source = program;
      source.route = Route::source;
      source.payload = {};
      const auto from_source = attempt(source);
      if (!succeeded(from_source.status)) return finish(from_source);
      program = precompiled(program, program.route, program.payload, from_source.entries);
    }
    const auto& file = execution_.configuration().kernel.precompiled;
    finish(attempt(program), index_ == 0 && file ? file->load_seconds : 0);
  }

  void translate(Route route) {
    Program program;
    contained(session_, execution_, [&](Notices&) {
      program = translate_for_device(session_, execution_, wanted_, route);
    });
    if (execution_.alive()) finish(attempt(program));
  }

  bool from_cache(const BuildCache& cache) {
    const double start = now_seconds();
    std::optional<Program> found;
    bool damaged = false;
    session_.timed("build cache", [&] {
      try {
        found = cache.find();
      } catch (const Error&) {
        damaged = cache.has_entry();  // or else another program has just removed it
      }
    });
    const double load_seconds = now_seconds() - start;
    if (found) {
      const auto outcome = attempt(*found);
      damaged = !succeeded(outcome.status);
      if (!damaged) finish(outcome, load_seconds);
    }
    if (!damaged) return found.has_value();
    cache.discard();
    session_.note(
        {fmt::format("the cached build of {} was damaged, so it is built again", wanted_.path)});
    return false;
  }

  Session& session_;
  Execution& execution_;
  Build& build_;
  std::size_t index_;
  const Program& wanted_;
};

void take_own_binary(Session& session, Execution& execution) {
  Program& code = execution.build.code.front();
  CompileJob job{build_job(execution, code), execution.plan().launches};
  std::erase_if(job.launches, [](const Launch& launch) { return launch.program != 0; });
  const auto outcome = session.attempt(execution, job, "offline compile");
  if (execution.survives(outcome))
    code = precompiled(code, Route::binary, outcome.binary.payload,
                       execution.build.signatures.front());
}

}  // namespace

Program translate_for_device(Session& session, const Execution& execution, const Program& program,
                             Route route) {
  const Program seen = in_device_dialect(session, execution, program, Reader::driver);
  try {
    const Program code = session.timed("offline compile", [&] {
      return compile_portable(seen, route, execution.plan().timeout_seconds);
    });
    return precompiled(program, route, code.payload, code.signature);
  } catch (const Error& error) {
    if (error.code() == Exit::build)
      refuse_missing_extension(program.path, error.what(), execution.device().name,
                               execution.device().features);
    throw;
  }
}

Execution begin_execution(Session& session, Configuration configuration) {
  Execution execution(Prepared{configuration});
  contained(session, execution, [&](Notices& notices) {
    execution.replan(prepare(std::move(configuration), notices));
  });
  return execution;
}

void build_programs(Session& session, Execution& execution, const Prebuilt* prebuilt) {
  Build& build = execution.build;
  build.code = execution.plan().programs;
  build.signatures.resize(build.code.size());
  build.seconds = 0;
  for (std::size_t i = 0; i < build.code.size() && execution.alive(); ++i) {
    ProgramBuilder builder(session, execution, i);
    i == 0 && prebuilt != nullptr ? builder.adopt(*prebuilt) : builder.build();
  }
}

void make_ready(Session& session, Execution& execution, const Prebuilt* prebuilt) {
  const auto planning = [&](const std::function<void(Notices&)>& work) {
    if (execution.alive()) session.timed("planning", [&] { contained(session, execution, work); });
  };
  if (execution.alive()) build_programs(session, execution, prebuilt);
  if (execution.configuration().workload->open) {
    const auto provisional = execution.plan().programs;
    planning([&](Notices& notices) {
      Completion done = complete_standalone(execution.prepared(), execution.build.signatures);
      execution.build.bindings = done.use;
      notices = done.notices;
      execution.replan(prepare(std::move(done.configuration), notices));
    });
    // A define may follow a value that has turned out to be a float.
    if (execution.alive() && execution.plan().programs != provisional)
      build_programs(session, execution);
  }
  planning([&](Notices& notices) {
    const auto bound = [&](const Prepared& prepared) {
      return cldyno::bind(prepared, execution.build.signatures, session.host_memory_bytes(),
                          notices);
    };
    Plan plan = bound(execution.prepared());
    const Configuration& configuration = execution.configuration();
    if (!configuration.workload->verify.function.empty() && configuration.verify != VerifyMode::off)
      plan = bound(
          with_function_outputs(execution.prepared(), plan, session.function_outputs, notices));
    execution.replan(std::move(plan));
  });
  if (execution.alive() && execution.configuration().route == Route::binary)
    take_own_binary(session, execution);
}

void check_standalone(const std::vector<Execution>& executions) {
  std::vector<std::string> known;
  std::map<std::string, Shape> guessed;
  for (const Execution& execution : executions) {
    append(known, execution.build.bindings.known);
    for (const Buffer& buffer : execution.plan().buffers) {
      if (!find_named(execution.configuration().workload->buffers, buffer.name)->assumed) continue;
      if (guessed.emplace(buffer.name, buffer.layout.shape).first->second == buffer.layout.shape)
        continue;
      fail(Exit::usage,
           "the global size varies between the configurations, so the size of {0} cannot follow "
           "it; give its count, as in {0}=random:{1}",
           buffer.name, buffer.format ? "'(WIDTH,HEIGHT)'" : "COUNT");
    }
  }
  for (const Execution& execution : executions) {
    const BindingUse& use = execution.build.bindings;
    for (const std::string& name : use.unused) {
      if (!contains(known, name))
        fail(Exit::usage, "nothing uses '{}'{}", name, suggestion(name, use.known));
    }
  }
}

void cache_programs(Session& session, const Execution& execution) {
  const Build& build = execution.build;
  for (std::size_t i = 0; i < build.code.size(); ++i) {
    if (build.code[i].route != Route::source || !may_cache(session, execution, i)) continue;
    const BuildCache cache(build.code[i], execution.device());
    if (!cache.usable() || !worth_caching(execution, i) || cache.has_entry()) continue;
    try {
      const auto outcome = session.attempt(
          execution, CompileJob{build_job(execution, build.code[i])}, "build cache");
      if (succeeded(outcome.status))
        session.timed("build cache",
                      [&] { cache.store(outcome.binary.payload, build.signatures[i]); });
    } catch (const Error&) {
      session.note(
          {"the build cache cannot be written, so the next run will build again; set "
           "XDG_CACHE_HOME to a folder with room, or give --no-cache"});
    }
  }
}

Binary take_binary(Session& session, const Execution& execution,
                   const std::vector<Launch>& launches, bool verbose) {
  // A binary from the build cache may lack the code for this work-group size.
  const Plan plan = execution.uncached_plan();
  CompileJob job{{plan.placement, plan.programs.front(), plan.timeout_seconds}, launches};
  const TemporaryFolder cache;
  WorkerSetup worker;
  if (const std::string& option = execution.device().driver_traits.verbose_option;
      verbose && !option.empty()) {
    // Its log tells the registers, unless the driver's cache makes compiling needless.
    job.build.program->options += " " + option;
    worker.driver_cache = cache.path();
  }
  const auto outcome = session.attempt(execution, job, "machine code", worker);
  if (!succeeded(outcome.status)) throw Error(exit_of(outcome.status), outcome.message);
  return outcome.binary;
}

}  // namespace cldyno
