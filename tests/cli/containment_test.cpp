// Crashes, hangs and signals leave a result, and nothing else.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* crash = "*(__global volatile float*)(size_t)(at * 0L + 16) = sum;";
constexpr const char* hang =
    "while (get_global_size(0) > 4 && ((__global volatile float*)next)[at] != 12345) {}";

TEST_CASE("a crash is a result, and the other configurations still run") {
  const Shell shell;
  shell.write_stencil("crash.cl", "/* last */", crash);
  shell.write_stencil("typo.cl", "/* last */", "typo");
  shell.write_stencil("good.cl");
  const Json report = shell.report(
      "compare iso3dfd 8 8 8 2 --device cpu --kernel good.cl --kernel crash.cl --kernel typo.cl "
      "--kernel 3_linear",
      4);
  std::vector<std::string> statuses;
  for (const Json& result : report["results"]) statuses.push_back(result["status"]);
  CHECK(statuses == std::vector<std::string>{"ok", "crashed", "build-failed", "ok"});
  check_has(report["results"][1]["message"], {"Segmentation fault", "out of bounds"});
  CHECK(report["results"][1]["rank"].is_null());
}

TEST_CASE("an endless kernel times out") {
  const Shell shell;
  shell.write_stencil("hang.cl", "/* last */", hang);
  // This run fills the driver's cache, so that the limit below is not spent on the build.
  CHECK(shell.result("run iso3dfd 4 4 4 1 --device cpu --kernel hang.cl --local 1,1,1")["status"] ==
        "ok");
  const Json result = shell.result(
      "run iso3dfd 8 8 8 1 --device cpu --kernel hang.cl --local 1,1,1 --timeout 3", 4);
  CHECK(result["status"] == "timed-out");
  check_has(result["message"], {"a launch took longer than 3.00 s", "--timeout"});
}

TEST_CASE(
    "a signal leaves no worker and no file, while a run that makes progress does not time out") {
  for (const std::string signal : {"INT", "KILL"}) {
    const Shell shell;
    const Ran ran = shell.script(R"(
      set -m
      cldyno run iso3dfd 16 16 16 1e12 --device openmp --threads 1 --timeout 1 --save prev=a.npy --json a.json &
      until worker=$(pgrep -P $!); do sleep 0.05; done
      sleep 2
      kill -)" + signal + R"( $!
      wait $!
      echo "status $?"
      for _ in $(seq 100); do
        [[ $(ps -o stat= -p "$worker") == [RSD]* ]] || exit 0
        sleep 0.05
      done
      exit 1)");
    CHECK(ran.code == 0);
    check_has(ran.out, {signal == "INT" ? "status 130" : "status 137"});
    CHECK(shell.files().empty());
  }
}

TEST_CASE("a write that fails keeps the old file") {
  const Shell shell;
  shell.write("a.npy", "old");
  const Ran ran = shell.script(
      "ulimit -f 8; cldyno run iso3dfd 32 32 32 1 --device openmp --samples 1 --save prev=a.npy");
  CHECK(ran.code == 6);
  check_has(ran.err, {"cannot write a.npy"});
  CHECK(shell.read("a.npy") == "old");
  CHECK(shell.files().size() == 1);
}

TEST_CASE("what a kernel prints stays out of the JSON") {
  const Shell shell;
  shell.write_stencil("talks.cl", "/* last */", R"(if (x + y + z == 0) printf("hello\n");)");
  const Ran ran =
      shell.run("run iso3dfd 4 4 4 1 --device cpu --kernel talks.cl --samples 1 --json -");
  CHECK(Json::parse(ran.out)["results"][0]["status"] == "ok");
  check_has(ran.err, {"hello"});
}

TEST_CASE("OpenMP's binding does not confine an OpenCL worker to one core") {
  const Ran ran = Shell().script(R"(
    OMP_PROC_BIND=true cldyno run iso3dfd 8 8 8 1e12 --device cpu --kernel 3_linear &
    parent=$!
    until worker=$(pgrep -P $parent cldyno-worker); do sleep 0.05; done
    # A driver that is starting may visit each core in turn.
    for _ in $(seq 100); do
      cmp <(grep Cpus_allowed: /proc/$worker/status) <(grep Cpus_allowed: /proc/$$/status)
      same=$?
      ((same)) || break
      sleep 0.05
    done
    kill $parent
    wait
    exit $same)");
  CHECK(ran.code == 0);
}

}  // namespace
}  // namespace cldyno
