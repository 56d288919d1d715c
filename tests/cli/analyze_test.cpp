// `peaks`, `analyze` and their pages, on the real device. Nothing here depends on a time.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// Measuring the ceilings takes seconds, so these tests share a home.
const Shell& with_peaks() {
  static const Shell shell;
  static const Ran measured =
      shell.run("peaks --json peaks.json --csv peaks.csv --html peaks.html");
  REQUIRE_MESSAGE(measured.code == 0, measured.err);
  return shell;
}

TEST_CASE("peaks gives every ceiling, and later runs are compared with them") {
  const Shell& shell = with_peaks();
  const Json peaks = Json::parse(shell.read("peaks.json"))["peaks"];
  REQUIRE(peaks.size() == 2);
  for (const Json& device : peaks) {
    CHECK(device["flops_per_second"].size() == 6);
    for (const Json& cache : device["device"]["caches"])
      CHECK(device["bytes_per_second"][cache["name"].get<std::string>()] > 0);
    CHECK(device["launch_seconds"]["interval"] > 0);
  }
  for (const char* name : {"local", "DRAM", "upload", "download"})
    CHECK(peaks[0]["bytes_per_second"][name] > 0);
  check_has(shell.read("peaks.csv"), {"openmp", "fma_double", "flops_per_second"});

  const Json result = shell.result("run triad 1000 --device openmp --cold-caches");
  CHECK(result["limit"] == "DRAM");
  CHECK(result["traffic"]["DRAM"]["source"] == "declared");
  CHECK(result["share_of_limit"].get<double>() ==
        doctest::Approx(result["rates"]["bytes_per_second"].get<double>() /
                        peaks[1]["bytes_per_second"]["DRAM"].get<double>()));
  CHECK(Shell().result("run triad 1000 --device openmp")["share_of_limit"].is_null());
}

TEST_CASE("ceilings from a busy machine are flagged, and never replace better ones") {
  const Shell shell;
  const std::string pinned = "taskset -cp \"$(taskset -cp $$ | grep -o '[0-9]*$')\" $$; ";
  const std::string peaks = "cldyno peaks --device openmp --json p.json";
  const auto stored = [&] { return Json::parse(shell.read("p.json"))["peaks"][0]; };
  // The probes share one core with a loop.
  const Ran busy = shell.script(pinned + "while :; do :; done & " + peaks + "; kill $!");
  CHECK(stored()["busy"] == true);
  check_has(busy.err, {"while other programs ran"});
  check_has(shell.script(pinned + "cldyno run triad 1000 --device openmp").err,
            {"while other programs ran"});

  const Ran slower = shell.script(pinned +
                                  "sed -i -E 's/busy = true/busy = false/; s/e[+][0-9]+/e+14/' "
                                  "\"$XDG_CACHE_HOME\"/cldyno/peaks/*.toml; " +
                                  peaks);
  check_has(slower.err, {"the better of each is kept"});
  CHECK(stored()["bytes_per_second"]["DRAM"] >= 1e14);
  CHECK(stored()["busy"] == false);
}

TEST_CASE("the simulation computes what the device does") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("clang")) return;
  // The checksum of many built-in functions becomes a loop's trip count.
  shell.write("k.cl", R"(
typedef struct { float a[5]; int b; } Record;
#define I(x) h = h * 31 + (uint)(x)
#define F(x) I(convert_int_rte((x) * 64))
__kernel void k(__global uint* out, __global volatile uint* sink, __global float* f, __global Record* records,
                __local int* shared, float4 v, int n) {
  __local float tile[8];
  __local int counter;
  const int id = get_local_id(0);
  uint h = 0;
  if (id == 0) counter = 0;
  event_t copied = async_work_group_copy(tile, f, 8, 0);
  wait_group_events(1, &copied);
  shared[id] = id * n;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&counter, id);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) != 5) return;
  records[1] = records[0];
  const int4 k = (int4)(n, -n, 300, 1 << 30);
  float whole;
  I(counter); I(shared[3]); F(tile[7]); F(vload4(0, f + 1).w); F(vload3(1, f).x); I(get_num_groups(0));
  F(sqrt(v.x)); F(pow(v, v).y); F(native_exp(v.z) / 8); F(dot(v, v)); F(length(v.xyz)); F(cross(v, v.wzyx).y);
  F(mix(v, v.yzwx, 0.25f).z); F(clamp(v, 0.0f, 1.0f).w); F(fract(v.y, &whole)); F(whole); F(fma(v.x, v.y, v.z));
  F(smoothstep(0.0f, 4.0f, v.x)); F(select(v, -v, k < 0).y); I(isless(v, 1.0f + v.yxwz).x); I(any(k)); I(all(k));
  I(convert_uchar4_sat(k).z); I(convert_uchar4_sat(k).y); I(convert_int_rtn(v.w)); I(add_sat(k, k).w);
  I(mul_hi(k.w, k.y)); I(rotate((uchar)n, (uchar)7)); I(clz((short)n)); I(popcount(k.y)); I(abs(k).y);
  I(mad24(n, n, 3)); I(min((uint)k.y, 9u)); I(hadd(k.w, k.w)); F(shuffle(v, (uint2)(3, 0)).x); F(sin((double)v.x));
  vstore_half(v.y, 0, (__global half*)(f + 8));
  F(vload_half(0, (__global half*)(f + 8)));
  out[0] = h % 9973 + 2;
  for (int i = h % 9973 + 2; i > 0; --i) *sink = i;
})");
  const Json result = shell.result(
      "analyze k.cl --global 8 --local 4 out=zeros:1 sink=zeros:1 f=iota:16 records=zeros:2 "
      "shared=local:4 'v=(2,2.5,3,-1.5)' n=7");
  REQUIRE(result["analysis"]["counts"].is_object());
  CHECK(result["analysis"]["counts"]["loops"].back()["trips"] == result["outputs"]["out"]["max"]);
  CHECK(result["analysis"]["counts"]["barriers"] == 3 * 8);
}

