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

// Returns a text that is the same for sources that differ only in comments and white space. Stored
// winners are found by it, so it never changes.
std::string as_tokens(std::string_view source);

}  // namespace cldyno
