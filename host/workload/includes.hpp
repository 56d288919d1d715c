// Following a source's #include lines, so that a hash can cover all that the compiler reads.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

struct WholeSource {
  std::string text;      // the source, then every included file that can be found
  bool complete = true;  // false if a macro or an option names a file
  std::string hash{};    // of that text; stored winners and precompiled files hold it
};

// Strips the comments, since a header or a remark may mention a name that the code does not use.
std::string without_comments(std::string_view source);

// `options` are the compiler's, which may name more folders.
WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 std::vector<std::string> folders, const std::string& options);

}  // namespace cldyno
