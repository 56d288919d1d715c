// The winners of `tune`, by kernel, device and problem size. Each is a small file of its own, so
// programs can share the store without locks. Every command reads it, so it belongs to the engine.
#pragma once

#include <filesystem>

#include "model/report.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

class TunedStore {
 public:
  explicit TunedStore(const Configuration& configuration);

  struct Winner {
    std::map<std::string, std::string> params;
    bool verified = false;
  };
  // Returns the newest winner that was found with the configuration's other -D values, since those
  // may change what is computed.
  // A file that cannot be read gives a notice.
  [[nodiscard]] Winner find(std::vector<std::string>& notices) const;
  // Picks those of the result's parameters that were `searched`, or that only shape the launch.
  [[nodiscard]] Winner winner_of(const Result& result,
                                 const std::vector<std::string>& searched) const;
  void store(const Winner& winner, const std::string& name) const;

 private:
  [[nodiscard]] std::map<std::string, std::string> conditions_beside(const Winner& winner) const;

  std::map<std::string, std::string> identity_;
  std::map<std::string, std::string>
      conditions_;  // the -D values that are no parameters of the launch
  std::filesystem::path folder_;
};

}  // namespace cldyno