TEST_CASE("the simulation reads and writes images as the device does, and counts their pixels") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(
typedef struct { float2 at; int scale; } Probe;
__constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
__kernel void halve(__read_only image2d_t src, __write_only image2d_t mid) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(mid, at, read_imagef(src, edge, at + (int2)(1, 0)) / 2);
}
__kernel void look(__read_only image2d_t mid, sampler_t s, __read_only image3d_t counts, Probe probe,
                   __global uint* out, __global volatile uint* sink, __global int* none) {
  const Probe copy = probe;
  out[0] = read_imagef(mid, s, copy.at).y * copy.scale + read_imageui(counts, (int4)(1, 1, 1, 0)).x +
           get_image_height(mid) + get_global_offset(0) + (none == 0);
  for (int i = out[0]; i > 0; --i) *sink = i;
})");
  const Json result = shell.result(
      "analyze k.cl --entry halve --entry look --global 8,4 --global 1 --offset 0,0 --offset 3 "
      "src=iota --image src=rgba,float "
      "'counts=iota:(2,2,2)' --image counts=rgba,unsigned_int8 s=sampler:linear+repeat+normalized "
      "'probe={at=(1.25,0.5),scale=8}' out=zeros:1 sink=zeros:1 none=null");
  const Json& counts = result["analysis"]["counts"];
  REQUIRE(counts.is_object());
  // The sampler averages the pixels 10, 11, 18 and 19 of src, halved.
  CHECK(result["outputs"]["out"]["max"] == 58 + 7 + 4 + 3 + 1);
  CHECK(counts["loops"].back()["trips"] == 73);
  CHECK(counts["loads"] == 32 + 4 + 1);
}

TEST_CASE("a vector sum is not called scalar for adding up its lanes at the end") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("clang")) return;
  shell.write("lanes.cl",
              R"(__kernel void k(__global const float16* x, __global float* out, int n) {
  float16 s = 0;
  for (int i = 0; i < n; ++i) s += x[i % 64];
  out[0] = s.s0 + s.s1 + s.s2 + s.s3 + s.s4 + s.s5 + s.s6 + s.s7 + s.s8 + s.s9 + s.sa + s.sb + s.sc + s.sd + s.se + s.sf;
})");
  const Json result =
      shell.result("analyze lanes.cl n=100000 x=random:64 out=zeros:1 --global 1 --samples 1");
  REQUIRE_FALSE(result["findings"].empty());
  for (const Json& finding : result["findings"]) CHECK(finding["rule"] != "vectorise");
}

TEST_CASE("the most intricate built-in kernels can be simulated") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("clang")) return;
  for (const std::string target :
       {"iso3dfd --kernel 5_local --kernel 6_gpu --kernel 6_cpu",
        "modulate --kernel v6_unroll --kernel v7_stream", "acosh --kernel float16", "shot"}) {
    const Json report = shell.report("analyze " + target + " --preset check --device cpu");
    for (const Json& result : report["results"]) {
      INFO(target, report["notices"].dump());
      CHECK(result["traffic"]["L1"]["source"] == "simulated");
      CHECK(result["traffic"]["L1"]["bytes"] >= result["analysis"]["counts"]["compulsory_bytes"]);
      CHECK_FALSE(result["findings"][0]["text"].get<std::string>().empty());
    }
  }
}

