// What the checker finds, and the language that the simulator takes.
#include "helpers/program.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"
#include "workload/document.hpp"

namespace cldyno {
namespace {

// With no driver, nothing is built but for the simulator, and sub-groups have 32 work-items.
Ran check_alone(const Shell& shell, const std::string& arguments) {
  return shell.script("mkdir -p none; OCL_ICD_FILENAMES= OCL_ICD_VENDORS=none cldyno check " +
                      arguments);
}

TEST_CASE("each planted fault is found on its line, and its kernel is clean without it") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  const std::string path = SOURCE_FOLDER "/tools/kernels/faults.toml";
  const Node cases = parse_document(read_text(path), path);
  CHECK(cases.members().size() >= 60);
  for (const Node& planted : cases.members()) {
    shell.write("k.cl", planted["source"].string());
    const Ran ran =
        check_alone(shell, "k.cl -D FAULT=0,1 --json - " + planted["arguments"].string());
    REQUIRE_MESSAGE(ran.code == 1, ran.err, ran.out);
    const Json results = Json::parse(ran.out)["results"];
    CHECK_MESSAGE(results[0].at("check")["faults"].empty(), results[0]["check"].dump());
    const std::string array = planted["array"].string();
    const auto is_planted = [&, kind = planted["kind"].string()](const Json& fault) {
      return fault["kind"] == kind && (array.empty() || fault["array"] == array) &&
             fault["source"].get<std::string>().ends_with("// here");
    };
    const Json faults = results[1].at("check")["faults"];
    CHECK_MESSAGE(std::any_of(faults.begin(), faults.end(), is_planted), faults.dump());
  }
}

TEST_CASE("idioms that only look like faults raise no alarm") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  for (const char* body :
       {"int v = g == 100 ? 5 : 0; if (v > *a) atomic_max(a, v);",
        "local int t[64]; t[l] = 1; int seen; "
        "do seen = *a; while (atomic_cmpxchg(a, seen, seen + t[l] + b[0]) != seen);",
        "global int4* p = (global int4*)a; p[g].w = g + p[g ^ 1].x + p[g ^ 2].xyz.y;",
        "a[l] = l + 1; barrier(CLK_GLOBAL_MEM_FENCE); b[g] = a[63 - l];",
        "struct S { struct { char c; int i; } p[2]; } s; s.p[0].c = s.p[1].c = 1; "
        "s.p[0].i = s.p[1].i = g; ((global struct S*)a)[g] = s;",
        "local int lock; if (l == 0) lock = 0; barrier(CLK_LOCAL_MEM_FENCE); "
        "while (atomic_cmpxchg(&lock, 0, 1)) {} ++a[g / 64]; "
        "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); atomic_xchg(&lock, 0);",
        "local int last, all[256]; a[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); "
        "if (l == 0) last = atomic_inc(b) == 3; barrier(CLK_LOCAL_MEM_FENCE); if (!last) return; "
        "event_t e = async_work_group_copy(all, a, 256, 0); wait_group_events(1, &e); "
        "b[1 + l] = all[4 * l];"}) {
    shell.write("k.cl", fmt::format("kernel void k(global int* a, global int* b) {{ "
                                    "int g = get_global_id(0), l = get_local_id(0); {} }}",
                                    body));
    const Ran ran = check_alone(shell, "k.cl a=zeros:1024 b=zeros:256 --global 256 --local 64");
    CHECK_MESSAGE(ran.code == 0, ran.out, ran.err);
  }
}

