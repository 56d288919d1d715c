#include "helpers/program.hpp"

#include "support/text.hpp"

#include <sys/wait.h>

#include <cstdlib>

namespace cldyno {
namespace {

constexpr const char* plain_stencil = R"(
__kernel void stencil(int stride_z, __global const float* vel, __global const float* prev, int origin,
                      __constant float* coeff, int stride_y, __global float* next) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const int at = origin + x + y * stride_y + z * stride_z;
  float sum = coeff[0] * prev[at];
  for (int r = 1; r <= 8; ++r) {
    sum += coeff[r] * (prev[at + r] + prev[at - r] + prev[at + r * stride_y] + prev[at - r * stride_y] +
                       prev[at + r * stride_z] + prev[at - r * stride_z]);
  }
  next[at] = 2 * prev[at] - next[at] + vel[at] * sum;
  /* last */
}
)";

// A machine may have drivers for hardware that it lacks, which is no concern of the tests.
std::string without_idle_drivers(std::string text) {
  const std::string_view start = "note: the platform ";
  for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at))
    text.erase(at, text.find('\n', at) - at + 1);
  return text;
}

// The tests name the CPU device, which every machine has. CLDYNO_TEST_DEVICE=gpu overrides that.
std::string tested_device() {
  const char* type = std::getenv("CLDYNO_TEST_DEVICE");
  return type != nullptr ? type : "cpu";
}

std::string on_tested_device(std::string script) {
  const std::string_view named = "--device cpu";
  for (auto at = script.find(named); at != std::string::npos; at = script.find(named, at + 1))
    script.replace(at, named.size(), "--device " + tested_device());
  return script;
}

}  // namespace

bool unless_skipped(bool present, const std::string& what) {
  if (!present) fmt::print("Skipped what needs {}\n", what);
  return present;
}

Ran Shell::script(const std::string& text) const {
  const Scratch streams;
  const std::string file = streams.write("script", on_tested_device(text) + "\n");
  // PoCL's cache stays with the build, where it makes the next run of the tests quick.
  const int status = std::system(
      fmt::format("cd '{0}' && PATH='{1}':$PATH POCL_CACHE_DIR='{1}/pocl-cache' "
                  "CLDYNO_CACHE_KIB={6} XDG_CACHE_HOME='{5}cache' XDG_STATE_HOME='{5}state' "
                  "timeout 200 bash '{2}' >'{3}' 2>'{4}' </dev/null",
                  path(), BUILD_FOLDER, file, streams.path("out"), streams.path("err"),
                  home_.path(), cache_kib)
          .c_str());
  return {WEXITSTATUS(status), streams.read("out"), without_idle_drivers(streams.read("err"))};
}

Json Shell::report(const std::string& arguments, int code) const {
  const bool sampled = arguments.find("--samples") != std::string::npos ||
                       arguments.find("--budget") != std::string::npos;
  const Ran ran = run(arguments + " --json -" + (sampled ? "" : " --samples 1"));
  REQUIRE_MESSAGE(ran.code == code, fmt::format("{}\n{}", arguments, ran.err));
  return Json::parse(ran.out);
}

std::vector<double> Shell::values_after(const std::string& arguments,
                                        const std::string& buffer) const {
  // A process reads each file only once.
  static int count = 0;
  const std::string name = fmt::format("saved{}.npy", ++count);
  const Ran ran =
      run(fmt::format("run {} --device cpu --samples 1 --save {}={}", arguments, buffer, name));
  REQUIRE_MESSAGE(ran.code == 0, arguments, ran.err);
  return read_array(name);
}

void Shell::refuses(const std::string& arguments, int code,
                    const std::vector<std::string>& message) const {
  const Ran ran = run(arguments);
  INFO(arguments);
  CHECK_MESSAGE(ran.code == code, ran.err);
  check_has(ran.err, message);
}

const Json& Shell::device() const {
  static const Json cpu = [this] {
    const Json all = Json::parse(run("devices --json -").out);
    for (const Json& device : all["devices"]) {
      if (device["type"] == tested_device() && device["simulator"] == false) return device;
    }
    FAIL("the tests need an OpenCL device of the type ", tested_device());
    return Json();
  }();
  return cpu;
}

Json Shell::browse(const std::string& probe, bool dark) const {
  const Ran ran = script(
      fmt::format("cp '{0}/tests/cli/{1}' . && chromium --headless --no-sandbox "
                  "--disable-gpu --user-data-dir=profile --allow-file-access-from-files "
                  "--disable-background-networking --blink-settings=preferredColorScheme={2} "
                  "--dump-dom \"file://$PWD/{1}\"",
                  SOURCE_FOLDER, probe, dark ? 0 : 1));
  const std::size_t start = ran.out.find("[{");
  REQUIRE_MESSAGE(start != std::string::npos, ran.err);
  return Json::parse(ran.out.substr(start, ran.out.find("</pre>") - start));
}

bool Shell::device_has(const std::string& feature) const {
  return unless_skipped(
      contains(device()["features"].get<std::vector<std::string>>(), feature),
      fmt::format("{}, which {} {} lacks", feature, device()["platform"].get<std::string>(),
                  device()["driver"].get<std::string>()));
}

bool Shell::has_program(const std::string& name) const {
  const bool present =
      script(fmt::format("compgen -c {0} | grep -xE '{0}(-[0-9]+)?' || test -e {0}", name)).code ==
      0;
  const char* ci = std::getenv("CI");
  if (!present && ci != nullptr && *ci != '\0')
    FAIL_CHECK(fmt::format("{} is not installed, and CI may skip no test for that", name));
  return unless_skipped(present, name + ", which is not installed");
}

void Shell::write_stencil(const std::string& name, const std::string& from,
                          const std::string& to) const {
  write(name, replaced(plain_stencil, from, to));
}

}  // namespace cldyno
