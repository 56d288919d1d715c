#include "features/record/replace/check_judge.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <cmath>

#include "features/record/capture.hpp"
#include "features/record/replace/beside_original.hpp"
#include "recorder/log_format.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

using recorder::CheckVerdict;

// Each difference that may be rounding takes a capture and several runs to decide.
constexpr std::ptrdiff_t most_open_checks = 16;

std::shared_ptr<recorder::Board> new_board(const std::filesystem::path& path) {
  constexpr std::size_t bytes = sizeof(recorder::Board);
  write_file(path, std::string(bytes, '\0'));
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED)
    fail(Exit::environment, "cannot map {}; set TMPDIR to a folder on a local disk", path.string());
  return {static_cast<recorder::Board*>(mapped), [](void* board) { ::munmap(board, bytes); }};
}

// Returns the replacement's launch as it was in the check.
Launch twin_in(const Replacement& replacement, const CheckFile& file) {
  Launch twin = replacement.launch();
  const auto geometry = file.entries.as_struct<recorder::Geometry>("twin_geometry");
  twin.global = given_sizes(geometry.global, geometry.axes);
  twin.local = given_sizes(geometry.local, geometry.axes);
  twin.offset = given_sizes(geometry.offset, geometry.axes);
  const auto local_bytes = file.entries.as_structs<std::int64_t>("twin_local_bytes");
  for (std::size_t i = 0; i < local_bytes.size(); ++i) {
    if (twin.arguments.at(i).local_bytes() != 0)
      twin.arguments.at(i).content = Argument::LocalMemory{local_bytes[i]};
  }
  return twin;
}

// Returns the report's entry for the replacement's kernel, with what earlier runs have found.
ReplacementUse& use_of(const Replacement& replacement, std::vector<ReplacementUse>& uses) {
  const ReplacementHistory& history = replacement.history;
  const std::string& kernel = replacement.manifest.kernel;
  auto use = std::ranges::find(uses, kernel, &ReplacementUse::kernel);
  if (use == uses.end()) use = uses.insert(use, {.kernel = kernel});
  if (!contains(use->captures, replacement.folder.string()))
    use->captures.push_back(replacement.folder);
  if (history.verification && !use->seconds_after) {
    use->seconds_after = history.verification->seconds_after;
    use->verdict = history.verification->verdict;
    if (history.verification->seconds_before > 0)
      use->seconds_before = history.verification->seconds_before;
  }
  if (!use->failure) use->failure = history.failure;
  return *use;
}

}  // namespace

CheckJudge::CheckJudge(const std::filesystem::path& folder, std::vector<Replacement>& replacements)
    : folder_(folder / "checks"), replacements_(replacements), board_(new_board(folder / "board")) {
  if (replacements.size() > board_->replacements.size())
    fail(Exit::usage, "there may be {} replacements; give fewer", board_->replacements.size());
  std::filesystem::create_directory(folder_);
  for (std::size_t i = 0; i < replacements.size(); ++i)
    board_->replacements.at(i).is_stopped = replacements[i].history.failure ? 1 : 0;
}

CheckFile CheckJudge::file_of(std::size_t number) const {
  const auto path = folder_ / std::to_string(number);
  CheckFile file(path, board_->slots.at(number).description_start);
  std::filesystem::remove(path);
  return file;
}

bool CheckJudge::judge_ended() {
  for (; begun_ < std::min<std::size_t>(board_->checks, board_->slots.size()); ++begun_)
    under_way_.push_back(begun_);
  std::erase_if(under_way_, [&](std::size_t number) {
    const recorder::CheckSlot& slot = board_->slots.at(number);
    if (slot.description_start == 0 || slot.replacement_ended == 0) return false;
    guarded([&] { judge(number); });
    return true;
  });
  return !under_way_.empty();
}

void CheckJudge::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    for (std::size_t i = 0; i < replacements_.size(); ++i) stop_kernel_of(i);
    notices_.push_back(fmt::format(
        "a check could not be judged, so no more launches are replaced: {}", error.what()));
  }
}

