#include "support/folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/interrupt.hpp"

namespace cldyno {
namespace {

constexpr std::string_view temporary_prefix = "cldyno-tmp-";

std::filesystem::path xdg_folder(const char* variable, const char* under_home) {
  const char* chosen = std::getenv(variable);
  if (chosen != nullptr && *chosen != '\0') return std::filesystem::absolute(chosen) / "cldyno";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') return {};
  return std::filesystem::path(home) / under_home / "cldyno";
}

Descriptor open_folder(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// Removes temporary folders that nobody has locked. A running cldyno holds a lock on its own.
void remove_abandoned(const std::filesystem::path& parent) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(temporary_prefix)) continue;

    const Descriptor folder = open_folder(entry.path());
    if (folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      std::filesystem::remove_all(entry.path(), ignored);
  }
}

}  // namespace

// Holds all of this program's temporary folders, and lasts only while there are any.
struct TemporaryRoot {
  TemporaryRoot() {
    const char* chosen = std::getenv("TMPDIR");
    const auto parent =
        std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    remove_abandoned(parent);
    // Until the folder is locked, another cldyno may remove it as abandoned, so this retries.
    for (std::error_code ignored; !lock || !std::filesystem::exists(path, ignored);) {
      path = (parent / temporary_prefix).string() + "XXXXXX";
      if (::mkdtemp(path.data()) == nullptr) refuse(parent);
      remove_folder_on_interrupt(path);
      lock = open_folder(path);
      if (!lock && errno != ENOENT) refuse(parent);
      ::flock(lock.get(), LOCK_EX);
    }
  }
  TemporaryRoot(const TemporaryRoot&) = delete;
  TemporaryRoot& operator=(const TemporaryRoot&) = delete;
  ~TemporaryRoot() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  [[noreturn]] static void refuse(const std::filesystem::path& parent) {
    fail(Exit::environment, "cannot make a folder in {}: {}; set TMPDIR to one that you can write",
         parent.string(), std::strerror(errno));
  }

  std::string path;
  Descriptor lock;
  int made = 0;
};

std::filesystem::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path state_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state"); }

void keep_newest_files(const std::filesystem::path& folder, std::uintmax_t most_bytes) {
  std::error_code failed;
  std::multimap<std::filesystem::file_time_type, std::filesystem::directory_entry, std::greater<>>
      files;
  for (const auto& file : std::filesystem::directory_iterator(folder, failed))
    files.emplace(file.last_write_time(failed), file);
  std::uintmax_t total = 0;
  for (const auto& [time, file] : files) {
    const auto size = file.file_size(failed);
    if (failed) continue;
    total += size;
    if (total > most_bytes) std::filesystem::remove(file, failed);
  }
}

bool has_room(std::filesystem::path folder, std::uintmax_t bytes) {
  std::error_code error;
  while (folder.has_relative_path() && !std::filesystem::exists(folder, error))
    folder = folder.parent_path();
  return std::filesystem::is_directory(folder, error) &&
         ::access(folder.c_str(), W_OK | X_OK) == 0 &&
         std::filesystem::space(folder, error).available >= bytes;
}

TemporaryFolder::TemporaryFolder() {
  static std::mutex mutex;
  static std::weak_ptr<TemporaryRoot> shared;
  const std::lock_guard alone(mutex);
  root_ = shared.lock();
  if (!root_) shared = root_ = std::make_shared<TemporaryRoot>();
  path_ = std::filesystem::path(root_->path) / std::to_string(++root_->made);
  std::error_code error;
  if (std::filesystem::create_directories(path_, error)) return;
  fail(Exit::environment, "cannot make {}: {}; set TMPDIR to a folder that has room",
       path_.string(), error.message());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cldyno
