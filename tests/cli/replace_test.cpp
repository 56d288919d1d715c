// `record --replace`: what is refused, which launches are replaced, and the checks of them.
#include <csignal>
#include "helpers/capture_shell.hpp"

namespace cldyno {
namespace {

constexpr const char* advance_source = R"(
__kernel void advance(__global const float* in, __global float* out, int n, int number) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const float value = fabs(in[i]);
  out[i] = value * (number % 2 == 0 ? 10 : 3) + 1;
})";

// This has captured the first launch of the scenario `series`.
struct Series : CaptureShell {
  explicit Series(const std::string& words, const std::string& source = advance_source)
      : scenario("series \"$(cat app.cl)\" " + words) {
    cache_kib = 100000;
    write("app.cl", source);
    record("--capture advance -o .", scenario);
    alone = ran.out;
  }

  void rewrite(const std::string& from, const std::string& to) const {
    edit("advance/kernel.cl", from, to);
  }
  void add_header(const std::string& toml) const {
    write("advance/kernel.cl", "/* cldyno\n" + toml + "\n*/" + read("advance/kernel.cl"));
  }
  Json replace(int code = 0, const std::string& options = "") {
    return record("--replace advance " + options, scenario, code)["replacements"][0];
  }
  void is_refused(int code, const std::string& reason) const {
    refuses("record --replace advance -- touch ran", code, {"is refused", reason});
    CHECK(script("test -e ran").code != 0);
  }

  std::string scenario, alone;
};

TEST_CASE("a new kind of launch gets the original's result, and a failed one becomes a capture") {
  struct Slip {
    std::string words, from, to;
    int launch;
  };
  for (const auto& [words, from, to, launch] : std::vector<Slip>{
           {"4", "number % 2 == 0 ? 10 : 3", "3", 2},
           {"4 3:n=48", "if (i >= n) return;", "", 3},
           {"4 3:alias=1", "out[i] = value", "out[i] = 0; out[i] = fabs(in[i])", 3}}) {
    const std::string& tried = words;
    CAPTURE(tried);
    Series shell(words);
    shell.rewrite(from, to);
    const Json use = shell.replace(1);
    CHECK(shell.ran.out == shell.alone);
    CHECK(use["replaced"] == 1);
    CHECK(use["failure"]["launch"] == launch);
    check_has(shell.ran.err, {"results may be wrong"});
    const std::string replay = "run --device cpu " + use["failure"]["capture"].get<std::string>();
    CHECK(shell.result(replay)["status"] == "ok");
    CHECK(shell.result(replay + " --kernel advance/kernel.cl", 1)["status"] == "wrong");

    // The next run knows of the failure, until the kernel is changed.
    CHECK(shell.replace()["replaced"] == 0);
    CHECK(shell.ran.out == shell.alone);
    shell.write("advance/kernel.cl", advance_source);
    CHECK(shell.replace()["failure"].is_null());
  }
}

TEST_CASE("a failure before any launch was replaced leaves the exit status alone") {
  Series shell("3");
  shell.rewrite("if (i >= n) return;", "");
  shell.scenario += " 1:n=48";
  const Json use = shell.replace();
  CHECK((use["replaced"] == 0 && use["failure"]["may_have_changed_results"] == false));
  CHECK(shell.ran.out == shell.script("scenarios " + shell.scenario).out);
}

TEST_CASE("checks go on, and find a fault that only later data shows") {
  Series shell("600 400:sign=-1");
  shell.rewrite("fabs(in[i])", "in[i]");
  const Json failure = shell.replace(1)["failure"];
  CHECK(failure["launch"] >= 400);
  CHECK(failure["may_have_changed_results"] == true);
}

TEST_CASE("checks that have passed are not trusted for other data") {
  Series shell("20");
  shell.rewrite("fabs(in[i])", "in[i]");
  CHECK(shell.replace()["failure"].is_null());
  // A later launch could be replaced before the verdict on the first arrives.
  shell.scenario = replaced(shell.scenario, " 20", " 1 1:sign=-1");
  CHECK(shell.replace()["failure"]["launch"] == 1);
}

