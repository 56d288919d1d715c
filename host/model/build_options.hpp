// Splitting a compiler's options. Drivers differ in how they read quotes and parentheses, so
// cldyno takes over the options that may hold them.
#pragma once

#include <string>
#include <vector>

namespace cldyno {

struct Program;

struct BuildOptions {
  struct Macro {
    std::string name, value;  // a function-like macro's name includes its parameters
    bool plain = true;        // every driver reads its option, which is among the `others` too
  };

  std::vector<std::string> include_folders;  // as absolute paths
  std::vector<Macro> macros;
  std::vector<std::string> others;
  std::vector<std::string> without_folders;  // all but the -I options, as they were written
};

// Splits at white space outside quotes. Relative folders start from `home`, or else the current
// one.
BuildOptions split_build_options(const std::string& options, const std::string& home = "");

// Returns the value of the last -cl-std, such as "CL2.0", or nothing.
std::string language_of(const std::string& options);
// Returns whether the options let a launch's last work-groups be smaller, where the device does.
bool allows_non_uniform(const std::string& options);

// Returns the options that cldyno adds to a program's own.
std::string options_of_every_build(const Program& program);
// Returns all options for finishing the build of a precompiled program.
std::string options_for_binary(const Program& program);

// Returns "F" for "F(x, y)", and any other name as it is.
inline std::string macro_name(const std::string& name) { return name.substr(0, name.find('(')); }

}  // namespace cldyno
