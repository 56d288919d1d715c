// Buffers, queues, sub-devices and caches.
#include <set>

#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("every kind of end-to-end run is verified and timed, in chunks of unequal size") {
  const Shell shell;
  for (const char* problem :
       {"vecadd 1,1003", "modulate 131 height=1,50", "triad 1003 steps=1,3"}) {
    const Json report =
        shell.report(fmt::format("compare {} --device cpu --kernel fastest --buffers copied,mapped "
                                 "--queue in-order,out-of-order --chunks 7",
                                 problem));
    std::set<std::string> ids;
    for (const Json& result : report["results"]) {
      CHECK_MESSAGE(result["status"] == "ok", result.dump());
      CHECK(result["seconds"]["round_trip"] > 0);
      CHECK(result["seconds"]["download"].is_number());
      ids.insert(result["id"]);
    }
    CHECK(ids.size() == 8);
    CHECK(report["results"].back()["chunks"] == 7);
    CHECK(report["results"].back()["buffers"] == "mapped");
  }
}

TEST_CASE("chunks give the same output as one launch, and swapped buffers are transferred too") {
  const Shell shell;
  const std::string modulate = "run modulate width=height height=50 --device cpu --kernel v5_rows ";
  CHECK(shell.result(modulate + "--save dst=whole.npy")["seconds"]["round_trip"].is_null());
  CHECK(shell.result(modulate + "--save dst=parts.npy --queue out-of-order")["chunks"] == 8);
  CHECK(shell.read("whole.npy") == shell.read("parts.npy"));
  CHECK(shell.result(
            "run iso3dfd 9 9 9 3 --device cpu --kernel 3_linear --buffers mapped")["status"] ==
        "ok");
}

TEST_CASE("what cannot be done is unsupported, with the reason, and the rest goes on") {
  const Shell shell;
  const Json report = shell.report(
      "compare iso3dfd 9 9 9 3 --device cpu --kernel 3_linear --queue out-of-order,in-order");
  CHECK(report["results"][0]["status"] == "unsupported");
  check_has(report["results"][0]["message"], {"independent chunks"});
  CHECK(report["results"][1]["status"] == "ok");
  shell.refuses("run vecadd --device cpu --buffers maped", 2, {"did you mean 'mapped'"});
  shell.refuses("run vecadd --device cpu --chunks 4", 2, {"--queue out-of-order"});
}

TEST_CASE("threads are swept on sub-devices beside OpenMP") {
  const Json report = Shell().report(
      "compare vecadd 1000 --kernel fastest --device cpu --device openmp --threads 1 --partition "
      "equally,counts,numa");
  const Json& results = report["results"];
  REQUIRE(results.size() == 4);
  for (const std::size_t index : {0U, 1U, 3U}) {
    CHECK(results[index]["status"] == "ok");
    CHECK(results[index]["threads"] == 1);
  }
  CHECK(results[1]["partition"] == "counts");
  // Only a machine with several NUMA domains may have such sub-devices.
  if (results[2]["status"] != "ok") check_has(results[2]["message"], {"--partition"});
}

TEST_CASE("results give their working set, and cold caches make another experiment") {
  const Shell shell;
  const std::string compare = "compare modulate 128 height=1,65536 --device openmp";
  const Json warm = shell.report(compare)["results"];
  CHECK(warm[0]["working_set_bytes"] == 256);
  CHECK(warm[0]["fits"] == "L1");
  CHECK(warm[1]["working_set_bytes"] == 16 << 20);
  CHECK(warm[1]["fits"] != "L1");
  const Json cold = shell.report(compare + " --cold-caches");
  CHECK(cold["results"][0]["caches"] == "cold");
  CHECK(cold["results"][0]["id"] != warm[0]["id"]);
  check_has(cold["phases"].dump(), {"cache eviction"});
}

TEST_CASE("a run names every part of its time") {
  check_has(Shell().report("run vecadd 1000 --device cpu")["phases"].dump(),
            {"start-up", "context", "build", "lazy compile", "allocation", "upload", "queue wait",
             "\"kernel\"", "download", "verification"});
}

TEST_CASE("an interrupted comparison leaves the rounds so far, as JSON and CSV") {
  const Shell shell;
  const Ran ran = shell.script(R"(
    cldyno compare vecadd 10,20 --device openmp --samples 1000000 --json a.json --csv a.csv &
    until [ -e a.csv ]; do sleep 0.05; done
    kill $!
    wait $!)");
  CHECK(ran.code == 130);
  const Json report = Json::parse(shell.read("a.json"));
  CHECK(report["complete"] == false);
  CHECK(report["results"][1]["seconds"]["kernel"] > 0);
  check_has(shell.read("a.csv"), {"id,workload,kernel,", "variables.n\n", ",vecadd,simd,n=20,"});
  CHECK(shell.files().size() == 2);
}

}  // namespace
}  // namespace cldyno