TEST_CASE("launches that differ in a counter are replaced, and checks are not repeated") {
  Series shell("1000");
  shell.rewrite("value * (number % 2 == 0 ? 10 : 3) + 1", "fma(value, 10 - 7 * (number & 1), 1)");
  const Json first = shell.replace();
  CHECK(shell.ran.out == shell.alone);
  CHECK((first["checked"] >= 20 && first["check_seconds"] > 0));
  CHECK((first["seconds_before"] > 0 && first["seconds_after"] > 0));
  const Json application = shell.record("--replace advance", shell.scenario);
  const Json& second = application["replacements"][0];
  CHECK(shell.ran.out == shell.alone);
  CHECK(second["replaced"] >= 970);
  CHECK(second["reasons"].value("checked", 0) == second["checked"]);
  // The replacement is loaded as a binary, and is none of the application's builds.
  for (const Json& build : application["builds"]) CHECK(build["count"] == 1);
}

TEST_CASE("a header's conditions and defines hold for every launch that is replaced") {
  for (const auto& [header, to] : std::map<std::string, std::string>{
           {R"(require = ["n % 64 == 0"])", "false"}, {R"(define.N = "n")", "i >= N"}}) {
    const std::string& tried = header;
    CAPTURE(tried);
    Series shell("4 3:n=48");
    shell.rewrite("i >= n", to);
    shell.add_header(header);
    const Json use = shell.replace();
    CHECK(shell.ran.out == shell.alone);
    CHECK((use["reasons"]["other-size"] == 2 && use["failure"].is_null()));
  }
}

TEST_CASE("a header's sizes are computed for each launch") {
  Series shell("4 3:n=48");
  shell.rewrite("if (i >= n) return;", "");
  shell.add_header("global = [\"n\"]\nlocal = [\"8\"]");
  shell.replace();
  CHECK(shell.replace()["replaced"] == 4);
  CHECK(shell.ran.out == shell.alone);
}

TEST_CASE("a write past a buffer in a later launch is found, and harms nothing") {
  Series shell("2");
  shell.rewrite("if (i >= n) return;", "if (number == 2) out[i + 1 + n] = 7;");
  check_has(shell.replace(1)["failure"]["message"], {"past the end of out"});
  CHECK(shell.ran.out == shell.alone);
}

TEST_CASE("a replacement that hangs in a check is named, and its launch is saved") {
  Series shell("2");
  shell.rewrite("if (i >= n) return;",
                "while (number == 2 && *(volatile __global float*)in > 0) {}");
  const Ran ran = shell.script(
      "cldyno record --replace advance --timeout 2 -- scenarios " + shell.scenario +
      " 2> log & until grep -q 'has not finished' log || ! kill -0 $!; do sleep 0.1; done;"
      "kill $!; wait $!");
  CHECK(ran.code == 128 + SIGTERM);
  check_has(shell.read("log"), {"is wrong in launch 2", "advance-2.failed"});
}

TEST_CASE("a write to a constant input in a later launch is found") {
  Series shell("2");
  shell.rewrite("+ 1;", "+ 1; if (number == 2) ((__global float*)in)[i] = 0;");
  check_has(shell.replace(1)["failure"]["message"], {"in[0] is 0"});
}

TEST_CASE("a sum in another order passes where the output already holds the result") {
  Series shell("8", R"(
    __kernel void advance(__global const float* in, __global float* out, int n, int number) {
      float sum = 0;
      for (int k = 0; k < 16 * n; ++k) sum += 1 + 1.0f / (k + 3 + get_global_id(0));
      out[get_global_id(0)] = sum;
    })");
  shell.rewrite("int k = 0; k < 16 * n; ++k", "int k = 16 * n - 1; k >= 0; --k");
  const Json use = shell.replace();
  CHECK((use["failure"].is_null() && !use["reasons"].contains("after-difference")));
}

TEST_CASE("a launch that is too large to check runs unchanged") {
  Series shell("4");
  CHECK(shell.replace(0, "--capture-limit 1K")["reasons"] == Json{{"no-room-to-check", 3}});
  CHECK(shell.ran.out == shell.alone);
}

