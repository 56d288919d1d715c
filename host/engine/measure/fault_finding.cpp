#include "engine/measure/fault_finding.hpp"

#include "engine/build/dialect.hpp"
#include "engine/stores/build_cache.hpp"
#include "source/program_code.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"
#include "verify/runs/expected_outputs.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

constexpr double brief_check_seconds = 0.12, thorough_check_seconds = 0.3;
constexpr const char* check_notes = "checks";

bool may_check(const Session& session, const Execution& execution) {
  return session.options.check && execution.alive() && execution.device().is_opencl() &&
         !execution.is_limit && execution.configuration().verify != VerifyMode::off;
}

bool wants_brief_check(const Session& session, const Execution& execution) {
  if (!may_check(session, execution) || is_shipped(execution.configuration().kernel.path))
    return false;
  const Plan& plan = execution.plan();
  return std::ranges::any_of(plan.launches, [&](const Launch& launch) {
    const ProgramCode code(plan.programs[launch.program]);
    return code.words().contains("local") || code.words().contains("__local") ||
           code.has_word_with("barrier") || code.has_word_with("work_group_") ||
           code.has_word_with("sub_group_");
  });
}

// The cache has a line for each launch of a program that had no faults, or could not be checked.
// Faults are found anew each time.
class CheckCache {
 public:
  CheckCache(const Session& session, const Execution& execution)
      : plan_(execution.plan()),
        cache_(plan_.programs.front(), execution.device()),
        usable_(session.options.build_cache && cache_.usable() &&
                std::ranges::all_of(plan_.programs, &Program::hash_complete)),
        lines_(lines_of(usable_ ? cache_.find_notes(check_notes).value_or("") : "")) {}

  [[nodiscard]] bool knows_program() const { return !lines_.empty(); }

  [[nodiscard]] std::optional<Inspection> find() const {
    const std::string wanted = key();
    for (const std::string& line : lines_) {
      const auto words = words_of(line);
      if (words.size() < 6 || words[0] != wanted) continue;
      const auto number = [&](std::size_t i) { return whole_number(words[i]).value_or(0); };
      Inspection found{{}, number(1), number(2), number(3)};
      found.races_checked = number(4) != 0;
      found.uninitialised_checked = number(5) != 0;
      (found.groups == 0 ? found.not_checked : found.part) =
          join(std::vector(words.begin() + 6, words.end()), " ");
      return found;
    }
    return std::nullopt;
  }

  void store(const Inspection& found) {
    constexpr std::size_t most_lines = 200;
    if (!usable_ || !found.faults.empty()) return;
    if (lines_.size() == most_lines) lines_.erase(lines_.begin());
    lines_.push_back(fmt::format("{} {} {} {} {:d} {:d} {}", key(), found.groups,
                                 found.groups_checked, found.steps_checked, found.races_checked,
                                 found.uninitialised_checked,
                                 join(words_of(found.part + found.not_checked), " ")));
    cache_.store_notes(check_notes, join(lines_, "\n"));
  }

 private:
  // Arrays from Python get a new path each time, so only a file's size counts.
  [[nodiscard]] std::string key() const {
    Plan plan = plan_;
    for (Buffer& buffer : plan.buffers) {
      if (!buffer.fill.path.empty()) buffer.fill.path = "a file";
    }
    return run_key(plan, plan.steps);
  }

  const Plan& plan_;
  BuildCache cache_;
  bool usable_;
  std::vector<std::string> lines_;
};

// Puts the text of a line beside its number.
void quote(SourceLine& place, const Plan& plan) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(place.file, missing)) return;
  const auto own = std::ranges::find_if(plan.programs, [&](const Program& program) {
    return std::filesystem::equivalent(place.file, program.path, missing);
  });
  place.file = own != plan.programs.end()
                   ? own->path
                   : std::filesystem::proximate(place.file, missing).string();
  const auto lines = lines_of(read_text(place.file));
  if (place.line >= 1 && place.line <= std::ssize(lines))
    place.text = trimmed(lines[static_cast<std::size_t>(place.line - 1)]);
}

Inspection unchecked(const std::string& reason) {
  return {.races_checked = false, .uninitialised_checked = false, .not_checked = reason};
}

// `lasting` is set unless the reason for not checking may pass.
Inspection inspection_of(Session& session, const Execution& execution, bool briefly,
                         bool* lasting = nullptr) {
  if (std::ranges::any_of(execution.plan().launches, [&](const Launch& launch) {
        return execution.plan().programs[launch.program].source.empty();
      }))
    return unchecked("it is precompiled; give the .cl file");
  try {
    find_clang("the checker");
    const auto outcome =
        attempt_check(session, execution,
                      CheckJob{plan_for_checker(session, execution),
                               briefly ? brief_check_seconds : thorough_check_seconds, briefly},
                      "check");
    if (lasting != nullptr) *lasting = outcome.status <= Status::unsupported;
    return succeeded(outcome.status) ? outcome.inspection : unchecked(outcome.message);
  } catch (const Error& error) {
    if (error.code() == Exit::interrupted) throw;
    return unchecked(error.what());
  }
}

