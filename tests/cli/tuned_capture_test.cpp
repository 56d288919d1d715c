// `tune` on a capture: the application as the baseline, and what tuned.toml keeps of a winner.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// Its time is proportional to TURNS, which changes nothing else.
constexpr const char* idling_source = R"(#define TURNS 3000
__kernel void scale(__global const float* in, __global float* out, float gain, int n) {
  const int i = get_global_id(0);
  float idle = in[i];
  for (int k = 0; k < TURNS; ++k) idle = idle * 0.5f + in[i];
  out[i] = gain * in[i] + (idle < -1 ? 1 : 0);
})";

struct IdlingCapture : Shell {
  IdlingCapture() {
    write("app.cl", idling_source);
    REQUIRE(record("--capture scale -o .").code == 0);
  }
  [[nodiscard]] Ran record(const std::string& options) const {
    return run("record " + options + " -- scenarios given \"$(cat app.cl)\" ''");
  }
  [[nodiscard]] Json tune(const std::string& options) const {
    return report("tune scale --device cpu --samples 10 " + options);
  }
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    write("scale/" + file, replaced(read("scale/" + file), from, to));
  }
  [[nodiscard]] bool has(const std::string& file) const {
    return std::filesystem::exists(path(file));
  }
};

// Returns the result that a member of the first search names, such as "winner".
const Json& named_by(const Json& report, const std::string& pointer) {
  return report["results"]
               [report["searches"][0].at(Json::json_pointer("/" + pointer)).get<std::size_t>()];
}

TEST_CASE("the application is the baseline of a search on its capture") {
  const IdlingCapture shell;
  const Json report = shell.tune("-D TURNS=300000,1 --cold-caches --html page.html --t4 t4.json");
  REQUIRE(report["searches"][0]["rivals"].size() == 1);
  const Json& application = named_by(report, "rivals/0");
  CHECK(application["label"] == "application");
  CHECK(application["speedup"] == 1);
  CHECK(application["caches"] == "cold");
  CHECK(report["results"][0]["speedup"] < 1);
  CHECK(report["best"] == Json{{"TURNS", 1}});
  check_has(shell.read("page.html"), {"times as fast as", "application"});
  CHECK(Json::parse(shell.read("t4.json"))["results"].size() == 2);
  CHECK(shell.result("run scale --device cpu")["params"] == Json{{"TURNS", 1}});

  const std::string kept = shell.read("scale/tuned.toml");
  check_has(shell.tune("-D TURNS=200000,300000")["notices"].dump(), {"earlier winner"});
  CHECK(shell.read("scale/tuned.toml") == kept);
}

TEST_CASE("a search that is slower than the application succeeds, and stores nothing") {
  const IdlingCapture shell;
  const std::string space = "-D TURNS=200000,300000 ";
  const Json report = shell.tune(space + "--strict --export best.h");
  CHECK(report["best"].is_null());
  CHECK(named_by(report, "unbeaten")["label"] == "application");
  CHECK_FALSE((shell.has("scale/tuned.toml") || shell.has("best.h")));
  CHECK(shell.result("run scale --device cpu")["params"].empty());

  shell.write("r.json", report.dump());
  const Ran shown = shell.run("report r.json");
  check_has(shown.out, {"no configuration is faster than 'application'"});
  CHECK((shown.code == 0 && !mentions(shown.err, "failed")));
  CHECK(named_by(shell.tune(space + "--replay r.json"), "unbeaten")["label"] == "application");

  const Json sizes = shell.tune(space + "n=32,64");
  for (const Json& search : sizes["searches"])
    CHECK(sizes["results"][search["unbeaten"].get<std::size_t>()]["variables"]["n"] ==
          search["size"]["n"]);
}

