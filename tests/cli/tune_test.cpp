// `tune`, on real devices.
#include <set>
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// MODE 1 is the only fast one that is right.
constexpr const char* trapped = R"(__kernel void k(__global float* out, __global const float* in) {
  const int i = get_global_id(0);
  float idle = in[i];
  for (int k = 0; k < (MODE == 0 ? 20000 : MODE == 1 ? 1000 : 0); ++k) idle = idle * 0.5f + in[i];
  out[i] = MODE == 2 ? 0 : in[i] + idle * 1e-20f;
#if MODE == 3
  typo
#elif MODE == 4
  out[i + 100000000] = 1;
#elif MODE == 5
  while (((__global volatile float*)out)[i] < 5) {}
#elif MODE == 6
  out[i + 1] = in[min(i + 1, 255)];
#endif
})";
const std::string problem =
    " k.cl in=random:256 out=zeros:256 --global 256 --local 8 --device cpu ";

struct Tuning : Shell {
  Tuning() {
    write("k.cl", trapped);
    write("plain.cl",
          "__kernel void k(__global float* out, __global const float* in) { out[get_global_id(0)] "
          "= in[get_global_id(0)]; }");
  }
  [[nodiscard]] std::string stored(const std::string& folder) const {
    return script("ls $XDG_STATE_HOME/cldyno/" + folder).out;
  }
};

std::map<int, std::string> statuses_of(const Json& report) {
  std::map<int, std::string> statuses;
  for (const Json& result : report["results"])
    statuses[result["params"]["MODE"]] = result["status"];
  return statuses;
}

TEST_CASE(
    "wrong, unbuildable, crashing and hanging configurations are recorded, and the right one "
    "wins") {
  const Tuning shell;
  const Json report = shell.report(
      "tune" + problem +
      "--reference plain.cl -D MODE=0,1,2,3,4,5,6 --budget all --timeout 12 --t4 t4.json");
  CHECK(report["best"] == Json{{"MODE", 1}});
  CHECK(statuses_of(report) == std::map<int, std::string>{{0, "ok"},
                                                          {1, "ok"},
                                                          {2, "wrong"},
                                                          {3, "build-failed"},
                                                          {4, "crashed"},
                                                          {5, "timed-out"},
                                                          {6, "wrong"}});
  std::map<int, std::string> invalidity;
  const Json t4 = Json::parse(shell.read("t4.json"));
  for (const Json& result : t4["results"])
    invalidity[result["configuration"]["MODE"]] = result["invalidity"];
  CHECK(invalidity == std::map<int, std::string>{{0, "correct"},
                                                 {1, "correct"},
                                                 {2, "correctness"},
                                                 {3, "compile"},
                                                 {4, "runtime"},
                                                 {5, "timeout"},
                                                 {6, "correctness"}});
  CHECK(shell.stored("journals").empty());

  const Json run = shell.report("run" + problem);
  CHECK(run["results"][0]["tuned"] == Json{"MODE"});
  check_has(run["notices"].dump(), {"uses the tuned values MODE=1"});
  CHECK(shell.result("run" + problem + "-D MODE=0")["params"]["MODE"] == 0);
  shell.refuses("run" + problem + "--no-tuned", 3, {"MODE"});
  shell.refuses("run" + replaced(problem, "in=random:256", "in=random:512"), 3, {"MODE"});
}

TEST_CASE("without a reference, outputs that disagree leave no winner") {
  const Tuning shell;
  const Ran ran = shell.run("tune" + problem + "-D MODE=0,1,2 --json report.json");
  check_has(ran.out, {"output group 1  MODE=0; MODE=1\n", "output group 2  MODE=2\n"});
  const Json report = Json::parse(shell.read("report.json"));
  CHECK(report["best"].is_null());
  CHECK(statuses_of(report) ==
        std::map<int, std::string>{{0, "unverified"}, {1, "unverified"}, {2, "unverified"}});
  CHECK(shell.stored("tuned").empty());
  CHECK(shell.report("tune" + problem + "-D MODE=0,1")["best"] == Json{{"MODE", 1}});
}

TEST_CASE(
    "the search space is pruned before anything is built, and a search with no winner fails as "
    "compare does") {
  const Tuning shell;
  const std::string tune = "tune" + replaced(problem, "--local 8", "--local W") +
                           "--reference plain.cl -D W=7,8,16,1000000 ";
  const Json report = shell.report(tune + "-D MODE=2,3 --require 'MODE<3'", 1);
  CHECK(report["searches"][0]["combinations"] == 8);
  CHECK(report["results"].size() == 2);
  shell.refuses(tune + "-D MODE=1 --require 0", 2, {"no configuration is possible"});
  shell.refuses("tune" + problem + "-D MODE=1", 2, {"nothing to search"});
  shell.refuses(tune + "--budget soon", 2, {"--budget soon", "200trials"});
  shell.refuses("tune vecadd --steps 1,2", 2, {"tune takes one"});
  shell.write("t1.json", R"( {"ConfigurationSpace": {}})");
  shell.refuses("tune t1.json", 2, {"this is JSON", "T1"});
}

