// The link to the Python package, when that has started this program. The package keeps arrays and
// sources in memory, as files named <python>/NAME, and answers requests on a socket. Both are in
// the folder that CLDYNO_CALLER names. python/cldyno/callbacks.py is the other side.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace cldyno {

bool has_caller();
// Makes this process end, with its workers, when the caller does.
void end_with_caller();

// Returns whether the path names a file or a function of the caller's.
bool is_callers(const std::filesystem::path& path);
// Returns where a file can be opened, which is the path itself unless it is the caller's.
std::filesystem::path real_path(const std::filesystem::path& path);

class CallerRequest {
 public:
  explicit CallerRequest(const std::string& kind) : text_(kind + "\n") {}

  void add_line(const std::string& role, const std::string& name, const std::string& rest = {});
  // Returns an empty file in memory, which the caller can open while this request lasts.
  const Descriptor& add_file(const std::string& role, const std::string& name);

  struct Answer {
    bool ok = false;
    std::string text;
  };
  [[nodiscard]] Answer send() const;

 private:
  std::string text_;
  std::vector<Descriptor> files_;
};

}  // namespace cldyno