TEST_CASE("a check neither waits for a user event nor disturbs what follows the launch") {
  CaptureShell shell;
  shell.record("--capture scale", "plain");
  std::vector<std::string> scenarios{"held", "callback", "cancelled"};
  if (shell.device_has("out-of-order")) scenarios.emplace_back("held out-of-order");
  for (const std::string& scenario : scenarios) {
    CAPTURE(scenario);
    const Json use = shell.record("--replace captures/scale", scenario)["replacements"][0];
    CHECK((use["checked"] == 1 && use["failure"].is_null()));
    CHECK(shell.ran.out == shell.script("scenarios " + scenario).out);
    shell.edit("captures/scale/kernel.cl", "UNROLL 1", "UNROLL 1 ");
  }
}

TEST_CASE("every kind of argument can be checked and replaced") {
  for (const auto& [scenario, kernel] : std::vector<std::pair<std::string, std::string>>{
           {"arguments", "kinds"}, {"arguments", "views"}, {"images", "zoom"}}) {
    const std::string& tried = kernel;
    CAPTURE(tried);
    CaptureShell shell;
    shell.cache_kib = 100000;
    shell.record("--capture " + kernel, scenario);
    const std::string alone = shell.ran.out;
    const std::string options = "--replace captures/" + kernel;
    CHECK(shell.record(options, scenario)["replacements"][0]["replaced"] == 1);
    // Another command line may mean other data, so the launch is checked.
    const Json checked = shell.record(options, scenario + " again")["replacements"][0];
    CHECK((checked["checked"] == 1 && checked["failure"].is_null()));
    CHECK(shell.record(options, scenario + " again")["replacements"][0]["replaced"] == 1);
    CHECK(shell.ran.out == alone);
  }
}

TEST_CASE("what no check could make safe is refused") {
  Series shell("1");
  const auto refuses_edit = [&](const std::string& header, const std::string& from,
                                const std::string& to, int code, const std::string& reason) {
    CAPTURE(to);
    shell.write("advance/kernel.cl", replaced(advance_source, from, to));
    if (!header.empty()) shell.add_header(header);
    shell.is_refused(code, reason);
  };
  refuses_edit("", "out[i] =", "out[i] +=", 1, "starts from other values");
  refuses_edit("", "if (i >= n)", "if (n < 0) printf(\"%d\", n); if (i >= n)", 2, "printf");
  refuses_edit("", "fabs(in[i])", "i + 1", 1, "it ignores in");
  refuses_edit("type.in = \"int\"", "const float* in", "const float* in", 2, "in");
  refuses_edit("", "+ 1;", "+ 1.05f;", 1, "under [verify] in workload.toml");
  shell.write(
      "advance/kernel.cl",
      replaced(replaced(advance_source, "__global const float* in, ", ""), "fabs(in[i])", "i + 1"));
  shell.is_refused(2, "does not take in");
  shell.write("advance/kernel.cl", advance_source);
  shell.edit("advance/workload.toml", "[buffers.in]", "[buffers.in]\nhalo = 1");
  shell.is_refused(2, "other bytes of in");
}

TEST_CASE("an edited kernel replaces the launches of the same source and options") {
  CaptureShell shell;
  shell.record("--capture scale", "plain");
  const std::string alone = shell.script("scenarios mixed").out;
  shell.edit("captures/scale/kernel.cl", "float gain, int n", "int n, float gain");
  shell.cache_kib = 100000;
  shell.record("--replace captures/scale", "mixed");
  const Json use = shell.record("--replace captures/scale", "mixed")["replacements"][0];
  CHECK((use["replaced"] == 3 && use["unchanged"] == 1));
  CHECK(use["reasons"] == Json{{"other-source-or-options", 1}});
  CHECK(shell.ran.out == alone);
}

TEST_CASE("a replacement does not apply where a dropped argument or the built options differ") {
  CaptureShell shell;
  shell.record("--capture scale", "plain");
  const std::string alone = shell.ran.out;
  CHECK(shell.record("--replace captures/scale", "rebuilt")["replacements"][0]["replaced"] == 0);
  shell.edit("captures/scale/kernel.cl", "float gain, ", "");
  shell.edit("captures/scale/kernel.cl", "gain *", "2 *");
  CHECK(shell.record("--replace captures/scale", "plain")["replacements"][0]["replaced"] == 1);
  CHECK(shell.ran.out == alone);
}

