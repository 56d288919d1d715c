// Running the built program as a user would, through a shell, in a scratch folder.
#pragma once

#include <nlohmann/json.hpp>

#include "helpers/scratch.hpp"

namespace cldyno {

using Json = nlohmann::json;

struct Ran {
  int code = 0;
  std::string out, err;
};

// Returns `present`, and says if the test skips something. tools/test collects these lines.
bool unless_skipped(bool present, const std::string& what);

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
  // Runs `arguments` on the CPU device, and returns the values of one buffer afterwards.
  [[nodiscard]] std::vector<double> values_after(const std::string& arguments,
                                                 const std::string& buffer) const;
  void refuses(const std::string& arguments, int code,
               const std::vector<std::string>& message) const;

  // Opens a probe of tests/cli beside page.html in a browser, and returns what that has seen.
  [[nodiscard]] Json browse(const std::string& probe, bool dark = false) const;

  // Whether the OpenCL CPU device lists the feature, or PATH has the program. If not, these say
  // that the test skips what needs it. In CI a missing program also fails the test.
  [[nodiscard]] bool device_has(const std::string& feature) const;
  [[nodiscard]] bool has_program(const std::string& name) const;
  // The CPU device, as `devices` describes it.
  [[nodiscard]] const Json& device() const;

  // Writes a plain iso3dfd kernel, with `from` replaced by `to` if given.
  void write_stencil(const std::string& name, const std::string& from = "",
                     const std::string& to = "") const;

  // Filling the build cache costs PoCL a second compile, so most tests go without.
  int cache_kib = 0;

 private:
  Scratch home_;  // for the build cache and stored values, which scripts see as $XDG_CACHE_HOME and
                  // $XDG_STATE_HOME
};

}  // namespace cldyno