// Each work-item stores the line of a claim that fails, or 1. The groups have 40 and 10 work-items.
constexpr const char* modern_kernel = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLAIM(test) if (!(test)) failed = __LINE__;
global atomic_int calls = 5;
constant int primes[] = {2, 3, 5};
int space_of(int* p) { return to_global(p) ? 1 : to_local(p) ? 2 : to_private(p) ? 3 : 0; }
kernel void k(global int* out) {
  local int shared[2];
  int failed = 1, own = 0;
  const int l = get_local_id(0), n = get_local_size(0), lane = get_sub_group_local_id();
  const int width = get_max_sub_group_size(), size = get_sub_group_size();
  CLAIM(n == min(40, 50 - 40 * (int)get_group_id(0)) && get_enqueued_local_size(0) == 40)
  CLAIM(work_group_reduce_add(l) == n * (n - 1) / 2)
  CLAIM(work_group_scan_exclusive_min(9.f - l) == (l == 0 ? INFINITY : 10 - l))
  CLAIM(work_group_scan_inclusive_max((ulong)l << 40) == (ulong)l << 40)
  CLAIM(work_group_broadcast(l * l, 3) == 9)
  CLAIM(work_group_any(l == 7) + work_group_all(l < 7) == 1)
  CLAIM(lane == l % width && size == min(width, n - l + lane))
  CLAIM(get_num_sub_groups() == (n + width - 1) / width && get_sub_group_id() == l / width)
  CLAIM(sub_group_scan_exclusive_add(2) == 2 * lane)
  CLAIM(sub_group_reduce_max((half)lane) == size - 1)
  CLAIM(sub_group_shuffle_xor(l, 1) == (l ^ 1))
  CLAIM(sub_group_clustered_reduce_add(lane, 2) == (lane | 1) * 2 - 1)
  CLAIM(sub_group_ballot(lane < 3).x == 7)
  if (lane % 2) {
    CLAIM(sub_group_non_uniform_scan_inclusive_add(1) == lane / 2 + 1)
    CLAIM(sub_group_elect() == (lane == 1))
    CLAIM(sub_group_broadcast_first(lane) == 1)
  }
  CLAIM(space_of(out) == 1 && space_of(shared) == 2 && space_of(&own) == 3)
  CLAIM(atomic_fetch_add(&calls, 1) >= 5 && primes[l % 3] == l % 3 + 2 + (l % 3 == 2))
  CLAIM(!atomic_compare_exchange_strong(&calls, &own, 0) && own > 5)
  CLAIM((half)2048 + (half)(l >= 0) == 2048)
  const int zero = n - get_local_size(0);
  CLAIM(l / zero != 12345 && INT_MIN / (zero - 1) != 12345 && 7 / (zero - 1) == -7)
  CLAIM(convert_float_rtz(16777219 + zero) == 16777218 && convert_float_rtn(zero - 16777217) == -16777218)
  CLAIM(convert_float_rtp(1 + 1e-12 + zero) > 1 && length((half4)(200 + zero)) == 400)
  float whole;
  CLAIM(fract(zero - 1e-10f, &whole) < 1 && mad_sat(ULONG_MAX, ULONG_MAX, (ulong)zero) == ULONG_MAX)
  ushort bits;
  vstore_half_rtz(2051.f, zero, (half*)&bits);
  CLAIM(vload_half(0, (half*)&bits) == 2050)
  for (int i = 0; i < 2; ++i) {
    CLAIM(popcount(sub_group_ballot(1).x) == size)
    if (lane % 2) CLAIM(sub_group_non_uniform_reduce_add(2) == size)
  }
  out[get_global_id(0)] = failed;
})";

TEST_CASE("the simulator computes the functions of OpenCL C 2.0 and its extensions") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", modern_kernel);
  shell.write_npy("ones.npy", {50}, std::vector<float>(50, 1));
  const Ran ran = check_alone(
      shell,
      "k.cl --global 50 --local 40 --build-options=-cl-std=CL2.0 --expect out=ones.npy --strict");
  CHECK_MESSAGE(ran.code == 0, ran.out, ran.err);
}

TEST_CASE("analyze counts generic accesses by their memory, across sub-group functions and C++") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.clcpp", R"(template <class T> T at(const T* p, int i) { return p[i]; }
      kernel void k(global const float* x, global float* y) {
        local float tile[64];
        const int l = get_local_id(0);
        tile[l] = sub_group_reduce_add(at(x, get_global_id(0)));
        [] { work_group_barrier(CLK_LOCAL_MEM_FENCE); }();
        y[get_global_id(0)] = work_group_reduce_max(at(tile, 63 - l)); })");
  const Ran ran =
      shell.run("analyze k.clcpp --global 4096 --local 64 --simulate-device a770 --json -");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  std::map<std::string, double> counts;
  const Json report = Json::parse(ran.out);
  for (const Json& access : report["results"][0]["analysis"]["counts"].at("accesses"))
    counts[access["space"]] += access["count"].get<double>();
  CHECK(counts == std::map<std::string, double>{{"global", 8192}, {"local", 8192}});
  shell.write("k.clcpp", "kernel void k(global int* y) { [] { barrier(0); }(); *y = 1; }");
  CHECK(check_alone(shell, "k.clcpp --global 64").code == 0);
}

TEST_CASE("a race between threads of the checker names the work-items of both sides") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(kernel void k(global uchar* a, global uchar* flag) {
      const size_t i = get_global_id(0);
      *flag = 1;
      a[i == 3000017 ? 2000003 : i] = i * *flag; })");
  const Ran ran = check_alone(shell, "k.cl flag=zeros:1 --global 4000000 --local 100 --budget 100");
  check_has(ran.out, {"write-write data race at a[2000003]", "different work-groups", "(3000017)",
                      "(2000003)", "1 fault; checked the whole launch"});
}

}  // namespace
}  // namespace cldyno
