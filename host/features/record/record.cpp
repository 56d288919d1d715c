#include "features/record/record.hpp"

#include <fcntl.h>
#include <fnmatch.h>
#include <deque>
#include <filesystem>

#include "features/record/application_process.hpp"
#include "features/record/capture.hpp"
#include "features/record/ledger.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folders.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The application may have emptied the temporary folder, which must not end the recording of it.
MappedFile chunk_in(const std::filesystem::path& path) {
  try {
    return map_file(path);
  } catch (const Error&) {
    return {};
  }
}

// A LogFolder follows the logs while the application writes them. Each chunk is handed back once it
// is read, so a long run needs no more disk than a short one.
class LogFolder {
 public:
  LogFolder(std::filesystem::path folder, Ledger& ledger)
      : folder_(std::move(folder)), ledger_(ledger) {}

  // Reads the chunks that are full.
  void read_finished() { read(false); }
  // Reads all that is left, and returns whether every log was whole.
  bool read_rest() {
    read(true);
    return unfinished_.empty();
  }

 private:
  void read(bool also_last) {
    std::map<std::string, std::map<std::int64_t, std::filesystem::path>> logs;
    std::error_code gone;
    for (const auto& file : std::filesystem::directory_iterator(folder_, gone)) {
      const std::string ending = file.path().extension();
      if (const auto number = whole_number(ending.empty() ? ending : ending.substr(1)))
        logs[file.path().stem()][*number] = file.path();
    }
    for (auto& [process, chunks] : logs) {
      // A listing can miss a file that is made meanwhile, so only consecutive chunks are trusted.
      for (auto chunk = chunks.lower_bound(next_[process]); chunk != chunks.end(); ++chunk) {
        if (!also_last && (!chunks.contains(chunk->first + 1) || chunk->first != next_[process]))
          break;
        const MappedFile file = chunk_in(chunk->second);
        // The recorder leaves a chunk empty if it gets no room for it.
        if (ledger_.read(process, file.bytes) != Ledger::Chunk::last || file.bytes.empty()) {
          unfinished_.insert(process);
        } else {
          unfinished_.erase(process);
        }
        next_[process] = chunk->first + 1;
        hand_back(chunk->second);
      }
    }
    for (; !handed_back_.empty() && handed_back_.front().first < now_seconds() - 1;
         handed_back_.pop_front())
      std::filesystem::remove(handed_back_.front().second, gone);
  }

  // A process that uses the chunk again renames it. One that has not within a second has no need of
  // it.
  void hand_back(const std::filesystem::path& chunk) {
    const recorder::Header mark{recorder::Record::consumed, sizeof mark};
    write_all(Descriptor(::open(chunk.c_str(), O_WRONLY | O_CLOEXEC)).get(),
              {reinterpret_cast<const char*>(&mark), sizeof mark});
    handed_back_.emplace_back(now_seconds(), chunk);
  }

  std::filesystem::path folder_;
  std::deque<std::pair<double, std::filesystem::path>> handed_back_;  // each with its time
  Ledger& ledger_;
  std::set<std::string> unfinished_;          // the logs whose last chunk so far promises another
  std::map<std::string, std::int64_t> next_;  // the chunk of each log that is to be read next
};

// Returns the folder in which the recorder keeps the sources of binaries, or an empty path. The
// oldest files go once it has grown large.
std::filesystem::path ready_source_store() {
  constexpr std::uintmax_t most_bytes = 256 << 20;
  if (cache_folder().empty()) return {};
  auto store = cache_folder() / "sources";
  std::error_code failed;
  std::filesystem::create_directories(store, failed);
  std::multimap<std::filesystem::file_time_type, std::filesystem::directory_entry, std::greater<>>
      files;
  for (const auto& file : std::filesystem::directory_iterator(store, failed))
    files.emplace(file.last_write_time(failed), file);
  std::uintmax_t total = 0;
  for (const auto& [time, file] : files) {
    const auto size = file.file_size(failed);
    if (failed) continue;
    total += size;
    if (total > most_bytes) std::filesystem::remove(file, failed);
  }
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
  for (const Replacement& replacement : replacements)
    settings.add("replacement", replacement.settings);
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

// Gives each replaced kernel an entry, even if it was never launched.
void name_replacements(const std::vector<Replacement>& replacements, Application& application) {
  auto& uses = application.replacements;
  for (const Replacement& replacement : replacements) {
    auto use = std::ranges::find(uses, replacement.kernel, &ReplacementUse::kernel);
    if (use == uses.end()) use = uses.insert(use, {replacement.kernel, {}, 0, 0, {}});
    if (!contains(use->captures, replacement.folder)) use->captures.push_back(replacement.folder);
  }
}

// Adds a result for each request that no launch met.
void add_missed_captures(const std::vector<CaptureRequest>& requests, Application& application) {
  for (const auto& [pattern, launch] : requests) {
    bool matched = false;
    for (const Hotspot& kernel : application.kernels) {
      if (::fnmatch(pattern.c_str(), kernel.name.c_str(), 0) != 0) continue;
      matched = true;
      if (std::ranges::any_of(application.captures,
                              [&, number = launch](const CaptureResult& result) {
                                return result.kernel == kernel.name && result.launch == number;
                              }))
        continue;
      application.captures.push_back(
          {kernel.name, launch, "", "not-captured",
           launch > 1
               ? fmt::format("no process launched it {} times; there were {} launches in all",
                             launch, kernel.launches)
               : "the recorder could not write to its temporary folder"});
    }
    if (matched) continue;
    const auto names = names_of(application.kernels);
    application.captures.push_back(
        {pattern, launch, "", "not-captured",
         "no such kernel was launched" + (names.empty() ? "" : suggestion(pattern, names))});
  }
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

}  // namespace

Report record_application(Session& session, const RecordOptions& options) {
  if (!options.captures.empty()) check_capture_folder(options.capture_folder);
  const TemporaryFolder temporary;
  const auto folder = std::filesystem::absolute(temporary.path());
  // cldyno's own runs of a capture would give notes that say nothing about the application.
  Session quiet(session.runner, {.on_progress = session.observer.on_progress});
  std::vector<Replacement> replacements;
  for (const std::string& capture : options.replacements)
    append(replacements, verified_replacements(quiet, options, capture, folder));
  quiet.release_workers();
  for (const Replacement& replacement : replacements)
    session.note({replacement.folder + " " + replacement.summary});
  const auto variables = install_recorder(folder, options, replacements);

  const double start = now_seconds();
  Ledger ledger(start, session.most_spans());
  LogFolder logs(folder / "log", ledger);
  const Ending ending =
      run_application(options.application, variables, [&] { logs.read_finished(); });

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
  name_replacements(replacements, application);
  if (!options.captures.empty()) {
    if (session.observer.on_round) session.observer.on_round(report);
    application.captures = write_captures(quiet, options, folder / "captures");
    add_missed_captures(options.captures, application);
  }
  session.note(report.notices);
  return report;
}

}  // namespace cldyno
