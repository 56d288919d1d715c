// The winners of `tune`, by kernel, device and problem size. Each is a small file of its own, so
// programs can share the store without locks.
#pragma once

#include <filesystem>

#include "spec/resolve.hpp"

namespace cldyno {

class TunedStore {
 public:
  TunedStore(const Workload& workload, const Setup& setup);

  // Empty if there is no winner. A file that cannot be read gives a notice.
  [[nodiscard]] Bindings find(std::vector<std::string>& notices) const;
  void store(const Result& winner) const;

  // Equal for two rows exactly when they share a winner.
  [[nodiscard]] std::string key() const { return path_.stem(); }

 private:
  std::map<std::string, std::string> identity_;
  std::filesystem::path path_;
};

}  // namespace cldyno
