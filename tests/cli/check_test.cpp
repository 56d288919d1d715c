// Where the checker runs, and how it reports. faults_test.cpp has what it finds.
#include "helpers/program.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

TEST_CASE("each fault is reported once for its line, in the user's file") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("my kernels/peek.h", "\nfloat peek(__global float* a, int i) { return a[i - 1]; }");
  shell.write("my kernels/k.cl", R"(#include "peek.h"
    __kernel void k(__global float* a, __global float* b, __global float* c) {
      const int i = get_global_id(0);
      __local float unset[8]; struct { float3 padded; float x; } one = {0, 1}, copy = one;
      b[i + 1] = peek(a, i);
      c[0] = i;
      a[i + 16] = unset[i % 8];
      if (i % 2) barrier(CLK_LOCAL_MEM_FENCE);
    })");
  const std::string check =
      "check 'my kernels/k.cl' a=zeros:32 --global 16 --local 8 -D ONE -D TWO --device cpu";
  const Ran ran = shell.run(check + " --json report.json");
  CHECK(ran.code == 1);
  check_has(ran.out, {"my kernels/k.cl:5: a write of 4 bytes out of bounds", "at b[16]",
                      "has 16 elements, and needs at least 17", "b[i + 1] = peek(a, i);",
                      "work-item (15)", "whole launch"});
  std::vector<std::string> found;
  const Json report = Json::parse(shell.read("report.json"));
  for (const Json& fault : report["results"][0]["check"]["faults"])
    found.push_back(fmt::format("{}:{} {}", fault["file"].get<std::string>(),
                                fault["line"].get<int>(), fault["kind"].get<std::string>()));
  std::ranges::sort(found);
  CHECK(join(found) ==
        join({"my kernels/k.cl:5 out-of-bounds", "my kernels/k.cl:6 data-race",
              "my kernels/k.cl:7 uninitialised", "my kernels/k.cl:8 barrier-divergence",
              "my kernels/peek.h:2 out-of-bounds"}));
}

TEST_CASE("a large launch has its first and last work-groups checked, with their true ids") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(__kernel void k(__global char* a) {
      if (get_group_id(0) == get_num_groups(0) - 1 && get_global_id(1) == get_global_size(1) - 1) a[get_local_id(0)] = 1; })");
  const Ran ran =
      shell.run("check k.cl a=zeros:7 --global 80000,3000 --local 8,2 --budget 0.01 --device cpu");
  CHECK(ran.code == 1);
  check_has(ran.out,
            {"work-item (79999, 2999)", "of 15000000 work-groups, from the start and the edges"});
}

TEST_CASE("an endless loop ends with the budget, and is not called clean") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", "kernel void k(global int* a, int n) { while (n != 0) n += 2; *a = n; }");
  shell.refuses("check k.cl n=1 --global 1 --budget 0.1", 4, {"endless loop"});
}

TEST_CASE("indices that a partly checked launch has left are not held against the next one") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl",
              R"(kernel void rank(global int* to) { to[get_global_id(0)] = get_global_id(0); }
      kernel void move(global const int* to, global int* out) {
        out[to[get_global_id(0)]] = get_global_id(0); })");
  const Json check = shell.result(
      "check k.cl --entry rank --entry move to=zeros --global 30000000 --local 64 --budget 0.001")
                         ["check"];
  CHECK(check["faults"].empty());
  CHECK(check["races_checked"] == false);
  check_has(check["part"], {"move is not checked"});
}

TEST_CASE("every built-in kernel passes a check of its whole launch") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  for (const std::string& workload : builtin_workloads()) {
    const Ran ran = shell.run("check " + workload + " --device cpu --budget 100 --json -");
    REQUIRE_MESSAGE(ran.code == 0, workload, ran.err);
    const Json report = Json::parse(ran.out);
    for (const Json& result : report["results"]) {
      const Json& check = result["check"];
      CHECK_MESSAGE((check["groups_checked"] == check["groups"] && check["races_checked"] &&
                     check["uninitialised_checked"]),
                    result.dump());
    }
  }
  // The width that the processor chose is not the only path.
  for (const char* width : {"8", "16"}) {
    const Ran ran =
        shell.run(std::string("check iso3dfd --kernel 6_cpu --device cpu -D W=") + width);
    CHECK_MESSAGE((ran.code == 0 && ran.err.empty()), ran.out, ran.err);
  }
}