TEST_CASE("conditions apply before the size of the space is judged") {
  const Shell shell;
  const Json search = shell.report(
      "tune iso3dfd 24 8 8 2 --device openmp --kernel 5_blocked --budget 2trials -D BX=1..1000 "
      "-D BY=1..1000 -D BZ=1..1000 --require 'BX%24==0 && 8%BY==0' --require 'BY*BZ==8'")
                          ["searches"][0];
  CHECK(search["combinations"] == 1000000000);
  CHECK(search["possible"] == 41 * 4);
}

TEST_CASE("a winner holds only under the other -D values that it was found with") {
  const Tuning shell;
  const std::string tune = "tune" + problem + "-D SIZE=1 --require 'MODE+LIMIT<=1' ";
  CHECK(shell.report(tune + "-D MODE=0,1 -D LIMIT=0,9 --reference plain.cl")["best"]["MODE"] == 1);
  CHECK(shell.result("run" + problem + "-D SIZE=1")["tuned"] == Json{"LIMIT", "MODE"});
  shell.refuses("run" + problem + "-D SIZE=2", 3, {"MODE"});
  shell.refuses("run" + problem, 3, {"MODE"});
  const Json unverified = shell.report(tune + "-D MODE=0,9 -D LIMIT=0,9");
  CHECK(unverified["searches"][0]["stored"] == false);
  check_has(unverified["notices"].dump(), {"MODE=1 was verified, so it stays"});
}

const std::string blocked = "tune iso3dfd 24 8 8 2 --device openmp --kernel 5_blocked ";

TEST_CASE(
    "an OpenMP kernel is tuned over its header's values, and the winner is kept for its size") {
  const Shell shell;
  const Json report = shell.report(blocked + "-D BZ=3 --budget 5trials --samples 3");
  CHECK(report["searches"][0]["possible"] == 24);
  REQUIRE(report["results"].size() == 5);
  CHECK(report["results"][0]["params"] == Json{{"BX", 24}, {"BY", 2}, {"BZ", 3}});
  const std::string compare = replaced(blocked, "tune", "compare");
  CHECK(shell.result(replaced(compare, "8 2", "8 7") + "dt=0.001")["params"] == report["best"]);
  CHECK(shell.result(compare + "-D BZ=5")["tuned"] == Json{"BX", "BY"});
  CHECK(shell.result(replaced(compare, "24", "25"))["tuned"].empty());
  CHECK(
      shell.script("for file in $XDG_STATE_HOME/cldyno/tuned/*/*; do echo '[' >$file; done").code ==
      0);
  check_has(shell.report(compare)["notices"].dump(), {"stored tuned values are not used"});
}

TEST_CASE(
    "a whole search can be replayed, and stored values give way to a -D that they don't go with") {
  const Shell shell;
  const std::string tune = blocked + "-D BX=24 -D BY=4,8 -D BZ=2,4 ";
  shell.write("whole.json", shell.report(tune + "--budget all").dump());
  CHECK(shell.report(tune + "--replay whole.json --budget 3trials")["results"].size() == 3);
  shell.refuses(replaced(tune, "8 8", "9 8") + "--replay whole.json", 2, {"recorded with ny=8"});
  const Json result =
      shell.result(replaced(blocked, "tune", "run") + "-D BZ=16 --require 'BY*BZ<=32'");
  CHECK(result["params"]["BY"] == 2);
  CHECK(result["tuned"].empty());
}

