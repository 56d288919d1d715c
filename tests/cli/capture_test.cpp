// `record --capture`.
#include "helpers/capture_shell.hpp"

namespace cldyno {
namespace {

TEST_CASE("a capture is a workload that holds the chosen launch, and can be moved") {
  CaptureShell shell;
  const Json captures =
      shell.record("--capture 'sc*:3' --capture scale:2 --capture scale:4 --capture scael -o caps",
                   "plain")["captures"];
  REQUIRE(captures.size() == 4);
  CHECK((captures[0]["folder"] == "caps/scale" && captures[1]["folder"] == "caps/scale-3"));
  check_has(shell.ran.err, {"no process launched it 4 times", "did you mean 'scale'"});
  check_has(shell.read("caps/scale/workload.toml"), {"gain = 3.0\n", "n = 256\n", "local = [16]"});
  check_has(shell.read("caps/scale-3/workload.toml"), {"gain = 0.1\n"});
  CHECK(shell.read_array("caps/scale/data/out.npy").at(9) == 10);
  CHECK(shell.read_array("caps/scale/data/out.expected.npy").at(9) == 30);

  REQUIRE(shell.script("mv caps/scale 'far away'; rm -r caps").code == 0);
  CHECK(shell.result("run 'far away' --device cpu")["status"] == "ok");
  // Both the application's -D and the source's own #define can be changed.
  CHECK(shell.result("run 'far away' --device cpu -D BIAS=1", 1)["status"] == "wrong");
  const Json swept = shell.report("compare 'far away' --device cpu -D UNROLL=2,3", 1)["results"];
  CHECK((swept[0]["status"] == "ok" && swept[1]["status"] == "wrong"));
  if (shell.has_program("clang"))
    CHECK(shell.run("check 'far away' --device cpu --strict").code == 0);
}

TEST_CASE("with no number, a launch that is worth studying is captured") {
  CaptureShell shell;
  for (const std::string pace : {"waiting", "hasty"}) {
    for (const auto& [launches, chosen] : {std::pair("64:1 64:2 64:3", 1),
                                           {"64:0 64:0 64:2", 3},
                                           {"4:1 4:1 4096:1 4:1", 3},
                                           {"0:1 64:1", 2}}) {
      const Json captures =
          shell.record("--capture drift", "drifting " + pace + " " + launches)["captures"];
      CHECK_MESSAGE((captures.size() == 1 && captures[0]["launch"] == chosen &&
                     captures[0]["status"] == "ok"),
                    pace, captures.dump());
    }
  }
  CHECK(shell.record("--capture drift:1", "drifting waiting 64:0 64:1")["captures"][0]["status"] ==
        "unverified");
}

TEST_CASE("kernels of one name in two programs each get a capture, after the report") {
  CaptureShell shell;
  const Json application = shell.record("--capture 'scale (2)'", "mixed");
  const Json& captures = application["captures"];
  REQUIRE(captures.size() == 2);
  CHECK((captures[0]["folder"] == "captures/scale" && captures[1]["folder"] == "captures/scale.2"));
  for (const std::size_t i : {0U, 1U})
    CHECK(captures[i]["program"] == application["kernels"][i]["program"]);
  CHECK(shell.ran.err.find("Hotspots") < shell.ran.err.find("captures/scale"));
  check_has(shell.ran.err, {"of scale (2) in captures/scale.2", "Captures: 2 ok"});
}

TEST_CASE("unusual ways to make, name and order a kernel do not spoil its capture") {
  CaptureShell shell;
  for (const std::string scenario :
       {"made-in-callback", "made-through-kernel", "pointer-setter", "old-wait", "long-name"}) {
    if (unless_skipped(shell.script("scenarios " + scenario).code == 0,
                       scenario + ", which the driver cannot run"))
      shell.capture_all(scenario);
  }
  for (const char* number : {"100", "5000"}) {
    const Json capture = shell.record(fmt::format("--capture count:{}", number), "crowded");
    CHECK(capture["captures"][0]["status"] == "ok");
  }
}

TEST_CASE("every kind of argument replays") {
  CaptureShell shell;
  shell.capture_all("arguments", 3);
  check_has(shell.read("captures/kinds/workload.toml"),
            {"same = \"alias:a\"", "none = \"null\"", "tile = \"local:8\"", "offset = [16]",
             "struct = \"Item\""});
  check_has(shell.read("captures/views/workload.toml"),
            {"high = \"alias:low+1024\"", "[buffers.apart]"});
  check_has(shell.read("captures/bytes/workload.toml"), {"type = \"float\""});
  shell.capture_all("images");
  check_has(shell.read("captures/zoom/workload.toml"),
            {"bgra,unorm_int8", "sampler:linear+repeat+normalized"});
}

TEST_CASE("a launch that waits for a user event is captured before another queue overwrites it") {
  CaptureShell shell;
  shell.capture_all("held");
  if (shell.device_has("out-of-order")) shell.capture_all("held out-of-order");
}

TEST_CASE("a launch is captured before its callback overwrites it") {
  CaptureShell shell;
  CHECK(shell.record("--capture scale", "callback")["captures"][0]["status"] == "ok");
  CHECK(shell.ran.out == shell.script("scenarios callback").out);
}

TEST_CASE("linked programs replay, and so do cached binaries whose build was seen") {
  CaptureShell shell;
  shell.capture_all("linked");
  REQUIRE(shell.script("scenarios cached").code == 0);
  CHECK(shell.record("--capture scale", "cached")["captures"][0]["status"] == "not-captured");
  check_has(shell.ran.err, {"binary whose source is not known", "empty the application's cache"});
  REQUIRE(shell.script("rm cache.bin; cldyno record -- scenarios cached").code == 0);
  shell.capture_all("cached");
  check_has(shell.read("captures/scale/workload.toml"), {"-D BIAS=5"});
  CHECK(shell.record("--replace captures/scale", "cached")["replacements"][0]["replaced"] == 1);
}

TEST_CASE("a capture has its includes, however they are named") {
  CaptureShell shell;
  shell.write("lib/deep/one.h", "#include \"../two.h\"\n#define ONE (TWO - 1)\n");
  shell.write("lib/two.h", "#define TWO 2\n");
  shell.write("other/two.h", "#define THREE 3\n");
  shell.write("k.cl", R"(#include <deep/one.h>
      #define TEXT(x) #x
      #define QUOTED(x) TEXT(x)
      #include QUOTED(FOLDER/two.h)
      __kernel void scale(__global const float* in, __global float* out, float gain, int n) {
        out[get_global_id(0)] = ONE + THREE * in[get_global_id(0)]; })");
  const std::string scenario = "given \"$(cat k.cl)\" \"-I lib -DFOLDER=$PWD/other\"";
  shell.capture_all(scenario);
  CHECK(shell.record("--replace captures/scale", scenario)["replacements"][0]["replaced"] == 1);
  // The replacement gets the capture's own includes, and not those in the application's folder.
  shell.write("one.h", "#error not this one\n");
  shell.edit("captures/scale/include/two.h", "#define TWO 2", "#define TWO 2\n#define ZERO 0");
  shell.edit("captures/scale/kernel.cl", "= ONE", "= ZERO + ONE");
  CHECK(shell.record("--replace captures/scale", scenario)["replacements"][0]["replaced"] == 1);
  shell.write("lib/two.h", "#define TWO 4\n");
  CHECK(shell.record("--replace captures/scale", scenario)["replacements"][0]["replaced"] == 0);
  REQUIRE(shell.script("rm -r lib other").code == 0);
  CHECK(shell.result("run captures/scale --device cpu")["status"] == "ok");
}

TEST_CASE("what cannot be captured is named with the reason, and edits are never overwritten") {
  CaptureShell shell;
  shell.record("--capture scale --capture-limit 1K", "plain");
  check_has(shell.ran.err, {"Not captured, launch 1 of scale", "--capture-limit 1M"});
  CHECK(shell.script("test -e captures").code != 0);
  if (unless_skipped(shell.script("scenarios shared-memory").code == 0, "shared virtual memory")) {
    shell.record("--capture count", "shared-memory");
    check_has(shell.ran.err, {"shared virtual memory"});
  }
  shell.record("--capture scale", "plain");
  shell.record("--capture scale", "plain");
  CHECK(shell.script("ls -A captures").out == "scale\n");
  shell.edit("captures/scale/kernel.cl", "UNROLL 1", "UNROLL 2");
  shell.record("--capture scale", "plain");
  check_has(shell.read("captures/scale.old1/kernel.cl"), {"UNROLL 2"});
  shell.write("scale", "mine");
  CHECK(shell.record("--capture scale -o .", "plain")["captures"][0]["folder"] ==
        "./scale.capture");
  CHECK(shell.read("scale") == "mine");
}

TEST_CASE("junk that a kernel leaves alone does not widen the tolerance") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global float* out) { out[get_global_id(0)] = VALUE; }");
  std::vector<float> values(20000, 1e20F);
  shell.write_npy("before.npy", {20000}, values);
  std::fill_n(values.begin(), 4, 5);
  shell.write_npy("after.npy", {20000}, values);
  const std::string run =
      "run k.cl out=@before.npy --expect out=after.npy --global 4 --device cpu -D VALUE=";
  CHECK(shell.result(run + "5")["status"] == "ok");
  CHECK(shell.result(run + "5.1f", 1)["status"] == "wrong");
  // Sentinels are no reason to suggest comparing the sum, even where it overflows.
  for (const float sentinel : {1e30F, 3e38F}) {
    std::fill(values.begin() + 4, values.end(), sentinel);
    shell.write_npy("before.npy", {20000}, std::vector(20000, sentinel));
    shell.write_npy("after.npy", {20000}, values);
    CHECK_FALSE(mentions(shell.result(run + "7", 1)["message"].get<std::string>(), "match"));
  }
}

}  // namespace
}  // namespace cldyno
