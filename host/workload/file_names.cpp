#include "workload/file_names.hpp"

#include "support/encoding.hpp"
#include "support/error.hpp"

namespace cldyno {

Value anchored(const Value& value, const std::filesystem::path& folder) {
  const std::string* path = value.file();
  return path != nullptr ? Value::of_file(folder / *path, value.origin()) : value;
}

std::string name_in_workload(const std::filesystem::path& folder, const std::string& path) {
  std::string name = path_from(folder, path);
  if (as_utf8(name) == name) return name;
  fail(Exit::usage, "a workload file cannot name {}, since that name is not UTF-8; rename it",
       path);
}

Value relative_to(const std::filesystem::path& folder, const Value& value) {
  const std::string* path = value.file();
  return path != nullptr ? Value::of_file(name_in_workload(folder, *path), value.origin()) : value;
}

std::string path_from(const std::filesystem::path& folder, const std::string& path) {
  return std::filesystem::proximate(std::filesystem::absolute(path),
                                    std::filesystem::absolute(folder / "."));
}

}  // namespace cldyno
