// Following a source's #include lines, so that a hash can cover all that the compiler reads.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

struct WholeSource {
  std::string text;      // the source, then every included file that can be found
  bool complete = true;  // false if a macro or an option names a file, or one is not found
  std::string hash{};    // of that text; stored winners and precompiled files hold it
};

// Returns the source as the preprocessor reads it: with continued lines joined, and no comments.
std::string without_comments(std::string_view written);

// `options` are the compiler's, which may name more folders.
WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 std::vector<std::string> folders, const std::string& options);

}  // namespace cldyno