void compile_ahead(Session& session, const Execution& execution, bool briefly) {
  if (!has_clang()) return;
  CheckJob job{.plan = execution.plan(), .few_groups = briefly, .only_compiles = true};
  job.plan.placement = in_simulator;
  for (Program& program : job.plan.programs)
    program = in_device_dialect(session, execution, program, Reader::driver);
  session.timed("check", [&] { session.runner.begin({job}); });
}

std::string fault_line(const Fault& fault) {
  std::string text = fmt::format("{}:{}: {}\n  in work-item {}", fault.place.file, fault.place.line,
                                 fault.message, to_text(fault.item));
  if (!fault.other_item.empty()) text += ", against work-item " + to_text(fault.other_item);
  if (fault.other) text += fmt::format(" at {}:{}", fault.other->file, fault.other->line);
  return text;
}

// Lines move as a kernel is edited, so a fault is known by its kind and its array.
Notices excuse_applications_faults(Session& session, Execution& execution) {
  auto& faults = execution.inspection->faults;
  if (faults.empty() || !session.options.application_kernel) return {};
  const auto original = session.options.application_kernel(session, execution);
  if (!original || !original->alive()) return {};
  Notices notices;
  for (const Fault& own : inspection_of(session, *original, false).faults) {
    const auto is_same = [&](const Fault& fault) {
      return fault.kind == own.kind && fault.array == own.array;
    };
    if (std::erase_if(faults, is_same) != 0)
      notices.push_back(fmt::format(
          "the application's own kernel has this fault too, so it does not count: {}:{}: {}",
          own.place.file, own.place.line, own.message));
  }
  return notices;
}

}  // namespace

Plan plan_for_checker(Session& session, const Execution& execution) {
  Plan plan = plan_for_simulator(session, execution);
  plan.placement = in_simulator;
  plan.chunks.clear();
  return plan;
}

OutcomeOf<CheckResult> attempt_check(Session& session, const Execution& execution,
                                     const CheckJob& job, const std::string& phase) {
  auto outcome = session.attempt(execution, job, phase);
  for (Fault& fault : outcome.inspection.faults) {
    quote(fault.place, job.plan);
    if (fault.other) quote(*fault.other, job.plan);
  }
  return outcome;
}

void prepare_brief_check(Session& session, const Execution& execution) {
  if (wants_brief_check(session, execution) && !CheckCache(session, execution).knows_program())
    compile_ahead(session, execution, true);
}

void prepare_thorough_check(Session& session, const Execution& execution) {
  if (may_check(session, execution)) compile_ahead(session, execution, false);
}

void check_briefly(Session& session, Execution& execution) {
  if (!wants_brief_check(session, execution)) return;
  CheckCache cache(session, execution);
  execution.inspection = session.timed("check", [&] { return cache.find(); });
  if (execution.inspection) return;
  bool lasting = false;
  execution.inspection = inspection_of(session, execution, true, &lasting);
  if (lasting) cache.store(*execution.inspection);
  session.note(excuse_applications_faults(session, execution));
}

Notices check_thoroughly(Session& session, Execution& execution, const std::string& subject) {
  if (!may_check(session, execution)) return {};
  const Inspection& found = execution.inspection.emplace(inspection_of(session, execution, false));
  Notices notices = excuse_applications_faults(session, execution);
  fail_on_faults(execution);
  if (!found.not_checked.empty()) {
    notices.push_back(subject +
                      " was not checked for races and bad accesses: " + found.not_checked);
  } else if (!found.races_checked && execution.alive()) {
    notices.push_back(subject + " was checked for races only in part; `cldyno check` takes longer");
  } else if (found.groups_checked == 0 && execution.alive()) {
    notices.push_back(subject +
                      " was checked for races and bad accesses only at the start of a "
                      "work-group, for lack of time; `cldyno check` takes longer");
  }
  return notices;
}

void fail_on_faults(Execution& execution) {
  if (!execution.inspection || execution.inspection->faults.empty()) return;
  const auto& faults = execution.inspection->faults;
  const std::string text =
      faults.size() == 1
          ? "the checker finds a fault at " + fault_line(faults.front())
          : fmt::format("the checker finds {} faults, which `cldyno check` lists; one is at {}",
                        faults.size(), fault_line(faults.front()));
  if (execution.alive()) return execution.fail(Status::wrong, text);
  execution.fail(execution.status(), execution.message() + "\nAlso, " + text, execution.exit());
}

}  // namespace cldyno
