// The folders that cldyno keeps things in.
#pragma once

#include <filesystem>
#include <memory>

namespace cldyno {

// $XDG_CACHE_HOME/cldyno and $XDG_STATE_HOME/cldyno. Neither is created, and each is empty if there
// is no home.
std::filesystem::path cache_folder();
std::filesystem::path state_folder();

// Whether so much could be written into the folder, after making it if need be.
bool has_room(std::filesystem::path folder, std::uintmax_t bytes);

struct TemporaryRoot;

// An empty folder that goes with this object, or with the program if that is interrupted. What a
// `kill -9` leaves behind, the next program removes.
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