TEST_CASE("after kill -9 the same command resumes, and repeats no trial") {
  const Shell shell;
  const std::string tune = "cldyno " + blocked + "--budget 40trials --samples 9 --json report.json";
  const Ran ran = shell.script(fmt::format(R"(
    {0} &
    until (($(cat $XDG_STATE_HOME/cldyno/journals/* | wc -l) >= 3)); do sleep 0.01; done
    kill -9 $!; wait
    cat $XDG_STATE_HOME/cldyno/journals/* | wc -l
    printf '{{"schema":1,"result":{{"la' >> $(ls $XDG_STATE_HOME/cldyno/journals/*)
    {0} >&2)",
                                           tune));
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const Json report = Json::parse(shell.read("report.json"));
  CHECK(report["searches"][0]["resumed"] == std::stoi(ran.out));
  std::set<std::string> ids;
  for (const Json& result : report["results"]) ids.insert(result["id"]);
  CHECK(ids.size() == 40);
}

TEST_CASE("two MPI ranks share one search, but not across models of device") {
  const Tuning shell;
  if (!shell.has_program("mpirun") || !shell.has_program(BUILD_FOLDER "/libcldyno_mpi.so")) return;
  const auto on_two = [&](const std::string& arguments) {
    // Open MPI leaks.
    const Ran ran = shell.script(
        "LSAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe --bind-to none -n "
        "2 cldyno " +
        arguments + " --samples 3 --json -");
    REQUIRE_MESSAGE(ran.code == 0, ran.err);
    return Json::parse(ran.out);
  };
  const Json shared = on_two("tune" + problem + "--reference plain.cl -D MODE=0,1,2,4");
  CHECK(shared["searches"][0]["ranks"] == 2);
  CHECK_FALSE(mentions(shared["notices"].dump(), "mpirun"));
  CHECK(shared["results"].size() == 4);
  CHECK(statuses_of(shared) ==
        std::map<int, std::string>{{0, "ok"}, {1, "ok"}, {2, "wrong"}, {4, "crashed"}});
  CHECK(shared["best"] == Json{{"MODE", 1}});

  const Json apart = on_two("tune iso3dfd 16 8 8 1 --device cpu --device openmp --budget 2trials");
  REQUIRE(apart["searches"].size() == 2);
  CHECK(apart["results"][apart["searches"][0]["winner"].get<std::size_t>()]["device"]["type"] ==
        "cpu");
  CHECK(apart["results"][apart["searches"][1]["winner"].get<std::size_t>()]["device"]["type"] ==
        "openmp");
}

TEST_CASE("the tasks of srun share a search, or say why they cannot") {
  const Tuning shell;
  const std::string tune = "cldyno " + blocked + "--budget 2trials --json -";
  const auto report_of = [&](const std::string& launcher) {
    const Ran ran = shell.script(launcher + tune);
    REQUIRE_MESSAGE(ran.code == 0, ran.err);
    return Json::parse(ran.out);
  };
  check_has(report_of("SLURM_STEP_NUM_TASKS=2 ")["notices"].dump(), {"srun --mpi=pmix"});
  CHECK_FALSE(mentions(report_of("SLURM_NTASKS=2 ")["notices"].dump(), "srun"));
  if (!shell.has_program("mpirun") || !shell.has_program(BUILD_FOLDER "/libcldyno_mpi.so")) return;
  // MPICH's launcher sets these, which Open MPI does not understand.
  const Json alone = report_of("LSAN_OPTIONS=detect_leaks=0 PMI_SIZE=2 PMI_RANK=1 ");
  CHECK(alone["searches"][0]["ranks"] == 1);
  check_has(alone["notices"].dump(), {"mpirun"});
  // Like `srun --mpi=pmix`, this leaves the tasks a PMIx server, and only Slurm's count of them.
  CHECK(
      report_of(
          "LSAN_OPTIONS=detect_leaks=0 mpirun --allow-run-as-root --oversubscribe "
          "--bind-to none -n 2 env -u OMPI_COMM_WORLD_SIZE SLURM_STEP_NUM_TASKS=2 ")["searches"][0]
                                                                                    ["ranks"] == 2);
}

TEST_CASE("a kernel with a data race does not win, even if its outputs are right") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  // Every work-item stores another value in `spare`, which is not compared.
  shell.write("k.cl", R"(__kernel void k(volatile __global int* o, __global int* spare) {
      int seen;
      do seen = *o; while (atomic_cmpxchg(o, seen, seen + 1) != seen);
      if (RACY) *spare = get_global_id(0);
    })");
  shell.write_npy("count.npy", {1}, {64});
  const std::string tune =
      "tune k.cl o=zeros:1 --global 64 --expect o=count.npy --device cpu --budget all -D RACY=";
  CHECK(shell.report(tune + "1,0")["best"] == Json{{"RACY", 0}});
  shell.refuses(tune + "1,2", 1, {"data race", "k.cl:4"});
  CHECK(shell.report(tune + "1,2 --no-check")["best"].is_object());
}

TEST_CASE("a kernel whose races a device hides does not win") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  // One thread gets the counts right, so only the simulator can tell.
  shell.write("k.cl", R"(__kernel void k(__global const int* values, volatile __global int* bins) {
      ++bins[values[get_global_id(0)]];
    })");
  if (!shell.device_has("partition-counts")) return;
  shell.refuses("tune k.cl bins=zeros:128 --global 16384 -D UNUSED=1,2 --threads 1 --device cpu", 1,
                {"data race", "k.cl:2"});
}

TEST_CASE("configurations can agree by their sum, and across precisions") {
  const Shell shell;
  shell.write("k.cl", R"(__kernel void k(__global const REAL* x, __global REAL* sums) {
      for (int j = 0; j < PART; ++j) sums[get_global_id(0)] += x[get_global_id(0) * PART + j];
    })");
  const std::string tune =
      "tune k.cl 'x=random(0,1):64' sums=zeros:64/PART --global 64/PART --device cpu --budget all ";
  shell.refuses(tune + "-D PART=2,4 -D REAL=float --strict", 8, {"--match NAME=sum", "no winner"});
  CHECK(shell.report(tune + "-D PART=2,4 -D REAL=float --match sums=sum")["best"].is_object());
  CHECK(shell.report(tune + "-D PART=2 -D REAL=double,float --tolerance 1e-6")["best"].is_object());
}

}  // namespace
}  // namespace cldyno
