// Running the built program as a user would, through a shell, in a scratch folder.
#pragma once

#include <nlohmann/json.hpp>

#include "support/scratch.hpp"

namespace cldyno {

using Json = nlohmann::json;

struct Ran {
  int code = 0;
  std::string out, err;
};

class Shell : public Scratch {
 public:
  // `cldyno` in the script is the program under test.
  [[nodiscard]] Ran script(const std::string& text) const;
  [[nodiscard]] Ran run(const std::string& arguments) const {
    return script("cldyno " + arguments);
  }
  // With one sample, unless the arguments say otherwise. The exit status must be `code`.
  [[nodiscard]] Json report(const std::string& arguments, int code = 0) const;
  [[nodiscard]] Json result(const std::string& arguments, int code = 0) const {
    return report(arguments, code)["results"][0];
  }
  void refuses(const std::string& arguments, int code,
               const std::vector<std::string>& message) const;

  // Writes a plain iso3dfd kernel, with `from` replaced by `to` if given.
  void write_stencil(const std::string& name, const std::string& from = "",
                     const std::string& to = "") const;
};

}  // namespace cldyno
