// Reading and rewriting the text of one source file. Every rewrite keeps the lines' numbers.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "model/program.hpp"

namespace cldyno {

// Libraries such as CLBlast keep their kernels in C++ raw strings, to #include them in host code.
// This returns the content of those strings, and the comments around them. OpenCL C has no raw
// strings, so a text without one is returned as it is.
std::string without_raw_string_wrapper(const std::string& text);

// Reads a file that a compiler is to get as source.
std::string read_kernel_source(const std::filesystem::path& path);

struct HeaderComment {
  std::string body;
  std::size_t line = 0;  // on which the comment opens
  bool closed = true;
};
// Returns the first block comment that opens with `word` alone on its line. It may open within
// another one, such as a licence that was left unclosed.
std::optional<HeaderComment> header_comment(const std::string& source, std::string_view word);

// Returns the source without the directives that define or undefine one of these macros.
SourceCode without_defines(const SourceCode& source, const std::set<std::string>& macros);

// Drops the suffix of each float literal, so that 0.5f becomes a double. That covers the program's
// includes, and the macros in its options.
Program with_double_literals(Program program);

// Returns the file that each `#line 1 "FILE"` names, by the line that the directive is on.
std::map<std::int64_t, std::string> files_by_line(const std::string& source);

// Returns a text that is the same for sources that differ only in comments and white space. Stored
// winners are found by it, so it never changes.
std::string as_tokens(std::string_view source);

}  // namespace cldyno
