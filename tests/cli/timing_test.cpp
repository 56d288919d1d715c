// Times are real even if the driver's clock is not, and a delay is blamed on what caused it.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* spinning_kernel = R"(
  __kernel void spin(__global float* out, int turns) {
    float x = out[get_global_id(0)];
    for (int i = 0; i < turns; ++i) x = x * 0.5f + 0.25f;
    out[get_global_id(0)] = x;
  })";

Ran with_driver_fault(const Shell& shell, const std::string& fault, const std::string& arguments) {
  return shell.script(
      "export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 DRIVER_FAULT=" + fault +
      " LD_PRELOAD='" BUILD_FOLDER "/tests/libfaulty_driver.so'; cldyno " + arguments);
}

// Mesa's rusticl runs this case too.
TEST_CASE("on any runtime, times are possible and transfers are waited for") {
  const Json report = Shell().report(
      "compare vecadd 100003 --device cpu --kernel fastest --buffers copied,mapped --samples 20");
  REQUIRE(report["results"].size() == 2);
  for (const Json& result : report["results"]) {
    CHECK(result["status"] == "ok");
    CHECK(result["rates"]["bytes_per_second"] < 1e13);
    CHECK(result["seconds"]["kernel"] <= result["seconds"]["round_trip"]);
    if (result["clock"] == "host") check_has(report["notices"].dump(), {"the host's clock"});
  }
}

TEST_CASE("the host's clock stands in for event times that are impossible") {
  const Shell shell;
  shell.write("spin.cl", spinning_kernel);
  for (const std::string fault : {"none", "constant", "backwards", "ticks"}) {
    CAPTURE(fault);
    const Ran ran = with_driver_fault(
        shell, fault, "run spin.cl turns=2000 --global 4096 --device cpu --samples 3 --json -");
    const Json result = Json::parse(ran.out)["results"][0];
    CHECK(result["clock"] == (fault == "none" ? "events" : "host"));
    CHECK((ran.err.find("timestamps are unusable") == std::string::npos) == (fault == "none"));
    CHECK(result["seconds"]["kernel"] > 0);
    CHECK(result["seconds"]["queue_wait"] >= 0);
  }
}

TEST_CASE("few short launches have an event, and a sequence's kernels still have their times") {
  const Shell shell;
  shell.write("spin.cl", spinning_kernel);
  shell.write("w.toml", R"(format = 1
    steps = 2000
    global = [1]
    buffers.out = { type = "float", shape = [1], fill = "random" }
    launch = [{ arguments.turns = 1 }, { file = "spin.cl", arguments.turns = 5000 }]
    kernels = ["spin.cl"])");
  const Ran ran =
      with_driver_fault(shell, "listed", "run w.toml --device cpu --samples 10 --json -");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const std::string launches = shell.read("launches");
  const std::string sample = launches.substr(launches.size() - 4000);
  CHECK(std::ranges::count(sample, 'E') <= 502);
  const Json kernels = Json::parse(ran.out)["results"][0]["launches"];
  CHECK((kernels[0]["seconds"] > 0 && kernels[1]["seconds"] > kernels[0]["seconds"]));
}

TEST_CASE("an allocation that hangs times out, and the kernel is not blamed") {
  const Shell shell;
  shell.write("spin.cl", spinning_kernel);
  const std::string command = "run spin.cl turns=1 --global 65536 --device cpu --samples 1";
  CHECK(shell.run(command).code == 0);  // so that the limit below is not spent on the build
  const Ran ran = with_driver_fault(shell, "hang", command + " --timeout 2");
  CHECK(ran.code == 4);
  check_has(ran.err, {"an allocation or a transfer hung", "no fault of the kernel's"});
}

TEST_CASE("time spent stopped does not count toward the timeout") {
  for (const std::string stopped : {"$worker", "$worker $!"}) {
    CAPTURE(stopped);
    const Ran ran = Shell().script(R"(
      cldyno run iso3dfd 16 16 16 1e12 --device openmp --threads 1 --timeout 1 &
      sleep 1
      until worker=$(pgrep -P $!); do sleep 0.05; done
      kill -STOP )" + stopped + R"(
      sleep 2.5
      kill -CONT $worker $!
      sleep 0.5
      kill -TERM $!
      wait $!)");
    CHECK(ran.code == 130);
  }
}

TEST_CASE("time spent waiting for a pager does not count toward the timeout") {
  const Shell shell;
  shell.write("talks.cl", R"(__kernel void talks(__global float* out) {
    printf("this is a line from work-item %d\n", (int)get_global_id(0));
  })");
  const std::string command = "cldyno run talks.cl --global 4096 --device cpu --samples 1";
  CHECK(shell.script(command).code == 0);
  const Ran ran =
      shell.script("set -o pipefail; " + command + " --timeout 2 2>&1 | (sleep 4; tail -n 1)");
  CHECK(ran.code == 0);
}

}  // namespace
}  // namespace cldyno
