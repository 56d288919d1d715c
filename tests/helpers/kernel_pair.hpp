// A reference kernel, and kernels to judge by it.
#pragma once

#include "helpers/program.hpp"

namespace cldyno {

class Pair : public Shell {
 public:
  // Writes ref.cl, with these parameters. In a body, `i` is the work-item's index.
  explicit Pair(const std::string& reference,
                std::string parameters = "__global const float* a, __global float* o")
      : parameters_(std::move(parameters)) {
    write_kernel("ref.cl", reference);
  }

  void write_kernel(const std::string& file, const std::string& body) const {
    write(file, fmt::format("__kernel void k({}) {{ const int i = get_global_id(0); {} }}",
                            parameters_, body));
  }

  // Runs the body, checks the status, and returns the message followed by the notices.
  std::string judged(const std::string& status, const std::string& body,
                     const std::string& options = "") const {
    CAPTURE(body);
    write_kernel("k.cl", body);
    const auto unless_given = [&](const std::string& option, const std::string& value) {
      return options.find(option) == std::string::npos ? option + value : "";
    };
    const bool has_own = options.find("--expect") != std::string::npos ||
                         options.find("--checker") != std::string::npos;
    const Json all = report(
        fmt::format("run k.cl --device cpu {} {} {}", options, unless_given("--global", " 4096"),
                    has_own ? "" : unless_given("--reference", " ref.cl")),
        status == "wrong" ? 1 : 0);
    CHECK_MESSAGE(all["results"][0]["status"] == status, all["results"][0]["message"]);
    return all["results"][0]["message"].get<std::string>() + all["notices"].dump();
  }

 private:
  std::string parameters_;
};

}  // namespace cldyno