TEST_CASE("the driver's code is read also when the build cache holds another work-group size") {
  const Shell& shell = with_peaks();
  shell.write("add.cl", "__kernel void add(__global float* a) { a[get_global_id(0)] += 1; }");
  const Ran ran = shell.script(
      "export CLDYNO_CACHE_KIB=9999; cldyno run add.cl --global 64 --local 8 >&2 && cldyno analyze "
      "add.cl --global 64 --local 16 --samples 1 --json -");
  const Json result = Json::parse(ran.out)["results"][0];
  CHECK(result["build_cache"] == "hit");
  CHECK(result["analysis"]["code"]["instructions"] > 0);
}

TEST_CASE("what cannot be simulated is analysed from its declared figures") {
  const Shell& shell = with_peaks();
  const Ran ran =
      shell.script("CLDYNO_CLANG=none cldyno analyze triad 1000 --samples 1 --device cpu");
  CHECK(ran.code == 0);
  check_has(ran.err, {"is not simulated", "CLDYNO_CLANG"});
  check_has(ran.out, {"declared"});
  shell.refuses("analyze triad --simulate-caches L4=1M", 2, {"L2=512K"});
  shell.refuses("analyze triad --simulate-caches L1=0", 2, {"from 1K"});
  shell.refuses("peaks --threads 0", 2, {"--threads"});
}

TEST_CASE("a page opens a long file at its hot lines, and folds the rest") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", std::string(100, '\n') +
                          R"(__kernel void k(__global const float* a, __global float* b) {
  float sum = 0;
  for (int i = 0; i < 99; ++i) sum += a[get_global_id(0) + i];
  b[get_global_id(0)] = sum;
})" + std::string(50, '\n'));
  REQUIRE(shell.run("analyze k.cl a=random:2000 --global 1024 --samples 1 --html page.html").code ==
          0);
  check_has(shell.read("page.html"),
            {R"(>99%</span><span class="fraction c0")", R"(<a href="#line-0-0-103">k.cl:103</a>)",
             "<summary>lines 1 to 99</summary>", "<summary>Assembly</summary>",
             R"(<details class="card"><summary>Where )"});
}

TEST_CASE("a page shows everything, in light and dark, and keeps text as text") {
  const Shell& shell = with_peaks();
  if (!shell.has_program("chromium") || !shell.has_program("clang")) return;
  shell.write_stencil("<marquee>.cl", "/* last */", "/* </code><script>alert(1)</script> */");
  const Ran ran = shell.run(
      "analyze iso3dfd nx=16,48 ny=8 nz=8 steps=2 --kernel '<marquee>.cl' --kernel 3_reordered "
      "--kernel 6_tuned --cold-caches --samples 3 --html page.html --json page.json");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const Json light = shell.browse("page_probe.html");
  for (const Json& window : light) {
    CHECK(window["overflow"] == 0);
    check_has(window["headings"],
              {"Summary|Speed|Hot lines|Memory|Roofline|Sizes|Source|Output|About this run"});
    check_has(window["text"],
              {"<marquee>", "</code><script>alert(1)</script>", "unit stride", "M::load"});
    CHECK(window["foreign"] == 0);
    CHECK(window["dead_links"] == 0);
    CHECK(window["dots_without_l1"] == window["dots"].get<int>() - 6);
    CHECK(window["pictures"] == 6);
    for (const char* part : {"bars", "spans", "notes", "links"}) CHECK(window[part] >= 6);
  }
  const Json dark = shell.browse("page_probe.html", true);
  CHECK(light[0]["background"] == "rgb(255, 255, 255)");
  CHECK(dark[0]["background"] == "rgb(16, 20, 25)");
  CHECK(dark[0]["ink"] != light[0]["ink"]);

  // A saved report renders as the live one did.
  CHECK(shell.run("report page.json --html again.html --json again.json").out == ran.out);
  CHECK(shell.read("again.html") == shell.read("page.html"));
  CHECK(shell.read("again.json") == shell.read("page.json"));

  // Estimated speedups depend on timings, so the finding is edited to get the longest badge.
  Json report = Json::parse(shell.read("page.json"));
  report["results"][0]["findings"][0].update({{"rule", "build"}, {"gain", 88.8}, {"scope", "run"}});
  shell.write("page.json", report.dump());
  REQUIRE(shell.run("report page.json --html page.html").code == 0);
  CHECK(shell.browse("page_probe.html")[0]["overflow"] == 0);
}

}  // namespace
}  // namespace cldyno
