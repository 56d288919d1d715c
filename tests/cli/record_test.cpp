// `record` as a profiler: what it reports, and that the application behaves as it does without it.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// Records a command, which must exit with `code`, and returns the report.
Json recording_of(const Shell& shell, const std::string& command, int code = 0) {
  const Ran ran = shell.run("record --json r.json -- " + command);
  REQUIRE_MESSAGE(ran.code == code, command, ran.err);
  return Json::parse(shell.read("r.json"));
}

Json item_with(const Json& list, const std::string& key, const std::string& value) {
  for (const Json& item : list) {
    if (item[key] == value) return item;
  }
  FAIL("no ", key, " is ", value, " in ", list.dump());
  return {};
}

std::int64_t launches_of(const Json& report, const std::string& kernel) {
  return item_with(report["application"]["kernels"], "name", kernel)["launches"];
}

TEST_CASE("a recording counts launches by kernel and geometry, and its account adds up") {
  const Shell shell;
  const Json report = recording_of(shell, "scenarios mixed");
  const Json& application = report["application"];
  CHECK(application["command"] == Json{"scenarios", "mixed"});
  CHECK(application["exit_status"] == 0);
  const Json scale = application["kernels"].at(0);
  CHECK((scale["name"] == "scale" && scale["launches"] == 4 && scale["timed"] == 4));
  CHECK(scale["seconds"] > 0);
  std::map<int, int> launches;
  for (const Json& use : scale["geometries"]) {
    launches[use["global"][0]] = use["launches"];
    CHECK(use["local"] == Json{16});
  }
  CHECK(launches == std::map<int, int>{{48, 1}, {256, 3}});
  int builds = 0;
  for (const Json& build : application["builds"])
    builds += build["kind"] == "source" ? build["count"].get<int>() : 0;
  CHECK(builds == 2);
  CHECK(item_with(application["waits"], "name", "clEnqueueReadBuffer")["calls"] == 4);
  CHECK(item_with(application["calls"], "name", "clSetKernelArg")["calls"] == 16);
  CHECK(application["devices"].at(0)["name"] == shell.device()["name"]);
  double total = 0;
  for (const Json& phase : report["phases"]) {
    CHECK(phase["seconds"] >= 0);
    total += phase["seconds"].get<double>();
  }
  CHECK(total == doctest::Approx(application["wall_seconds"].get<double>()));
}

TEST_CASE("transfers are summed by direction") {
  const Json transfers = recording_of(Shell(), "scenarios transfers")["application"]["transfers"];
  for (const auto& [direction, count, bytes] : {std::tuple("upload", 10, 40960),
                                                {"download", 1, 4096},
                                                {"on-device", 1, 512},
                                                {"fill", 1, 64},
                                                {"map", 1, 128}}) {
    const Json total = item_with(transfers, "direction", direction);
    CHECK_MESSAGE((total["count"] == count && total["bytes"] == bytes), total.dump());
  }
}

TEST_CASE("an application prints and returns the same when it is recorded") {
  const Shell shell;
  for (const std::string command :
       {"scenarios profiling", "scenarios transfers", "scenarios plain _exit",
        "sh -c 'cat; exit 3' <<<typed", "grep -E '^Sig(Blk|Ign)' /proc/self/status",
        "ls /proc/self/fd", "printf '%s ' --json -h -- --help"}) {
    CAPTURE(command);
    const Ran alone = shell.script(command);
    const Ran recorded = shell.run("record -- " + command);
    CHECK_FALSE(alone.out.empty());
    CHECK(recorded.out == alone.out);
    CHECK(recorded.code == alone.code);
  }
}