TEST_CASE("a replacement must keep within its local memory") {
  CaptureShell shell;
  if (!shell.has_program("clang")) return;
  shell.write(
      "k.cl",
      R"(__kernel void scale(__global const float* in, __global float* out, float gain, int n) {
      __local volatile float tile[17];
      tile[get_local_id(0)] = gain * in[get_global_id(0)];
      out[get_global_id(0)] = tile[get_local_id(0)]; })");
  shell.record("--capture scale", "given \"$(cat k.cl)\" ''");
  shell.edit("captures/scale/workload.toml", "local = [16]", "local = [32]");
  shell.refuses("record --replace captures/scale -- true", 1, {"is refused", "local array"});
}

TEST_CASE("only the faults that the application's kernel lacks count against a replacement") {
  CaptureShell shell;
  if (!shell.has_program("clang")) return;
  shell.write(
      "k.cl",
      R"(__kernel void scale(__global const float* in, __global float* out, float gain, int n) {
      __local volatile int theirs, mine;
      theirs = get_local_id(0);
      out[get_global_id(0)] = gain * in[get_global_id(0)]; })");
  shell.record("--capture scale", "given \"$(cat k.cl)\" ''");
  const std::string replace = "record --replace captures/scale ";
  shell.edit("captures/scale/kernel.cl", "theirs = ", "\ntheirs = 1 + ");
  for (const std::string& command : {replace + "-- true", std::string("run captures/scale")}) {
    const Ran excused = shell.run(command);
    CHECK_MESSAGE(excused.code == 0, excused.err);
    check_has(excused.err, {"the application's own kernel has this fault too"});
  }
  CHECK(shell.run("check captures/scale").code == 1);
  shell.edit("captures/scale/kernel.cl", "theirs = ", "mine = ");
  CHECK(shell.run(replace + "--no-check -- true").code == 0);
  shell.refuses(replace + "-- true", 1, {"is refused", "data race at mine"});
}

TEST_CASE("a tuned work-group size replaces the launches that it divides") {
  CaptureShell shell;
  shell.cache_kib = 100000;
  shell.record("--capture scale", "plain");
  const std::string alone = shell.script("scenarios mixed").out;
  shell.write("captures/scale/tuned.toml",
              fmt::format("format = 1\n[[winner]]\ndevice = {}\nplatform = {}\n"
                          "local = [\"LX\"]\ndefine.LX = 32",
                          shell.device()["name"].dump(), shell.device()["platform"].dump()));
  shell.record("--replace captures/scale", "mixed");
  const Json application = shell.record("--replace captures/scale", "mixed");
  CHECK(shell.ran.out == alone);
  CHECK(application["replacements"][0]["reasons"] ==
        Json{{"other-size", 1}, {"other-source-or-options", 1}});
  int with_tuned_size = 0;
  for (const Json& kernel : application["kernels"])
    for (const Json& use : kernel["geometries"])
      with_tuned_size += use["local"][0] == 32 ? use["launches"].get<int>() : 0;
  CHECK(with_tuned_size == 2);
  const Json untuned = shell.record("--replace captures/scale --no-tuned", "mixed");
  CHECK_FALSE(untuned["replacements"][0]["reasons"].contains("other-size"));
}

TEST_CASE("a replacement that is not proven right is refused, and the application does not run") {
  CaptureShell shell;
  shell.record("--capture scale", "plain");
  const auto refuses_edit = [&](const std::string& file, const std::string& from,
                                const std::string& to, int code, const std::string& message) {
    const std::string original = shell.read("captures/scale/" + file);
    shell.edit("captures/scale/" + file, from, to);
    shell.refuses("record --replace captures/scale -- touch ran", code, {"is refused", message});
    shell.write("captures/scale/" + file, original);
  };
  refuses_edit("kernel.cl", "+ BIAS", "+ 1", 1, "expected 2");
  refuses_edit("kernel.cl", "+ BIAS", "+ +", 3, "did not build");
  refuses_edit("kernel.cl", "int n", "long n", 2, "passes n as int");
  refuses_edit("workload.toml", "n = 256", "n = 300", 2, "n has another value");
  refuses_edit("workload.toml", "expect.out", "# expect.out", 8, "unverified");
  CHECK(shell.script("test -e ran").code != 0);
}

}  // namespace
}  // namespace cldyno
