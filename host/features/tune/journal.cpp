// The trials of an unfinished search, one per line, so that the same command can resume it.
#include "features/tune/size_search.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <cstring>

#include "report/json/json.hpp"
#include "support/folders.hpp"
#include "support/text.hpp"

namespace cldyno {

Journal::Journal(Session& session, const std::string& key, std::size_t rank)
    : session_(session), folder_(state_folder() / "journals"), key_(key + "."), rank_(rank) {
  if (state_folder().empty()) give_up("there is no home folder; set XDG_STATE_HOME");
}

std::vector<std::filesystem::path> Journal::files() const {
  std::vector<std::filesystem::path> found;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, missing)) {
    if ((!given_up_ || file_) && entry.path().filename().string().starts_with(key_))
      found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

std::vector<Trial> Journal::read() const {
  std::vector<Trial> trials;
  for (const auto& path : files()) {
    for (const std::string& line : lines_of(map_file(path).bytes)) {
      try {
        trials.push_back(parse_trial(line));
      } catch (const Error&) {
        // A kill has cut it, and that trial is made again.
      }
    }
  }
  return trials;
}

void Journal::open() {
  std::error_code ignored;  // opening then fails, with the cause
  std::filesystem::create_directories(folder_, ignored);
  const auto path = folder_ / fmt::format("{}{}.jsonl", key_, rank_);
  file_ = Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_)
    return give_up(fmt::format("{}: {}; set XDG_STATE_HOME to a folder that you can write",
                               path.string(), std::strerror(errno)));
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    file_ = Descriptor();
    return give_up("the same search is running already, which also disturbs the timing; stop one");
  }
  if (const MappedFile old = map_file(path); !old.bytes.empty() && !old.bytes.ends_with('\n'))
    write_all(file_.get(), "\n");
}

void Journal::add(const Trial& trial) {
  if (!file_ && !given_up_) open();
  if (!given_up_ && !write_all(file_.get(), json_line(trial)))
    give_up(fmt::format("{}: {}; make room there", folder_.string(), std::strerror(errno)));
}

void Journal::remove() {
  if (!file_ && !given_up_) open();  // which finds out whether it is a running search's
  std::error_code gone;
  for (const auto& path : files()) std::filesystem::remove(path, gone);
  // The journal of a search that has changed since would otherwise stay for ever.
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::days(90);
  for (const auto& entry : std::filesystem::directory_iterator(folder_, gone)) {
    if (!given_up_ && entry.path().extension() == ".jsonl" &&
        entry.last_write_time(gone) < long_ago)
      std::filesystem::remove(entry.path(), gone);
  }
  file_ = Descriptor();
}

void Journal::give_up(const std::string& why) {
  given_up_ = true;
  session_.note(
      {"the trials are not journalled, so an interrupted search would start anew: " + why});
}

}  // namespace cldyno
