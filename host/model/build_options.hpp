// Splitting a compiler's options. Drivers differ in how they read quotes and parentheses, so
// cldyno takes over the options that may hold them.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

struct BuildOptions {
  struct Macro {
    std::string name, value;  // a function-like macro's name includes its parameters
    bool plain = true;        // every driver reads its option, which is among the `others` too
  };

  std::vector<std::string> include_folders;  // as absolute paths
  std::vector<Macro> macros;
  std::vector<std::string> others;
};

// Splits at white space outside quotes.
BuildOptions split_build_options(const std::string& options);

// Returns "F" for "F(x, y)", and any other name as it is.
inline std::string macro_name(const std::string& name) { return name.substr(0, name.find('(')); }

}  // namespace cldyno
