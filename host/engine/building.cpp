#include "engine/building.hpp"

#include "engine/build_cache.hpp"
#include "planner/standalone.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

Job job_for(Job::Kind kind, const Row& row, const Program& program) {
  Job job{kind, {}};
  job.plan.placement = row.draft.plan.placement;
  job.plan.timeout_seconds = row.draft.plan.timeout_seconds;
  job.plan.programs = {program};
  return job;
}

// A row that names its route is to take that route.
bool may_cache(const Session& session, const Row& row, std::size_t index) {
  return !session.request.no_cache && row.draft.plan.programs[index].route == Route::source &&
         (index != 0 || row.setup.route.empty());
}

class ProgramBuilder {
 public:
  ProgramBuilder(Session& session, Row& row, std::size_t index)
      : session_(session), row_(row), index_(index), wanted_(row.draft.plan.programs[index]) {}

  void build() {
    const Route route = index_ == 0 ? row_.draft.result.route : wanted_.route;
    if (index_ == 0 && row_.prebuilt) return adopt(*row_.prebuilt);
    if (wanted_.route != Route::source) return load();
    if (route > Route::binary) return translate(route);
    const BuildCache cache(wanted_, row_.setup.device);
    const bool cached = may_cache(session_, row_, index_) && cache.usable();
    const bool hit = cached && from_cache(cache);
    const char* outcome = hit ? "hit" : "miss";
    if (index_ == 0 && row_.setup.device.is_opencl())
      row_.draft.result.build_cache = cached ? outcome : "off";
    if (!hit) finish(attempt(wanted_));
  }

 private:
  Outcome attempt(const Program& program) {
    Outcome outcome = session_.attempt(row_, job_for(Job::Kind::build, row_, program));
    row_.code[index_] = program;
    row_.signatures[index_] = outcome.entries;
    return outcome;
  }

  void finish(const Outcome& outcome, double load_seconds = 0) {
    if (!succeeded(outcome.status)) end_row(row_, outcome.status, outcome.message);
    const auto& reference = row_.draft.reference;
    if (!reference || index_ < reference->first_program)
      row_.startup_seconds += outcome.build_seconds + load_seconds;
  }

  void adopt(const Prebuilt& built) {
    finish(built.outcome);
    row_.signatures.front() = built.outcome.entries;
    row_.code.front() = built.code;
  }

  void load() {
    Program program = wanted_;
    if (!program.source.empty()) {
      const Outcome from_source = attempt(as_source(program));
      if (!succeeded(from_source.status)) return finish(from_source);
      program = precompiled(program, program.route, program.payload, from_source.entries);
    }
    const auto& file = row_.setup.kernel.precompiled;
    finish(attempt(program), index_ == 0 && file ? file->load_seconds : 0);
  }

  static Program as_source(Program program) {
    program.route = Route::source;
    program.payload.clear();
    return program;
  }

  void translate(Route route) {
    Program program;
    session_.timed("offline compile", [&] {
      session_.resolving(
          row_, [&] { program = compile_portable(wanted_, route, row_.setup.timeout_seconds); });
    });
    if (row_.alive()) finish(attempt(program));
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
      const Outcome outcome = attempt(*found);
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
  Row& row_;
  std::size_t index_;
  const Program& wanted_;
};

void complete_row(Row& row) {
  Completion done = complete_workload(*row.workload, row.setup, row.signatures, row.draft);
  row.workload = std::make_shared<Workload>(std::move(done.workload));
  row.setup = std::move(done.setup);
  row.unused = done.unused;
  row.known = done.known;
  Draft fresh;
  fresh.notices = done.notices;
  fresh.result.label = row.draft.result.label;
  fresh.result.build_cache = row.draft.result.build_cache;
  row.draft = std::move(fresh);
  resolve_program(*row.workload, row.setup, row.draft);
}

}  // namespace

void build_programs(Session& session, Row& row) {
  row.code = row.draft.plan.programs;
  row.signatures.resize(row.code.size());
  row.startup_seconds = 0;
  for (std::size_t i = 0; i < row.code.size() && row.alive(); ++i)
    ProgramBuilder(session, row, i).build();
}

void build_row(Session& session, Row& row) {
  const auto planning = [&](const std::function<void()>& work) {
    if (row.alive()) session.timed("planning", [&] { session.resolving(row, work); });
  };
  if (row.alive()) build_programs(session, row);
  if (row.workload->open) {
    const auto provisional = row.draft.plan.programs;
    planning([&] { complete_row(row); });
    // A define may follow a value that has turned out to be a float.
    if (row.alive() && row.draft.plan.programs != provisional) {
      row.prebuilt.reset();
      build_programs(session, row);
    }
  }
  planning([&] { resolve_launch(*row.workload, row.setup, row.signatures, row.draft); });
  if (!row.alive() || row.setup.route != "binary") return;
  Job job = job_for(Job::Kind::compile, row, row.code.front());
  job.plan.launches = row.draft.plan.launches;
  std::erase_if(job.plan.launches, [](const Launch& launch) { return launch.program != 0; });
  const Outcome outcome = session.attempt(row, job, "offline compile");
  if (!succeeded(outcome.status)) return end_row(row, outcome.status, outcome.message);
  row.code.front() =
      precompiled(row.code.front(), Route::binary, outcome.binary.payload, row.signatures.front());
}

void check_bare_rows(const std::vector<Row>& rows) {
  std::vector<std::string> known;
  std::map<std::string, Shape> guessed;
  for (const Row& row : rows) {
    append(known, row.known);
    for (const Buffer& buffer : row.draft.plan.buffers) {
      if (!find_named(row.workload->buffers, buffer.name)->assumed) continue;
      if (guessed.emplace(buffer.name, buffer.layout.shape).first->second == buffer.layout.shape)
        continue;
      fail(Exit::usage,
           "the global size varies between the rows, so the size of {0} cannot follow it; give its "
           "count, as in {0}=random:COUNT",
           buffer.name);
    }
  }
  for (const Row& row : rows) {
    for (const std::string& name : row.unused) {
      if (!contains(known, name))
        fail(Exit::usage, "nothing uses '{}'{}", name, suggestion(name, row.known));
    }
  }
}

void cache_programs(Session& session, const Row& row) {
  for (std::size_t i = 0; i < row.code.size(); ++i) {
    if (row.code[i].route != Route::source || !may_cache(session, row, i)) continue;
    const BuildCache cache(row.code[i], row.setup.device);
    if (!cache.usable() || cache.has_entry()) continue;
    try {
      const Outcome outcome =
          session.attempt(row, job_for(Job::Kind::compile, row, row.code[i]), "build cache");
      if (succeeded(outcome.status))
        session.timed("build cache",
                      [&] { cache.store(outcome.binary.payload, row.signatures[i]); });
    } catch (const Error&) {
      session.note(
          {"the build cache cannot be written, so the next run will build again; set "
           "XDG_CACHE_HOME to a folder with room, or give --no-cache"});
    }
  }
}

}  // namespace cldyno