TEST_CASE("a kernel with images, a struct and an offset is checked, whatever else its file has") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(typedef struct { int first; } Range;
      __kernel void other(__global int* a) { *a = __builtin_bitreverse32(*a); }
      __kernel void k(__read_only image2d_t src, Range range, __global float* out) {
        __builtin_assume(range.first > 0);
        out[get_global_id(0) - range.first] = read_imagef(src, (int2)(0, 0)).x; })");
  const std::string check =
      "check k.cl --entry k 'range={first=100}' --global 8 --device cpu --offset ";
  const Ran clean = shell.run(check + "100");
  CHECK_MESSAGE(clean.code == 0, clean.out, clean.err);
  check_has(shell.run(check + "101").out, {"out of bounds", "work-item (108)"});
}

constexpr const char* shifting_kernel = R"(kernel void k(global const float* x, global float* y) {
    local float tile[64];
    const int l = get_local_id(0);
    tile[l] = x[get_global_id(0)];
    if (SAFE || get_group_id(0) + 1 < get_num_groups(0)) barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = l > 0 ? tile[l - 1] : 0; })";
constexpr const char* shifting_problem = " k.cl --global 65536 --local 64 --device cpu -D SAFE=";

TEST_CASE("run and compare call a kernel wrong for a race in its last work-group") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", shifting_kernel);
  const std::string problem = shifting_problem;
  const Json racy = shell.result("run" + problem + "0", 1);
  CHECK(racy["status"] == "wrong");
  check_has(racy["message"], {"k.cl:6", "k.cl:4", "tile[0]", "work-item (65473)"});
  CHECK_FALSE(shell.result("run" + problem + "0 --no-check").contains("check"));
  const Json both = shell.report("compare" + problem + "1,0", 1)["results"];
  CHECK((both[0]["status"] == "unverified" && both[1]["status"] == "wrong"));
  CHECK(both[0]["check"]["groups_checked"] == 4);
}

TEST_CASE("a clean check is cached, until the launch changes") {
  Shell shell;
  shell.cache_kib = 100000;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", shifting_kernel);
  const std::string run = std::string("cldyno run") + shifting_problem + "1 --samples 1 ";
  CHECK(shell.script(run).code == 0);
  check_has(shell.script("CLDYNO_CLANG=/nowhere " + run).out,
            {"no races or bad accesses in 4 of 1024 work-groups"});
  const Ran without = shell.script("CLDYNO_CLANG=/nowhere " + run + "x=random:65535");
  CHECK(without.code == 0);
  check_has(without.out, {"not checked for races", "CLDYNO_CLANG"});
  check_has(shell.script(run + "x=random:65535").err, {"out of bounds, at x[65535]"});
}

TEST_CASE("check needs clang, and no device") {
  const Shell shell;
  const Ran ran = shell.script("program=$(command -v cldyno); PATH=/nowhere $program check vecadd");
  CHECK(ran.code == 6);
  check_has(ran.err, {"install the package clang"});
  if (!shell.has_program("clang")) return;
  check_has(
      shell.script("mkdir none; OCL_ICD_FILENAMES= OCL_ICD_VENDORS=none cldyno check vecadd").out,
      {"no faults", "ok: the simulator's outputs agree"});
}

TEST_CASE("what the simulator cannot run is named") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  for (const auto& [body, cause] : std::map<std::string, std::string>{
           {R"(__asm__ volatile("nop");)", "inline assembly"},
           {"*a = get_image_channel_order(image);", "get_image_channel_order"}}) {
    shell.write("k.cl", "kernel void k(global int* a, read_only image2d_t image) {" + body + "}");
    shell.refuses("check k.cl --global 4,4", 5, {"cannot be checked", cause});
  }
}

TEST_CASE("check compares the simulator's outputs, and names a driver that gets others") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  // The simulator's addresses have the array's number in their top bits, and no device's do.
  shell.write("k.cl",
              "__kernel void k(__global float* a) { *a = (ulong)a >> 48 ? SIMULATED : REAL; }");
  shell.write_npy("one.npy", {1}, {1});
  const std::string check = "check k.cl --global 1 --expect a=one.npy --device cpu --budget 10 ";
  CHECK(shell.result(check + "-D SIMULATED=1 -D REAL=1 --strict")["message"] == "");
  check_has(shell.result(check + "-D SIMULATED=2 -D REAL=3", 1)["message"],
            {"in the simulator, a[0] is 2"});
  CHECK(shell.result(check + "-D SIMULATED=2 -D REAL=1")["status"] == "unverified");
  check_has(shell.run(check + "-D SIMULATED=1 -D REAL=2").out, {"driver", "a[0] is 2"});
}

}  // namespace
}  // namespace cldyno
