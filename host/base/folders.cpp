#include "base/folders.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/interrupt.hpp"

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

// A living program holds a lock on its folder, from before it puts anything there.
void remove_abandoned(const std::filesystem::path& parent) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(temporary_prefix)) continue;
    if (std::filesystem::is_empty(entry.path(), ignored)) continue;
    const Descriptor folder = open_folder(entry.path());
    if (folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0)
      std::filesystem::remove_all(entry.path(), ignored);
  }
}

// Holds all of this program's temporary folders.
struct TemporaryRoot {
  TemporaryRoot() {
    const char* chosen = std::getenv("TMPDIR");
    const auto parent =
        std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
    remove_abandoned(parent);
    path = (parent / temporary_prefix).string() + "XXXXXX";
    if (::mkdtemp(path.data()) == nullptr) {
      fail(Exit::environment,
           "cannot make a folder in {}: {}; set TMPDIR to one that you can write", parent.string(),
           std::strerror(errno));
    }
    remove_folder_on_interrupt(path);
    lock = open_folder(path);
    ::flock(lock.get(), LOCK_EX);
  }
  TemporaryRoot(const TemporaryRoot&) = delete;
  TemporaryRoot& operator=(const TemporaryRoot&) = delete;
  ~TemporaryRoot() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path;
  Descriptor lock;
  std::atomic<int> made = 0;
};

}  // namespace

std::filesystem::path cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

std::filesystem::path state_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state"); }

TemporaryFolder::TemporaryFolder() {
  static TemporaryRoot root;
  path_ = std::filesystem::path(root.path) / std::to_string(++root.made);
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