TEST_CASE("what was recorded is reported however the application ends") {
  const Shell shell;
  CHECK(launches_of(recording_of(shell, "scenarios plain _exit", 42), "scale") == 3);
  const Json aborted = recording_of(shell, "scenarios plain abort", 134);
  CHECK((aborted["application"]["signal"] == 6 &&
         aborted["application"]["kernels"][0]["timed"] == 3));
  CHECK(launches_of(recording_of(shell, "scenarios plain exec"), "scale") == 6);
  const Json forked = recording_of(shell, "scenarios plain fork");
  CHECK((launches_of(forked, "scale") == 3 && forked["application"]["processes"] == 1));
  for (const auto& [signal, code] :
       {std::pair("-INT -- -$!", 130), {"-TERM $!", 143}, {"-KILL $(cat paused)", 137}}) {
    const Ran ran = shell.script(fmt::format(
        "rm -f paused r.json; set -m; cldyno record --json r.json -- scenarios plain pause &\n"
        "until [ -s paused ]; do sleep 0.05; done; sleep 0.3; kill {}; wait $!",
        signal));
    const std::string sent = signal;
    CHECK_MESSAGE(ran.code == code, sent, ran.err);
    const Json report = Json::parse(shell.read("r.json"));
    CHECK(launches_of(report, "scale") == 3);
    CHECK(item_with(report["application"]["waits"], "name", "clWaitForEvents")["calls"] == 1);
  }
}

TEST_CASE("a signal reaches the application once, whether it was sent to cldyno or to the group") {
  const Shell shell;
  shell.write("app.sh",
              "trap 'echo got' TERM; touch ready; until [ -e stop ]; do sleep 0.02 & wait; done");
  for (const char* target : {"$!", "-- -$!"}) {
    const Ran ran = shell.script(
        fmt::format("rm -f ready stop; set -m; cldyno record -- bash app.sh >said &\n"
                    "until [ -e ready ]; do sleep 0.02; done; kill -TERM {}\n"
                    "until [ -s said ]; do sleep 0.02; done; sleep 0.3; touch stop; wait $!",
                    target));
    CHECK_MESSAGE((ran.code == 0 && shell.read("said") == "got\n"), target, ran.err);
  }
}

TEST_CASE("a child is recorded although the loader has cut the lists in the environment") {
  const Shell shell;
  // Under a loader without layers, the only driver here is the second of a list.
  const Ran ran = shell.script(
      "drivers=$(awk 1 ${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}/*.icd | paste -sd:)\n"
      "export OPENCL_LAYERS=missing.so OCL_ICD_FILENAMES=missing.so:$drivers:$OCL_ICD_FILENAMES\n"
      "mkdir none; OCL_ICD_VENDORS=none scenarios plain && OCL_ICD_VENDORS=none cldyno record "
      "--json listed.json -- scenarios plain\n"
      "[ -e listed.json ] || cldyno record --json listed.json -- scenarios plain\n"
      "CLDYNO_TEST_DEVICE=cpu OCL_ICD_FILENAMES=missing.so cldyno record --json r.json -- "
      "scenarios plain child");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  CHECK(launches_of(Json::parse(shell.read("listed.json")), "scale") == 3);
  CHECK(launches_of(Json::parse(shell.read("r.json")), "scale") == 6);
}

TEST_CASE("a log that finds no room ends, and the application goes on") {
  const Shell shell;
  const Ran ran = shell.run("record --json r.json -- scenarios cramped");
  CHECK(lines_of(ran.out).size() == 501);
  CHECK_MESSAGE(ran.code == 0, ran.err);
  check_has(ran.err, {"stops early", "TMPDIR"});
  const Json report = Json::parse(shell.read("r.json"));
  CHECK(report["complete"] == false);
  CHECK((launches_of(report, "scale") > 1 && launches_of(report, "scale") < 500));
}

TEST_CASE("a log of many chunks loses no launch") {
  const Json spin =
      recording_of(Shell(), "scenarios repeat 30000 0 1000")["application"]["kernels"][0];
  CHECK((spin["launches"] == 30001 && spin["timed"] == 30001));
}

