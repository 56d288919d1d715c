// The winners of `tune`, by kernel, device and problem size. Each is a small file of its own, so
// programs can share the store without locks. Every command reads it, so it belongs to the engine.
#pragma once

#include <filesystem>

#include "model/report.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

class TunedStore {
 public:
  using Texts = std::map<std::string, std::string>;

  // A winner with no parameters is none.
  struct Winner {
    Texts params;
    bool verified = false;
    // For a winner of another source or size, this says which, as in "at n=1024".
    std::string tuned_for{};
  };

  struct File {
    [[nodiscard]] std::string key(const std::string& which) const {
      return identity.contains(which) ? identity.at(which) : "";
    }

    std::filesystem::path path;
    std::filesystem::file_time_type written;
    std::string error{};  // why it cannot be read
    Winner winner{};
    Texts identity{}, given{};
    std::string name{};
    std::string code{}, source{};  // the files of version 0.1 lack these
  };
  using Files = std::shared_ptr<const std::vector<File>>;
  // Returns all stored files, the newest first. A sweep reads them once for all configurations.
  static Files read_files();

  explicit TunedStore(const Configuration& configuration, Files files = read_files());
  // Returns the newest winner that was found with the configuration's other -D values, since those
  // may change what is computed. A file that cannot be read gives a notice.
  [[nodiscard]] Winner find(std::vector<std::string>& notices) const;
  // Returns the winner of the nearest size, or else that of the kernel before it was edited.
  [[nodiscard]] Winner find_nearest() const;

  // Picks those of the result's parameters that were `searched`, or that only shape the launch.
  [[nodiscard]] Winner winner_of(const Result& result,
                                 const std::vector<std::string>& searched) const;
  void store(const Winner& winner) const;

 private:
  [[nodiscard]] Texts conditions_beside(const Winner& winner) const;
  // Whether the file is for this device, and for the same -D values.
  [[nodiscard]] bool suits(const File& file) const;
  [[nodiscard]] bool has_same_code(const File& file) const;
  [[nodiscard]] bool has_same_name(const File& file) const;

  Files files_;
  Texts identity_;
  Texts conditions_;  // the -D values that are no parameters of the launch
  std::string code_;  // a hash of the source and its header, without comments and white space
  std::string name_, path_;
  std::filesystem::path folder_;
};

}  // namespace cldyno
