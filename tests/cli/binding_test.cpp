// A standalone kernel's arguments are bound from its signature.
#include "helpers/program.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using Values = std::vector<double>;
const std::string on_cpu = " --device cpu ";

TEST_CASE("every scalar type, and vectors of each length, by value") {
  const Shell shell;
  shell.write("all.cl", R"(
    #define INDEX unsigned short
    typedef enum { red, green } Colour;
    typedef float3 Point;
    __kernel void all(__global double* out, char a, uchar b, short c, INDEX d, int e, uint f, long g, ulong h, float i,
                      double j, Colour k, int2 l, Point m, uchar4 n, float8 o, short16 p, int steps, int step) {
      const double all[] = {a, b, c, d, e, f, g, h & 0xFF, i, j, k, l.y, m.z, n.w, o.s7, p.sF, steps, step};
      for (int at = 0; at < 18; ++at) out[at] = all[at];
    })");
  const std::string run =
      "run all.cl --global 1 out=zeros:18 a=-128 b=255 c=-3 d=65535 f=4e9 g=-5000000000 "
      "h=0xFFFFFFFFFFFFFFFE "
      "i=1/2 j=0.1 k=1 'l=(1,2*b)' 'm=(1,2,1/4)' n=9 'o=(1,2,3,4,5,6,7,8)' p=-1 steps=7 step=8" +
      on_cpu;
  CHECK(shell.result(run + "e=-2e9 --save out=out.npy")["steps"] == 1);
  CHECK(shell.read_array("out.npy") ==
        Values{-128, 255, -3, 65535, -2e9, 4e9, -5e9, 254, 0.5, 0.1, 1, 510, 0.25, 9, 8, -1, 7, 8});
  CHECK(shell.result(replaced(run, "j=0.1", "j=2") +
                     "e=1 --write-workload all.toml")["variables"]["j"] == 2);
  CHECK(shell.result("run all.toml j=1/4" + on_cpu)["variables"]["j"] == 0.25);
  shell.refuses(run + "e=1.5", 2, {"argument 'e'", "1.5 does not fit the type int"});
  shell.refuses(run + "e=3e9", 2, {"3000000000 does not fit the type int"});
  shell.refuses(run + "'e=(1,2)'", 2, {"int takes 1 value, not 2"});
  shell.refuses(run + "e=random:4", 2, {"no pointer"});
  shell.refuses(run + "e=1 stesp=3", 2, {"nothing uses 'stesp'", "did you mean 'step"});
}

