// What the commands print, and what their JSON promises.
#include <set>

#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("help, version, devices and list") {
  const Shell shell;
  check_has(shell.run("--help").out, {"Examples:", "compare", "Exit status"});
  check_has(shell.run("run --help").out, {"Examples:", "--kernel", "--save"});
  CHECK(shell.run("--version").out == "cldyno " CLDYNO_VERSION "\n");
  check_has(shell.run("devices").out, {"cpu: ", "openmp: ", "(default)", "work-groups of up to"});
  CHECK(Json::parse(shell.run("devices --json -").out)["devices"].back()["type"] == "openmp");
  check_has(shell.run("list").out, {"iso3dfd", "triad"});
  check_has(shell.run("list iso3dfd").out, {"6_gpu", "5_blocked", "velocity", "sample"});
}

TEST_CASE("a limit is labelled by its problem, and not by the macros of a kernel") {
  const Json limits = Shell().report(
      "compare iso3dfd nx=16,32 ny=8 nz=8 steps=1 --device openmp --kernel 6_tuned -D BY=4,8 "
      "--limit --samples 1")["limits"];
  CHECK(limits.front()["label"] == "nx=16");
  CHECK(limits.back()["label"] == "nx=32");
}

TEST_CASE("a run's figures agree with each other") {
  const Json report = Shell().report(
      "run iso3dfd 20 10 5 7 32 2 --kernel 3_linear --device cpu --samples 3 --limit");
  const Json& result = report["results"][0];
  const Json& seconds = result["seconds"];
  CHECK(report["schema"] == 1);
  CHECK(result["device"]["type"] == "cpu");
  CHECK(result["entries"] == Json{"iso3dfd"});
  CHECK(result["route"] == "source");
  CHECK(result["params"] == Json{{"WX", 32}, {"WY", 2}, {"WZ", 2}});
  CHECK(result["steps_timed"] == 7);
  auto samples = result["samples"].get<std::vector<double>>();
  std::ranges::sort(samples);
  REQUIRE(samples.size() == 3);
  CHECK(seconds["kernel"] == samples[1]);
  CHECK(seconds["busy"] > 0);
  CHECK(seconds["busy"] <= seconds["kernel"].get<double>() * (1 + 1e-9));
  CHECK(seconds["first_result"] > 0);
  const double items = 7000 / samples[1];
  CHECK(result["rates"]["items_per_second"].get<double>() == doctest::Approx(items));
  CHECK(result["rates"]["flops_per_second"].get<double>() == doctest::Approx(61 * items));
  CHECK(result["rates"]["bytes_per_second"].get<double>() == doctest::Approx(16 * items));
  double limit = 0;
  for (const Json& bound : report["limits"])
    limit = std::max<double>(limit, bound["rates"]["items_per_second"]);
  CHECK(result["share_of_limit"].get<double>() == doctest::Approx(items / limit));

  double total = 0;
  for (const Json& phase : report["phases"]) {
    CHECK_MESSAGE(phase["seconds"] >= 0, phase.dump());
    total += phase["seconds"].get<double>();
  }
  CHECK(total == doctest::Approx(report["wall_seconds"].get<double>()));
}

TEST_CASE("a run's text has the rates, the phases on request, and only a terminal gets progress") {
  const Shell shell;
  const std::string run =
      "cldyno run iso3dfd 64 64 64 2000 --device openmp --threads 1 --samples 1";
  const Ran piped = shell.script(run);
  check_has(piped.out, {"points/s", "FLOP/s", "B/s", "1 thread", "`cldyno tune` searches"});
  CHECK(piped.out.find("Where ") == std::string::npos);
  check_has(shell.script(run + " --phases").out, {"Where ", "  kernel ", "unexplained"});
  CHECK(piped.err.empty());
  check_has(shell.script("TERM=xterm script -qec '" + run + "' /dev/null").out, {"/2000"});
}

TEST_CASE("ids are equal exactly for the same experiment") {
  const Shell shell;
  const std::string compare =
      "compare iso3dfd nx=4,8,4.0 ny=nx nz=4 velocity=1500,2000 --kernel 6_tuned --kernel 6_tuned "
      "--threads 1,2 -D BY=4,8";
  std::set<std::string> ids;
  const Json report = shell.report(compare + " --budget 0.001 --samples 1");
  for (const Json& result : report["results"]) {
    CHECK(ids.insert(result["id"]).second);
    CHECK(result["variables"]["ny"] == result["variables"]["nx"]);
  }
  CHECK(ids.size() == 32);
  CHECK(ids.contains(
      shell.result("run iso3dfd 8 8 4 velocity=2e3 --kernel 6_tuned --threads 2 -D BY=8")["id"]));
}

TEST_CASE("numbers mean what they say") {
  const Json report =
      Shell().report("compare iso3dfd 4 4 9/2 h=51/2 --kernel 6_tuned --steps 1,2 --samples 010");
  const Json& result = report["results"][1];
  CHECK(result["variables"]["nz"] == 4);
  CHECK(result["variables"]["h"] == 25.5);
  CHECK(result["steps"] == 2);
  CHECK(result["samples"].size() == 10);
}

TEST_CASE("a sub-device and a run without a worker are verified too") {
  const Shell shell;
  const std::string run = "run iso3dfd 8 8 8 2 --device cpu --kernel 3_linear ";
  const Json part = shell.result(run + "--threads 1");
  CHECK(part["status"] == "ok");
  CHECK(part["threads"] == 1);
  shell.refuses(run + "--threads 4096", 5, {"compute units"});
  CHECK(shell.result(run + "--in-process")["status"] == "ok");
}

TEST_CASE("denormals are flushed or kept alike on OpenCL and OpenMP") {
  for (const char* device : {"cpu", "openmp"}) {
    const Shell shell;
    const std::string run =
        fmt::format("run triad 1 1 a=0 b=1e-20 c=1e-20 --verify off --device {} ", device);
    CHECK(shell.result(run)["outputs"]["a"]["max"] == 0);
    CHECK(shell.result(run + "--denormals keep")["outputs"]["a"]["max"] > 0);
  }
}

}  // namespace
}  // namespace cldyno