TEST_CASE("threads, queues and child processes each get a track, in every format") {
  const Shell shell;
  const Ran ran = shell.run(
      "record --json r.json --csv r.csv --html r.html --markdown r.md --trace t.json -- sh -c "
      "'scenarios threads & scenarios plain; wait'");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const Json report = Json::parse(shell.read("r.json"));
  CHECK((launches_of(report, "count") == 2000 && launches_of(report, "scale") == 3));
  CHECK(report["application"]["processes"] == 2);
  std::map<std::string, int> tracks;
  int launches = 0;
  const Json trace = Json::parse(shell.read("t.json"));
  for (const Json& event : trace["traceEvents"]) {
    launches += event["name"] == "count" ? 1 : 0;
    const std::string name =
        event["name"] == "thread_name" ? event["args"]["name"].get<std::string>() : "(";
    if (!contains(name, '(')) ++tracks[words_of(name).front()];
  }
  CHECK(launches == 2000);
  CHECK(tracks == std::map<std::string, int>{{"host", 6}, {"queue", 5}});
  check_has(shell.read("r.csv"),
            {"kind,name,launches,seconds,", "\nkernel,count,2000,", "\ntransfer,download,3,"});
  check_has(shell.read("r.html"), {"Hotspots", "Timeline", "queue 2 of scenarios"});
  check_has(shell.read("r.md"), {"| count | 2000 |"});
  CHECK(ran.err.ends_with(shell.run("report r.json").out));
  // One delayed launch can make either kernel the hottest.
  const Json& kernels = report["application"]["kernels"];
  const std::size_t hottest = kernels[0]["seconds"] >= kernels[1]["seconds"] ? 0 : 1;
  check_has(ran.err, {fmt::format("record again with `--capture {}`",
                                  kernels[hottest]["name"].get<std::string>())});
}

TEST_CASE("report compares recordings kernel by kernel") {
  const Shell shell;
  Json report = recording_of(shell, "scenarios plain");
  const auto save = [&](const std::string& name, double seconds, double spread) {
    report["application"]["kernels"][0].update(
        {{"seconds", 3 * seconds}, {"median_seconds", seconds}, {"spread", spread}});
    shell.write(name, report.dump());
  };
  save("old.json", 1, 0.01);
  save("slow.json", 1.5, 0.01);
  save("same.json", 1.02, 0.01);
  save("noisy.json", 1.2, 0.3);
  for (const auto& [files, verdict, code] : {std::tuple("old.json slow.json", "slower", 7),
                                             {"slow.json old.json", "faster", 0},
                                             {"old.json same.json", "tie", 0},
                                             {"old.json noisy.json", "inconclusive", 8}}) {
    const Ran ran = shell.run(fmt::format("report {} --fail-on-slowdown --strict --json -", files));
    CHECK_MESSAGE(ran.code == code, ran.out);
    CHECK(Json::parse(ran.out)["application"]["changes"][0]["verdict"] == verdict);
  }
  check_has(shell.run("report slow.json old.json").out, {"Changes", "1.50", "faster"});
  shell.refuses("report old.json " SOURCE_FOLDER "/tests/fixtures/format_1/result.json", 2,
                {"is no recording"});
}

TEST_CASE("a recording with no OpenCL in it says why that may be, and mistakes name their remedy") {
  const Shell shell;
  shell.refuses("record -- true", 0, {"no OpenCL call was seen", "clears its environment"});
  shell.refuses("record -- ./missing", 2, {"cannot run ./missing", "path"});
  shell.refuses("record --json - -- true", 2, {"standard output"});
  shell.refuses("record --capture k:0 -- true", 2, {"counted from 1"});
  shell.refuses("record --capture k --capture-limit lots -- true", 2, {"500M"});
  shell.refuses("record --capture k -o /proc/none -- true", 2, {"/proc/none", "-o"});
  shell.refuses("record --replace . -- true", 2, {"is no capture"});
  shell.refuses("record --captrue k -- true", 2, {"--capture"});
  shell.write("input.json", "{}");
  shell.refuses("record --json input.json -- cat input.json", 2, {"input.json"});
  CHECK(shell.read("input.json") == "{}");
}

}  // namespace
}  // namespace cldyno
