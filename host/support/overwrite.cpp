#include "support/overwrite.hpp"

#include <map>

#include "support/error.hpp"

namespace cldyno {
namespace {

// It is filled before any other thread starts, and only read afterwards.
std::map<std::filesystem::path, FileRole> claimed_outputs;

}  // namespace

void claim_output(const std::filesystem::path& path, FileRole role) {
  claimed_outputs[path] = role;
}

void check_not_claimed(const std::filesystem::path& path, FileRole role) {
  for (const auto& [output, written_as] : claimed_outputs) {
    if ((role == FileRole::other || written_as == FileRole::other) && same_file(path, output))
      throw LocatedError(
          Exit::usage,
          fmt::format(
              "writing {} would replace a file that this command reads; choose another name",
              output.string()));
  }
}

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code missing;
  return std::filesystem::equivalent(a, b, missing);
}

}  // namespace cldyno
