// The winners of `tune`, by kernel, device and problem size. Each is a small file of its own, so
// programs can share the store without locks.
#pragma once

#include <filesystem>

#include "planner/planner.hpp"

namespace cldyno {

class TunedStore {
 public:
  TunedStore(const Workload& workload, const Configuration& setup);

  struct Winner {
    std::map<std::string, std::string> params;
    bool verified = false;
  };
  // The newest that was found with the setup's other -D values, which may change what is computed.
  // A file that cannot be read gives a notice.
  [[nodiscard]] Winner find(std::vector<std::string>& notices) const;
  // Of the result's parameters, those that were `searched` or that only shape the launch.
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
