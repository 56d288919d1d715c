// The folders that cldyno keeps things in.
#pragma once

#include <filesystem>
#include <memory>

namespace cldyno {

// These return $XDG_CACHE_HOME/cldyno and $XDG_STATE_HOME/cldyno, without creating them. The path
// is empty if neither the variable nor HOME is set.
std::filesystem::path cache_folder();
std::filesystem::path state_folder();

// Returns whether `bytes` could be written into the folder, which need not exist yet.
bool has_room(std::filesystem::path folder, std::uintmax_t bytes);

// Removes the folder's oldest files, until the others take at most that many bytes.
void keep_newest_files(const std::filesystem::path& folder, std::uintmax_t most_bytes);

struct TemporaryRoot;

// A TemporaryFolder starts empty, and is removed with this object, or when the program is
// interrupted. If `kill -9` leaves one behind, a later run removes it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string path(const std::string& name = "") const { return path_ / name; }

 private:
  std::shared_ptr<TemporaryRoot> root_;
  std::filesystem::path path_;
};

}  // namespace cldyno
