// `report`, `--html` and `--trace`.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// This writes the report with its first result's time per step set to `factor` seconds.
void write_slower(const Shell& shell, const std::string& name, Json report, double factor) {
  Json& result = report["results"][0];
  result["seconds"]["step"] = factor;
  result["steps_timed"] = 1;
  result["samples"] = {0.99 * factor, factor, factor, 1.01 * factor, factor};
  shell.write(name, report.dump());
}

TEST_CASE("report fails on a slowdown only if asked, and only if it is clear") {
  const Shell shell;
  Json report = shell.report("run triad 1000 --device openmp");
  write_slower(shell, "old.json", report, 1);
  write_slower(shell, "close.json", report, 1.03);
  write_slower(shell, "slow.json", report, 1.25);
  check_has(shell.run("report old.json slow.json").out, {"0.800", "slower"});
  CHECK(shell.run("report old.json slow.json").code == 0);
  CHECK(shell.run("report old.json slow.json --fail-on-slowdown").code == 7);
  CHECK(shell.run("report slow.json old.json --fail-on-slowdown").code == 0);
  CHECK(shell.run("report old.json close.json --fail-on-slowdown").code == 0);
  CHECK(shell.run("report old.json slow.json --fail-on-slowdown --threshold 30").code == 0);

  Json noisy = Json::parse(shell.read("slow.json"));
  noisy["results"][0]["samples"] = {0.5, 0.7, 1.25, 2, 3};
  shell.write("noisy.json", noisy.dump());
  CHECK(
      Json::parse(shell.run("report old.json noisy.json --json -").out)["changes"][0]["verdict"] ==
      "inconclusive");
  CHECK(shell.run("report old.json noisy.json --fail-on-slowdown").code == 0);
  shell.refuses("report old.json noisy.json --strict", 8, {"inconclusive"});
  noisy["results"][0]["steps_timed"] = nullptr;
  noisy["results"][0]["status"] = "crashed";
  shell.write("crashed.json", noisy.dump());
  CHECK(shell.run("report old.json crashed.json --fail-on-slowdown").code == 7);

  shell.write("other.json", shell.report("run triad 2000 --device openmp").dump());
  shell.refuses("report old.json other.json --fail-on-slowdown", 2, {"nothing was compared"});
  shell.refuses("report old.json --fail-on-slowdown", 2, {"the new one"});
  shell.refuses("report old.json --html old.json", 2, {"would replace"});
}

TEST_CASE("a damaged report is refused") {
  const Shell shell;
  const Json report = shell.report("run triad 1000 --device openmp");
  const std::map<std::string, Json> damage{{"/results", Json::array()},
                                           {"/results/0/ties", {5}},
                                           {"/results/0/verification", Json::array()},
                                           {"/results/0/device/features", Json::array()},
                                           {"/searches", {{{"tried", 9}}}},
                                           {"/changes", {{{"after", 1}}}},
                                           {"/results/0/samples", "many"},
                                           {"/schema", 2}};
  for (const auto& [place, value] : damage) {
    Json bad = report;
    bad[Json::json_pointer(place)] = value;
    shell.write("bad.json", bad.dump());
    shell.refuses("report bad.json --html page.html", 2, {"bad.json"});
  }
}

TEST_CASE("every command writes a page, and a saved report gives the same text and page") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global float* a) { a[get_global_id(0)] = 1; }");
  for (const std::string command : {"devices", "list", "list triad", "compile k.cl"}) {
    const Ran ran = shell.run(command + " --html -");
    CHECK_MESSAGE(ran.out.starts_with("<!DOCTYPE html>"), command);
  }
  shell.write("bad.cl", "__kernel void k(__global float* a) { a[0] = <b>; }");
  for (const std::string command :
       {"run bad.cl --global 8", "run iso3dfd 8 8 8 2 --limit --device openmp",
        "compare triad n=1000,9000 --device openmp",
        "tune iso3dfd 16 16 16 1 --device openmp --kernel 5_blocked --budget 4trials"}) {
    const Ran live = shell.run(command + " --samples 2 --json r.json --html live.html");
    CHECK(shell.run("report r.json --html saved.html").out == live.out);
    CHECK(shell.read("saved.html") == shell.read("live.html"));
    CHECK(shell.read("live.html").find("= <b>;") == std::string::npos);
  }
  check_has(shell.read("live.html"), {"<h2>Tuning</h2>", "4 of "});
}