TEST_CASE("constant, local, half and three-lane buffers, with a required work-group size") {
  const Shell shell;
  shell.write("sub dir/types.h", "typedef half Small;");
  shell.write("sub dir/k.cl", R"(#include "types.h"
    __kernel __attribute__((reqd_work_group_size(2, 1, 1)))
    void k(__global float3* points, __global Small* halves, __constant int* table, __local int* shared) {
      const int i = get_global_id(0), l = get_local_id(0);
      shared[l] = table[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      points[i] += (float3)(shared[1 - l], 0, vload_half(i, halves));
      vstore_half(i + 0.25f, i, halves);
    })");
  shell.write_npy("points.npy", {2, 3}, {10, 20, 30, 40, 50, 60});
  const std::string run =
      "run 'sub dir/k.cl' --global 2 points=@points.npy halves=0.5 table=iota" + on_cpu;
  const Json result = shell.result(
      run + "shared=local:2 --save points=out.npy --save halves=halves.npy --save points=out.raw");
  CHECK(result["local"] == Json{2});
  CHECK(shell.read_array("out.npy") == Values{11, 20, 30.5, 40, 50, 60.5});
  CHECK(shell.read_array("halves.npy") == Values{0.25, 1.25});
  CHECK(shell.read("out.raw").size() == 32);
  shell.refuses(run + "shared=local:1e9", 5, {"3.73 GiB of local memory"});
  shell.refuses(run + "shared=2", 2, {"shared=local:"});
  shell.refuses(run + "shared=local:2 --local 1", 2, {"reqd_work_group_size 2"});
}

TEST_CASE("structs by value and in buffers have the device's sizes") {
  struct Body {
    float mass;
    std::int32_t padding;
    double place;
  };
  const auto bytes_of = [](const std::vector<Body>& bodies) {
    return std::string(reinterpret_cast<const char*>(bodies.data()), bodies.size() * sizeof(Body));
  };
  const Shell shell;
  shell.write("k.cl", R"(struct Body { float mass; double place; };
    __kernel void move(__global struct Body* bodies, struct Body by) { bodies[get_global_id(0)].place += by.mass * by.place; })");
  shell.write("bodies.raw", bytes_of({{1, 0, 2}, {3, 0, 4}}));
  shell.write("by.dat", bytes_of({{2, 0, 5}}));
  shell.write("short.raw", std::string(12, 'x'));
  const std::string run = "run k.cl --global 2" + on_cpu;
  CHECK(shell.result(run + "bodies=@bodies.raw by=@by.dat --save bodies=out.raw")["status"] ==
        "unverified");
  CHECK(shell.read("out.raw") == bytes_of({{1, 0, 12}, {3, 0, 14}}));
  CHECK(
      shell.result(
          run +
          "bodies=@bodies.raw by=@by.dat --expect bodies=out.raw --type bodies=double")["status"] ==
      "ok");
  shell.refuses(run + "bodies=@bodies.raw by=zeros --expect bodies=out.raw", 1,
                {"bodies.place[0] is 2, expected 12"});
  shell.refuses(run + "bodies=@bodies.raw by=@short.raw", 2,
                {"has 12 bytes", "has 16 on this device"});
  shell.refuses(run + "bodies=@short.raw by=zeros", 2, {"has 12 bytes", "has 16"});
  shell.refuses(run + "bodies=zeros:1 by=@by.dat", 1, {"past the end of bodies: at element 1 "});
}

TEST_CASE("a file with several kernels needs --entry") {
  const Shell shell;
  shell.write("k.cl", "__kernel void first(int n) {}\n__kernel void second(int n) {}");
  shell.refuses("run k.cl --global 1" + on_cpu, 2, {"several kernels", "--entry"});
}

TEST_CASE("missing values give a command that runs, and every assumption is printed") {
  const Shell shell;
  shell.write("my k.cl",
              R"(__kernel void k(__global float* a, __local float* tmp, float gain, int w) {
      a[get_global_id(1) * w + get_global_id(0)] *= gain; })");
  const Ran refused = shell.run("run 'my k.cl' --samples 1 --save a=a.png" + on_cpu);
  CHECK(refused.code == 2);
  check_has(refused.err, {"tmp (__local float), gain (float), w (int), --global"});
  const Ran pasted = shell.script(lines_of(refused.err).back());
  CHECK_MESSAGE(pasted.code == 0, pasted.err);
  check_has(pasted.err, {"a is not bound", "one float for each work-item", "random(-1, 1)"});
  check_has(pasted.out, {"unverified", "256 x 256 work-items", "the driver's choice"});
  shell.refuses("compare 'my k.cl' w=4,8 gain=1 tmp=local:1 --global w,w" + on_cpu, 2,
                {"global size varies", "a=random:COUNT"});
}

constexpr const char* stepping = R"(
  __kernel void start(__global int* in) { in[get_global_id(0)] = 100; }
  __kernel void add(__global const int* in, __global int* out, int t) { out[get_global_id(0)] = in[get_global_id(0)] + t; }
  __kernel void count(__global const int* out, __global int* log, int t) { log[t / 2] += out[1]; }
  __kernel void total(__global int* log) { log[3] = log[0] + log[1] + log[2]; })";

TEST_CASE("a sequence steps over shared buffers, from the same inputs in every sample") {
  const Shell shell;
  shell.write("k.cl", stepping);
  const std::string run =
      "run k.cl --entry add --global 2 --entry count --global 1 in=iota:2 out=zeros:2 log=zeros:3 "
      "twice=2*step t=twice --steps 3 --swap in,out --samples 4" +
      on_cpu;
  const Json result =
      shell.result(run + "--save in=in.npy --save log=log.npy --write-workload sub.toml");
  CHECK(result["entries"] == Json{"add", "count"});
  CHECK(shell.read_array("in.npy") == Values{6, 7});
  CHECK(shell.read_array("log.npy") == Values{1, 3, 7});

  const Json again = shell.result("run sub.toml --save log=again.npy" + on_cpu);
  CHECK(shell.read("again.npy") == shell.read("log.npy"));
  const auto untimed = [](Json launches) {
    for (Json& launch : launches) launch.erase("seconds");
    return launches;
  };
  CHECK(untimed(again["launches"]) == untimed(result["launches"]));
  shell.refuses("run k.cl --entry start --global step+1" + on_cpu, 2,
                {"only a kernel's arguments can change with 'step'"});
}