Notices CheckJudge::take_notices(double timeout_seconds) {
  for (const std::size_t number : under_way_) {
    const recorder::CheckSlot& slot = board_->slots.at(number);
    if (slot.description_start == 0 || slot.original_ended == 0) continue;
    double& since = running_since_.try_emplace(number, now_seconds()).first->second;
    if (now_seconds() - since < timeout_seconds) continue;
    since = INFINITY;
    guarded([&] {
      const CheckFile file(folder_ / std::to_string(number), slot.description_start);
      stop_kernel_of(file.entries.number("replacement"));
      notices_.push_back(fmt::format(
          "the replacement of {} has not finished the check of launch {} after {}, and holds up "
          "the "
          "application's queue; press Ctrl-C to end the application and save that launch",
          file.entries.text("kernel"), file.launch(), format_seconds(timeout_seconds)));
    });
  }
  return std::exchange(notices_, {});
}

void CheckJudge::judge(std::size_t number) {
  using Likeness = CheckComparison::Kind;
  recorder::CheckSlot& slot = board_->slots.at(number);
  CheckVerdict verdict = CheckVerdict::not_passed;
  const CheckFile file = file_of(number);
  const std::size_t index = file.entries.number("replacement");
  const auto open = std::ranges::count(open_, index, &Open::replacement);
  if (slot.is_abandoned == 0) {
    Replacement& replacement = replacements_.at(index);
    const CheckComparison found = compare_check(replacement, file);
    const bool has_passed = found.kind <= Likeness::agrees;
    if (!has_passed) board_->replacements.at(index).is_paused = 1;
    if (found.kind > Likeness::slight || open == most_open_checks) stop_kernel_of(index);
    if (has_passed) {
      verdict = found.kind == Likeness::idle ? CheckVerdict::passed_idle : CheckVerdict::passed;
      pass(index, file, found.kind == Likeness::idle);
    }
    const bool has_met_original =
        replacement.history.verification && replacement.history.verification->met_original;
    const bool is_settled = std::ranges::any_of(open_, [&](const Open& other) {
      return other.replacement == index && other.comparison.kind == Likeness::differs;
    });
    if (has_passed ? !has_met_original && open == 0 : !is_settled)
      open_.push_back({index, file, found, has_passed});
  }
  slot.verdict = verdict;
  ++board_->verdicts;
}

// The last mark stands for this very launch, which needs no second check even if it was idle.
void CheckJudge::pass(std::size_t replacement, const CheckFile& file, bool was_idle) {
  const auto marks = file.entries.as_structs<std::uint64_t>("marks");
  for (const auto mark : std::set(marks.begin(), marks.end())) {
    if (!was_idle || mark == marks.back() ||
        ++idle_passes_[{replacement, mark}] >= recorder::idle_passes_needed)
      replacements_[replacement].history.passed.insert(mark);
  }
}

bool CheckJudge::stop_kernel_of(std::size_t replacement) {
  const CaptureManifest& failed = replacements_.at(replacement).manifest;
  bool was_launched = false;
  for (std::size_t i = 0; i < replacements_.size(); ++i) {
    const CaptureManifest& other = replacements_[i].manifest;
    if (other.kernel != failed.kernel || other.program != failed.program) continue;
    board_->replacements.at(i).is_stopped = 1;
    was_launched = was_launched || board_->replacements.at(i).was_launched != 0;
  }
  return was_launched;
}

