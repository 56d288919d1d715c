#include "features/record/record.hpp"

#include <filesystem>

#include "features/record/application_process.hpp"
#include "features/record/log_folder.hpp"
#include "features/record/recorded_captures.hpp"
#include "features/record/replace/check_judge.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns the folder in which the recorder keeps the sources of binaries, or an empty path. The
// oldest files go once it has grown large.
std::filesystem::path ready_source_store() {
  constexpr std::uintmax_t most_bytes = 256 << 20;
  if (cache_folder().empty()) return {};
  auto store = cache_folder() / "sources";
  std::error_code failed;
  std::filesystem::create_directories(store, failed);
  keep_newest_files(store, most_bytes);
  return store;
}

// Sets the recorder's folder up, and returns the variables that bring it into the application.
std::map<std::string, std::string> install_recorder(const std::filesystem::path& folder,
                                                    const RecordOptions& options,
                                                    const std::vector<Replacement>& replacements) {
  const auto library = own_library("libcldyno_recorder.so");
  if (library.empty())
    fail(Exit::environment,
         "libcldyno_recorder.so is neither beside the program nor in ../lib/cldyno; install cldyno "
         "again");
  recorder::Entries settings;
  settings.add("source_store", ready_source_store().string());
  settings.add("capture_bytes", static_cast<std::uint64_t>(options.capture_bytes));
  for (const auto& [pattern, launch] : options.captures)
    settings.add("capture", recorder::Entries()
                                .add("pattern", pattern)
                                .add("launch", static_cast<std::uint64_t>(launch)));
  if (options.times_every_launch) settings.add("every_launch", "");
  settings.add("command", hash(shell_line(options.application)));
  for (std::size_t i = 0; i < replacements.size(); ++i)
    settings.add("replacement", recorder_settings(replacements[i], i));
  std::filesystem::create_directory(folder / "log");
  std::filesystem::create_directory(folder / "captures");
  // The variables are lists, so the library's own path will not do if it has a colon.
  const std::string link = folder / library.filename();
  std::filesystem::create_symlink(library, link);

  const auto others = [](const char* name) {
    const char* value = std::getenv(name);
    const std::string list = value != nullptr ? value : "";
    // An empty entry before the recorder's would hang CUDA's loader.
    return list.substr(0, list.find_last_not_of(':') + 1);
  };
  // The recorder is the first layer, and the last driver, so that the others are loaded before it.
  const std::string layers =
      others("OPENCL_LAYERS").empty() ? link : link + ":" + others("OPENCL_LAYERS");
  const std::string drivers =
      others("OCL_ICD_FILENAMES").empty() ? link : others("OCL_ICD_FILENAMES") + ":" + link;
  write_file(folder / "settings",
             settings.add("library", link).add("layers", layers).add("drivers", drivers).bytes());
  return {{recorder::folder_variable, folder},
          {"OPENCL_LAYERS", layers},
          {"OCL_ICD_FILENAMES", drivers}};
}

// The application's data is of no use if it cannot be stored, so this is tried before it runs.
void check_capture_folder(const std::filesystem::path& folder) {
  std::error_code failed;
  const bool is_new = std::filesystem::create_directories(folder, failed);
  if (failed)
    fail(Exit::usage, "cannot make the folder {}: {}; give -o with another", folder.string(),
         failed.message());
  check_writable(folder / "capture");
  if (is_new) std::filesystem::remove(folder, failed);
}

// A launch of a new kind runs unchanged until its check has a verdict, so those are given quickly.
Ending follow_application(Session& session, const RecordOptions& options,
                          const std::map<std::string, std::string>& variables, LogFolder& logs,
                          std::optional<CheckJudge>& judge) {
  using namespace std::chrono_literals;
  constexpr auto log_pause = 50ms;
  auto next_reading = std::chrono::steady_clock::now() + log_pause;
  return run_application(options.application, variables, [&]() -> std::chrono::nanoseconds {
    if (const auto now = std::chrono::steady_clock::now(); now >= next_reading) {
      logs.read_finished();
      if (judge) session.note(judge->take_notices(options.timeout_seconds));
      next_reading = now + log_pause;
    }
    if (!judge) return log_pause;
    return judge->judge_ended() ? 200us : 1ms;
  });
}

}  // namespace

Report record_application(Session& session, const RecordOptions& options) {
  if (!options.captures.empty()) check_capture_folder(options.capture_home());
  const TemporaryFolder temporary;
  const auto folder = std::filesystem::absolute(temporary.path());
  // cldyno's own runs of a capture would give notes that say nothing about the application.
  Session quiet(
      session.runner, {.on_progress = session.observer.on_progress},
      {.check = session.options.check, .application_kernel = session.options.application_kernel});
  std::vector<Replacement> replacements;
  for (const std::string& capture : options.replacements)
    append(replacements, verified_replacements(quiet, options, capture));
  quiet.release_workers();
  for (const Replacement& replacement : replacements)
    session.note({replacement.folder.string() + " " + replacement.summary});
  const auto variables = install_recorder(folder, options, replacements);
  std::optional<CheckJudge> judge;
  if (!replacements.empty()) judge.emplace(folder, replacements);

  const double start = now_seconds();
  Ledger ledger(start, session.most_spans());
  LogFolder logs(folder / "log", ledger);
  const Ending ending = follow_application(session, options, variables, logs, judge);

  Report report = session.report();
  report.complete = logs.read_rest();
  if (!report.complete)
    report.notices.emplace_back(
        "the recording stops early, since there was no room for its log; set TMPDIR to a folder "
        "with room");
  // A shell or an interpreter may report a signal as an exit status.
  if (report.complete && ending.exit_status > 128) ledger.end_open_calls(ending.seconds - start);
  Application& application = ledger.summarise(ending.seconds - start, report);
  application.command = options.application;
  application.exit_status = ending.exit_status;
  application.signal = ending.signal;
  if (report.complete) application.findings = findings_of(report, ledger.habits);
  if (judge) {
    judge->conclude(quiet, options, application);
    append(report.notices, judge->take_notices(INFINITY));
  }
  session.note(report.notices);
  if (!options.captures.empty()) {
    if (session.observer.on_round) session.observer.on_round(report);
    application.captures = write_captures(quiet, options, folder / "captures", application);
  }
  return report;
}

}  // namespace cldyno
