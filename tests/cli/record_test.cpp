// `record` as a profiler: what it reports, and that the application behaves as it does without it.
#include "helpers/capture_shell.hpp"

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
  // The two programs each have a kernel of this name.
  const Json& kernels = application["kernels"];
  REQUIRE(kernels.size() == 2);
  CHECK(kernels[0]["program"] != kernels[1]["program"]);
  CHECK((kernels[0]["display_name"] == "scale" && kernels[1]["display_name"] == "scale (2)"));
  std::map<int, int> launches;
  for (const Json& scale : kernels) {
    CHECK(
        (scale["name"] == "scale" && scale["timed"] == scale["launches"] && scale["seconds"] > 0));
    for (const Json& use : scale["geometries"]) {
      launches[use["global"][0]] += use["launches"].get<int>();
      CHECK(use["local"] == Json{16});
    }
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
        "ls /proc/self/fd", "printf '%s ' --json -h -- --help", "scenarios task",
        "scenarios extension-queue", "scenarios unreadable-upload"}) {
    CAPTURE(command);
    const Ran alone = shell.script(command);
    if (!unless_skipped(alone.code != 77, command + ", which the driver cannot run")) continue;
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
  CaptureShell shell;
  const Json all = shell.record("--every-launch", "repeat 30000 0 1000")["kernels"][0];
  CHECK((all["launches"] == 30001 && all["timed"] == 30001 && all["estimated"] == 0));
  const Json application = shell.record("", "repeat 30000 0 1000");
  const Json sampled = application["kernels"][0];
  CHECK(sampled["launches"] == 30001);
  CHECK(sampled["timed"].get<int>() + sampled["estimated"].get<int>() == 30001);
  CHECK(item_with(application["calls"], "name", "clSetKernelArg")["calls"] == 60002);
  CHECK(application["steady_state"]["launches"] > 20000);
}

TEST_CASE("failed calls come first, and objects that pile up get a finding") {
  CaptureShell shell;
  const Json application = shell.record("--csv r.csv", "careless");
  const Json& failed = application["failed_calls"];
  REQUIRE(failed.size() == 2);
  CHECK((failed[0]["kernel"] == "count" && failed[0]["count"] == 200));
  check_has(failed[0]["error"], {"CL_INVALID_WORK_"});
  CHECK((failed[1]["error"] == "CL_INVALID_KERNEL_NAME" && failed[1]["kernel"] == "<b>missing"));
  CHECK(application["kernels"][0]["launches"] == 200);
  CHECK(shell.ran.err.find("CL_INVALID_KERNEL_NAME") < shell.ran.err.find("Hotspots"));
  check_has(shell.read("r.csv"), {"\nfailed,"});
  CHECK(application["findings"][0]["rule"] == "failed-calls");
  // The buffers are never released either, but they do not pile up.
  CHECK(item_with(application["findings"], "rule", "unreleased-objects")["seconds"] == 0);
  CHECK(shell.ran.err.find("MemObject on") == std::string::npos);
  check_has(shell.ran.err, {"clReleaseEvent on"});
}

TEST_CASE("a loader that is loaded again and again is recorded each time") {
  const Shell shell;
  if (!shell.has_program("python3")) return;
  shell.write("app.py", R"(
import ctypes, _ctypes
for _ in range(12):
    loader, platform = ctypes.CDLL("libOpenCL.so.1"), ctypes.c_void_p()
    loader.clGetPlatformIDs(1, ctypes.byref(platform), None)
    for _ in range(100):
        loader.clCreateContextFromType((ctypes.c_int64 * 3)(0x1084, platform.value, 0), 0, None, None, None)
    _ctypes.dlclose(loader._handle)
)");
  const Json calls = recording_of(shell, "python3 app.py")["application"]["calls"];
  CHECK(item_with(calls, "name", "clCreateContextFromType")["calls"] == 1200);
}

TEST_CASE("threads, queues and child processes each get a track, in every format") {
  const Shell shell;
  const Ran ran = shell.run(
      "record --every-launch --json r.json --csv r.csv --html r.html --markdown r.md "
      "--trace t.json -- sh -c 'scenarios threads & scenarios plain; wait'");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const Json report = Json::parse(shell.read("r.json"));
  CHECK((launches_of(report, "count") == 2000 && launches_of(report, "scale") == 3));
  CHECK(report["application"]["processes"] == 2);
  std::map<std::string, int> tracks;
  std::map<std::string, std::set<std::string>> link_ends;
  int launches = 0;
  const Json trace = Json::parse(shell.read("t.json"));
  for (const Json& event : trace["traceEvents"]) {
    launches += event["name"] == "count" && event["args"]["geometry"] == "1 / auto" ? 1 : 0;
    if (event.contains("id")) link_ends[event["ph"]].insert(event["id"].dump());
    const std::string name =
        event["name"] == "thread_name" ? event["args"]["name"].get<std::string>() : "(";
    if (!contains(name, '(')) ++tracks[words_of(name).front()];
  }
  CHECK(launches == 2000);
  CHECK((link_ends["s"].size() == 2003 && link_ends["s"] == link_ends["f"]));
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

TEST_CASE("the page opens with the hot kernels, and its timeline follows the pointer") {
  CaptureShell shell;
  if (!shell.has_program("chromium")) return;
  shell.record("", "uneven 50 2 2 1000 1000");
  Json report = Json::parse(shell.read("r.json"));
  const std::string hostile = "</script><marquee>\"'&amp;";
  Json& kernels = report["application"]["kernels"];
  kernels[0].update({{"name", hostile}, {"display_name", hostile}});
  report["application"]["findings"].push_back(
      {{"rule", "start-up"}, {"seconds", 1}, {"text", hostile}, {"next_step", hostile}});
  report["wall_seconds"] = 3;
  report["timeline"] = Json::array();
  for (std::size_t i = 0; i < 3; ++i) {
    report["timeline"].push_back({{"track", "queue <b>"},
                                  {"name", kernels[i]["display_name"]},
                                  {"start", i},
                                  {"end", i + 1},
                                  {"geometry", "64 / 16"}});
  }
  shell.write("r.json", report.dump());
  const Ran ran = shell.run("report r.json --html page.html");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  for (const Json& window : shell.browse("timeline_probe.html")) {
    CAPTURE(window.dump());
    CHECK(window["headings"].get<std::string>().starts_with("Hotspots|Findings|Timeline|"));
    CHECK((window["overflow"] == 0 && window["foreign"] == 0 && window["colours"] == 3));
    check_has(window["whole"], {hostile, "1 s, from 0", "64 / 16", "3 s shown"});
    check_has(window["zoomed"], {kernels[1]["display_name"], "750 ms shown"});
    check_has(window["panned"], {kernels[2]["display_name"], "750 ms shown"});
    CHECK(window["reset"] == window["whole"]);
  }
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