TEST_CASE("a workload has launches that run once, each with its geometry and arguments") {
  const Shell shell;
  shell.write("deep/k.cl", stepping);
  shell.write("deep/w.toml", R"(format = 1
    steps = 3
    swap = ["in", "out"]
    global = [2]
    items = 2
    bytes = 8
    launch = [{ entry = "start", once = true }, { entry = "add", arguments = { t = "step + 1" } },
              { entry = "count", global = [1], arguments = { t = "2 * step", log = "sums" } },
              { entry = "total", global = [1], once = true, arguments = { log = "sums" } }]
    buffers.in = { type = "int", shape = [2] }
    buffers.out = { like = "in" }
    buffers.sums = { type = "int", shape = [4], fill = 0 })");
  const std::string run = "run deep/w.toml --samples 3" + on_cpu;
  CHECK(shell.result(run + "--save sums=a.npy")["rates"]["bytes_per_second"] > 0);
  CHECK(shell.read_array("a.npy") == Values{101, 103, 106, 310});
  CHECK(shell.result(run + "--expect sums=a.npy --buffers copied")["status"] == "ok");
}

TEST_CASE("a built-in workload, written out, is the same experiment") {
  const Shell shell;
  for (const std::string command :
       {"iso3dfd 9 8 7 h=25 --steps 2 --preset pulse --kernel 3_linear -D WX=8 --device cpu",
        "vecadd 9 --device openmp"}) {
    const Json first = shell.result("run " + command + " --write-workload w.toml");
    const Json second = shell.result("run w.toml " + command.substr(command.find("--device")));
    CHECK(second["status"] == "ok");
    for (const char* field : {"workload", "kernel", "variables", "params", "outputs", "steps"})
      CHECK(second[field] == first[field]);
  }
}

TEST_CASE("the compiler gets a source's own bytes") {
  const Shell shell;
  const auto size_of_literal = [&](const std::string& letter) {
    shell.write("k.cl", "__kernel void k(__global int* a) { a[0] = sizeof \"" + letter + "\"; }");
    return shell.result("run k.cl --global 1" + on_cpu);
  };
  const Json latin1 = size_of_literal("\xE9");
  const Json utf8 = size_of_literal("\xC3\xA9");
  CHECK(latin1["outputs"]["a"]["min"] == 2);
  CHECK(utf8["outputs"]["a"]["min"] == 3);
  // Stored winners are found by this hash, which has always been of the text as UTF-8.
  CHECK(latin1["provenance"]["source_hash"] == utf8["provenance"]["source_hash"]);
}

TEST_CASE("sources as editors save them give the same result") {
  const Shell shell;
  const std::string source =
      "/* cldyno\r\n# caf\xE9\r\nglobal = [2]\r\n*/\r\n__kernel void k(__global int* a) {\r\n "
      "a[get_global_id(0)] = 7; }";
  std::string wide = "\xFF\xFE";
  for (const char c : source) wide += {c, '\0'};
  for (const std::string& bytes : {source, "\xEF\xBB\xBF" + as_utf8(source), wide}) {
    shell.write("d\xC3\xA9j\xC3\xA0 vu/k.cl", bytes);
    CHECK(shell.result("run d*/k.cl" + on_cpu)["outputs"]["a"]["min"] == 7);
  }
}

TEST_CASE("an argument may have the name of an option, and an alias stands for its buffer") {
  const Shell shell;
  shell.write("k.cl",
              "__kernel void k(__global float* a, __global float* b, int steps) {\n"
              "  b[get_global_id(0)] = a[get_global_id(0)] + steps; }");
  shell.write_npy("x.npy", {2}, {11.001F, 11});
  const std::string run =
      "run k.cl a=1:2 b=alias:a steps=5 --steps 2 --global 2 --device cpu --samples 1 --expect "
      "b=x.npy ";
  CHECK(shell.result(run + "--rtol b=1e-3")["status"] == "ok");
  CHECK(shell.result(run + "--rtol b=1e-6", 1)["status"] == "wrong");
}

TEST_CASE("a workload's reference is no kernel of it, and a written workload keeps --expect") {
  const Shell shell;
  const std::string kernel = "__kernel void k(__global float* y) { y[get_global_id(0)] = 3; }";
  const std::string workload =
      "format = 1\nglobal = [2]\nbuffers.y = { type = 'float', shape = [2] }\n";
  shell.write("w/a.cl", kernel);
  shell.write("w/workload.toml", workload);
  shell.write_npy("y.npy", {2}, {3, 3});
  REQUIRE(
      shell.run("run w --device cpu --samples 1 --expect y=y.npy --write-workload out.toml").code ==
      0);
  CHECK(shell.result("run out.toml --device cpu --samples 1")["status"] == "ok");
  shell.write("w/ref.cl", "__kernel void k(__global float* y) { y[get_global_id(0)] = 1 + 2; }");
  shell.write("w/workload.toml", workload + "verify = { outputs = ['y'], reference = './ref.cl' }");
  CHECK(shell.result("run w --device cpu --samples 1")["kernel"] == "a");
}

}  // namespace
}  // namespace cldyno