TEST_CASE("a trace has each launch, within the host's phase that waited for it") {
  const Shell shell;
  for (const std::string device : {"cpu", "openmp"}) {
    const Json events = Json::parse(
        shell.run("run triad 100000 7 --samples 2 --verify off --trace - --device " + device)
            .out)["traceEvents"];
    int inside = 0;
    for (const Json& phase : events) {
      if (phase["name"] != "kernel") continue;
      for (const Json& launch : events) {
        // The offset between the clocks is a lower bound, so a launch's end is what is sure.
        const double end =
            launch.value("ts", 0.0) + launch.value("dur", 0.0) - phase["ts"].get<double>();
        inside += static_cast<int>(launch["name"] == "triad" && end > 0 &&
                                   end <= phase["dur"].get<double>());
      }
    }
    CHECK(inside == 2 * 7);
  }
  if (!shell.device_has("out-of-order")) return;
  check_has(
      shell.run("run vecadd 100000 --device cpu --queue out-of-order --samples 1 --trace -").out,
      {"upload queue", "download queue"});
}

TEST_CASE("many samples do not narrow the interval between two runs, and lost cores widen it") {
  const Shell shell;
  const Json report = shell.report("run triad 1000 --device openmp");
  const auto verdict = [&](const std::function<void(Json&)>& edit) {
    write_slower(shell, "old.json", report, 1);
    write_slower(shell, "new.json", report, 1.2);
    Json later = Json::parse(shell.read("new.json"));
    edit(later["results"][0]);
    shell.write("new.json", later.dump());
    return Json::parse(shell.run("report old.json new.json --json -").out)["changes"][0]["verdict"];
  };
  CHECK(verdict([](Json&) {}) == "slower");
  CHECK(verdict([](Json& result) {
          for (std::size_t i = 0; i < 250; ++i)
            result["samples"][i] = 1 + 0.0016 * static_cast<double>(i);
        }) == "inconclusive");
  CHECK(verdict([](Json& result) {
          result["contention"] = result["contention"].get<double>() + 0.3;
        }) == "inconclusive");
  CHECK(verdict([](Json& result) {
          result["cores_busy"] = result["cores_busy"].get<double>() / 2;
        }) == "inconclusive");
}

TEST_CASE("a missing baseline gets a note, and other devices match only on request") {
  const Shell shell;
  shell.write("old.json", shell.report("compare triad n=1000,2000 --device openmp").dump());
  Json later = shell.report("compare triad n=1000,3000 --device openmp");
  shell.write("new.json", later.dump());
  const std::string gate = "report old.json new.json --fail-on-slowdown --threshold 1000000";
  shell.refuses(gate, 0, {"lacks 1 configuration", "n=2000"});
  shell.refuses(gate + " --strict", 8, {"n=2000 is missing"});
  later["results"][0]["id"] = later["results"][0]["device"]["name"] = "another";
  shell.write("new.json", later.dump());
  shell.refuses(gate, 2, {"--across-devices"});
  CHECK(shell.run(gate + " --across-devices").code == 0);
}

TEST_CASE("a report of any size opens") {
  const Shell shell;
  shell.write("big.json",
              shell.report("run triad 8 --device openmp").dump() + std::string(65 << 20, ' '));
  CHECK(shell.run("report big.json").code == 0);
}

}  // namespace
}  // namespace cldyno