TEST_CASE("a winner must also beat the edited kernel as it runs untuned") {
  const IdlingCapture shell;
  shell.edit("kernel.cl", "TURNS 3000", "TURNS 1");
  const Json report = shell.tune("-D TURNS=1000,1500");
  CHECK(named_by(report, "rivals/0")["label"] == "application");
  CHECK(named_by(report, "unbeaten")["label"] == "untuned");
  CHECK(named_by(report, "rivals/0")["id"] != named_by(report, "rivals/1")["id"]);
  CHECK_FALSE(shell.has("scale/tuned.toml"));

  // A capture from version 0.2 has no copy of the original.
  std::filesystem::remove_all(shell.path("scale/original"));
  const Json old = shell.tune("-D TURNS=1000,1500");
  CHECK(old["searches"][0]["rivals"].size() == 1);
  CHECK(named_by(old, "unbeaten")["speedup"] == 1);
}

TEST_CASE("the application gets the search's tolerance, and is timed even if it is wrong") {
  const IdlingCapture shell;
  shell.edit("kernel.cl", "gain * in[i]", "gain * in[i] + 0.25f");
  const std::string search = "-D TURNS=1,2 --expect out=other.npy";
  REQUIRE(shell.run("run scale --device cpu --verify off --save out=other.npy --samples 1").code ==
          0);
  CHECK(named_by(shell.tune(search + " --atol 0.5"), "rivals/0")["status"] == "ok");
  const Json strict = shell.tune(search);
  CHECK(named_by(strict, "rivals/0")["label"] == "application");
  CHECK(named_by(strict, "rivals/0")["status"] == "unverified");
}

TEST_CASE("a replacement gets the entry, the variables and the tolerance of its winner") {
  const IdlingCapture shell;
  shell.write("scale/kernel.cl", shell.read("scale/kernel.cl") + R"(
__kernel void quick(__global const float* in, __global float* out, float gain) {
  out[get_global_id(0)] = gain * in[get_global_id(0)] + OFF;
})");
  shell.edit("workload.toml", "[variables]", "[variables]\nwidth = 7");
  const Json report = shell.tune(
      "--entry quick --local width width=32 -D OFF=0.125f,0.25f --atol out=0.5 --type in=float");
  CHECK(report["searches"][0]["rivals"].size() == 1);
  check_has(shell.read("scale/tuned.toml"), {"variables.width = 32", "atol.out = 0.5", "type.in"});
  const Ran ran = shell.record("--replace scale --device cpu");
  CHECK_MESSAGE(ran.code == 0, ran.err);
  check_has(ran.err, {"replaced 1 of 1"});
}

TEST_CASE("a winner keeps the size of its local memory, which the application does not get") {
  const Shell shell;
  REQUIRE(shell.run("record --capture kinds -o . -- scenarios arguments").code == 0);
  // This makes both rivals slow, so that the search has a winner.
  for (const char* file : {"kinds/kernel.cl", "kinds/original/kernel.cl"})
    shell.write(file, replaced(shell.read(file), "const int i = get_global_id(0);",
                               "const int i = get_global_id(0);\n#ifndef ROOM\n"
                               "for (volatile int k = 0; k < 100000; ++k) {}\n#endif\n"));
  const Json report =
      shell.report("tune kinds --device cpu --samples 10 tile=local:ROOM -D ROOM=256,512");
  CHECK(named_by(report, "rivals/0")["label"] == "application");
  check_has(shell.read("kinds/tuned.toml"), {R"(variables.tile = "local:ROOM")"});
}

TEST_CASE("a winner that a replacement could not run like is not kept, and a note says why") {
  const IdlingCapture shell;
  shell.write("other.cl", idling_source);
  for (const auto& [options, reason] :
       std::map<std::string, std::string>{{"n=32", "n=32"},
                                          {"out=zeros", "out=zeros"},
                                          {"--steps 2", "--steps"},
                                          {"--kernel other.cl", "own kernel"},
                                          {"--expect out=scale/data/out.expected.npy", "--expect"},
                                          {"--verify off", "unverified"}}) {
    const std::string& tried = options;
    CAPTURE(tried);
    check_has(shell.tune("-D TURNS=1,2 " + options)["notices"].dump(), {"is not kept", reason});
    CHECK_FALSE(shell.has("scale/tuned.toml"));
  }
}

}  // namespace
}  // namespace cldyno
