// Reading OpenCL C as the preprocessor does, short of expanding it.
#pragma once

#include <optional>
#include <string>

namespace cldyno {

// Returns the source with continued lines joined, and no comments.
std::string without_comments(std::string_view written);

struct Directive {
  std::string keyword, operand;  // "define" and "N 4"
};
std::optional<Directive> directive_in(const std::string& line);

}  // namespace cldyno
