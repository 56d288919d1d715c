#include "support/free_memory.hpp"

#include <sys/resource.h>
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace cldyno {
namespace {

// Returns the number after `key` in a file of "key number" lines. With an empty key, it returns the
// file's first number.
double figure_in(const std::filesystem::path& path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double value = 0;
  return file >> value ? value : otherwise;
}

}  // namespace

double available_memory_bytes() {
  constexpr double unlimited = std::numeric_limits<double>::max();
  double bytes = figure_in("/proc/meminfo", "MemAvailable:", unlimited / 1024) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      const auto folder = "/sys/fs/cgroup" / group;
      bytes = std::min(bytes, figure_in(folder / "memory.max", "", unlimited) -
                                  figure_in(folder / "memory.stat", "anon", 0));
      if (group.empty()) break;
    }
  }
  rlimit limit{};
  ::getrlimit(RLIMIT_AS, &limit);
  return std::min(bytes, static_cast<double>(limit.rlim_cur));
}

}  // namespace cldyno
