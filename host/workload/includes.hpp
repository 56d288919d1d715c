// Following a source's #include lines, so that a hash can cover all that the compiler reads.
#pragma once

#include <string>

#include "model/workload.hpp"

namespace cldyno {

struct WholeSource {
  std::string text;        // the source, the preludes, and every included file that can be found
  std::string preludes{};  // what is to be compiled in front of the source
  std::string included{};
  bool complete = true;  // false if a macro or an option names a file, or one is not found
  std::string hash{};    // of that text; stored winners and precompiled files hold it
};

// `launch` names the preludes, and the folders to search, some of them in its build options.
WholeSource source_with_includes(const std::string& source, const std::string& path,
                                 const LaunchSpec& launch);

}  // namespace cldyno