std::string CheckJudge::examine(Session& session, const RecordOptions& options, const Open& check) {
  const std::string& seen = check.comparison.message;
  if (check.comparison.kind == CheckComparison::Kind::differs) return seen;
  Replacement& replacement = replacements_[check.replacement];
  const TemporaryFolder scratch;
  try {
    write_capture_files(session, options, check.file, scratch.path());
    const Execution original =
        ready_capture(session, capture_experiment(scratch.path(), options.timeout_seconds),
                      replacement.execution.device());
    original.throw_if_failed();
    const BesideOriginal pair(session, replacement, original, twin_in(replacement, check.file));
    if (check.has_passed) {
      require_no_side_effects(original, "the application's");
      require_buffers_taken(replacement, original);
      pair.try_other_values();
      if (auto& verification = replacement.history.verification) verification->met_original = true;
      return {};
    }
    const auto again = pair.compare();
    if (seen.empty() && !succeeded(again.status))
      return fmt::format("it did not finish, and fails on a copy of that launch too: {}",
                         again.message);
    if (seen.empty()) return {};
    // With a data race it may be right here, so the error in the application must be within bounds.
    if (again.status != Status::ok ||
        check.comparison.max_error > 2 * again.error_summaries.front().allowed_error)
      return seen;
    if (auto& verification = replacement.history.verification)
      verification->relative_error =
          std::max(verification->relative_error, check.comparison.relative_error);
  } catch (const Error& error) {
    if (error.code() == Exit::interrupted) throw;
    return check.has_passed ? error.what() : seen;
  }
  pass(check.replacement, check.file, false);
  return {};
}

CheckFailure CheckJudge::record_failure(Session& session, const RecordOptions& options,
                                        const Open& check, const std::string& message) {
  Replacement& replacement = replacements_[check.replacement];
  CheckFailure failure{check.file.launch(), {}, with_workload_keys(message)};
  const std::filesystem::path home =
      options.capture_folder.value_or((replacement.folder / "..").lexically_normal());
  CaptureBuilds builds;
  const CaptureResult saved = save_capture(
      session, options, check.file,
      home / fmt::format("{}-{}.failed", replacement.manifest.kernel, failure.launch), 0, builds);
  failure.capture = saved.folder;
  if (saved.folder.empty()) failure.message += "; the launch could not be saved: " + saved.message;
  if (saved.status == name_of(Status::wrong))
    failure.message +=
        "; the application's own kernel does not repeat its result there either, so if the order "
        "of an output may vary, give `match` under [verify] in workload.toml";
  replacement.history.failure = failure;
  // A replacement that crashes takes the application's device with it.
  const bool has_crashed = check.comparison.message.empty() && !check.has_passed;
  failure.may_have_changed_results = stop_kernel_of(check.replacement) || has_crashed;
  return failure;
}

void CheckJudge::end_checks() {
  // Nothing would judge the checks of a child that outlives the application.
  for (std::size_t i = 0; i < replacements_.size(); ++i) board_->replacements.at(i).is_stopped = 1;
  judge_ended();
  for (const std::size_t number : under_way_) {
    const recorder::CheckSlot& slot = board_->slots.at(number);
    if (slot.description_start == 0 || slot.original_ended == 0 || slot.is_abandoned != 0) continue;
    guarded([&] {
      const CheckFile file = file_of(number);
      open_.push_back({file.entries.number("replacement"), file, {}});
    });
  }
}

void CheckJudge::conclude(Session& session, const RecordOptions& options,
                          Application& application) {
  end_checks();
  for (std::size_t i = 0; i < replacements_.size(); ++i) {
    ReplacementHistory& history = replacements_[i].history;
    const std::string& kernel = replacements_[i].manifest.kernel;
    ReplacementUse& use = use_of(replacements_[i], application.replacements);
    for (const Open& check : open_) {
      if (check.replacement != i || history.failure) continue;
      session.stage = fmt::format("examining launch {} of {}", check.file.launch(), kernel);
      const std::string message = examine(session, options, check);
      if (message.empty()) continue;
      const CheckFailure failure = record_failure(session, options, check, message);
      if (!use.failure || !use.failure->may_have_changed_results) use.failure = failure;
    }
    history.last_run = {use.replaced + use.unchanged, application.wall_seconds,
                        use.checked != 0 ? use.check_seconds / static_cast<double>(use.checked)
                                         : history.last_run.seconds_per_check};
    history.store();
  }
}

}  // namespace cldyno
