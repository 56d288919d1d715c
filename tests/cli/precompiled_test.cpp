// `compile`, precompiled files and routes.
#include "workload/precompiled.hpp"
#include "helpers/program.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr const char* scaled = R"(/* cldyno
global = ["n"]
local = ["W"]
define.N = "n"
tune.W.default = 4
*/
#include "factor.h"
typedef float real;
typedef struct { char tag; long offset; } Extra;
__kernel void scale(__global real* out, __global const real* in, uint shift, Extra extra) {
  const int i = get_global_id(0);
  out[i] = FACTOR * in[N - 1 - i] + shift + extra.offset + MORE;
}
)";
const std::string values = " n=8 shift=1 extra=zeros in=iota --device cpu --save out=out.npy ";
const std::vector<double> scaled_result{32, 29, 26, 23, 20, 17, 14, 11};

struct Compiling : Shell {
  Compiling() {
    write("scale.cl", scaled);
    write("factor.h", "#define FACTOR 3");
  }
  void compile(const std::string& options) const {
    const Ran ran = run("compile scale.cl n=8 -D MORE=10 " + options);
    REQUIRE_MESSAGE(ran.code == 0, ran.err);
  }
  [[nodiscard]] bool can_take(const std::string& route) const {
    return route == "binary" ||
           (has_program("clang") && (route == "spir" || has_program("llvm-spirv")) &&
            device_has(route));
  }
  // A file is read once in a process, so each result needs a name of its own.
  std::vector<double> output() {
    const std::string name = fmt::format("out{}.npy", ++outputs);
    std::filesystem::rename(path("out.npy"), path(name));
    return read_array(name);
  }
  int outputs = 0;
};

TEST_CASE("a precompiled file of each kind runs with no source at hand") {
  for (const std::string route : {"binary", "spirv", "spir"}) {
    INFO(route);
    Compiling shell;
    if (!shell.can_take(route)) continue;
    shell.compile("--emit " + route + (route == "binary" ? " --device cpu" : ""));
    CHECK(shell.script("rm scale.cl factor.h").code == 0);
    const Json result = shell.result("run scale.clb" + values);
    CHECK(result["route"] == route);
    CHECK(result["params"] == Json{{"MORE", 10}, {"W", 4}});
    CHECK(shell.output() == scaled_result);
  }
}

TEST_CASE("every route gives the same output, and start-up latency is timed cold and cached") {
  const Compiling shell;
  std::string routes = "source";
  for (const std::string route : {"binary", "spirv", "spir"}) {
    if (shell.can_take(route)) routes += "," + route;
  }
  const Json results = shell.report(
      "compare iso3dfd 9 8 7 2 --device cpu --kernel 3_linear --route " + routes)["results"];
  REQUIRE(results.size() == split_list(routes).size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    CHECK(results[i]["status"] == "ok");
    CHECK(results[i]["route"] == split_list(routes)[i]);
    CHECK(results[i]["seconds"]["first_result_warm"] > 0);
    CHECK((i == 0) == (results[i]["id"] == results[0]["id"]));
  }
  CHECK(results[1]["outputs"] == results[0]["outputs"]);
}

TEST_CASE("PoCL compiles nothing for a binary, whoever chooses the work-group size") {
  const Shell shell;
  if (shell.device()["platform"] != "Portable Computing Language") return;
  shell.write("one.cl", "__kernel void one(__global int* a) { a[get_global_id(0)] = 1; }");
  for (const std::string geometry : {" --global 96", " --global 96 --local 3"}) {
    REQUIRE(shell.run("compile one.cl --emit binary --device cpu" + geometry).code == 0);
    // The kernel's folder then holds only what came with the binary.
    const Ran ran = shell.script(
        R"(rm -rf fresh; POCL_CACHE_DIR=$PWD/fresh cldyno run one.clb --samples 1 >&2 &&
        for code in fresh/*/*/one/*; do grep -qaF "/one/${code##*/}/one.so" one.clb || exit 1; done)");
    CHECK_MESSAGE(ran.code == 0, ran.err);
  }
  shell.refuses("run one.clb --local 2 --samples 1", 0,
                {"no code for work-groups of 2", "--local 2"});
}

TEST_CASE("what contradicts a precompiled file is refused") {
  const Compiling shell;
  shell.compile("--emit binary --device cpu");
  const std::string run = "run scale.clb shift=1 extra=zeros --device cpu ";
  shell.refuses(run, 2, {"needs n", " n=8"});
  shell.refuses(run + "n=16", 2,
                {"N=8 fixed at compile time", "N=16, from n", "compile scale.cl again"});
  shell.refuses(run + "n=8 -D W=2", 2, {"W=4 fixed at compile time"});
  shell.refuses(run + "n=8 -D OTHER", 2, {"compiled without OTHER"});
  shell.refuses(run + "n=8 --build-options -cl-mad-enable", 2,
                {"options fixed at compile time", "-cl-mad-enable"});
  shell.refuses(run + "n=8 --denormals flush", 2, {"options fixed at compile time"});
  shell.refuses(run + "n=8 --route source", 2, {"holds binary"});
  shell.refuses("check scale.clb", 2, {"needs the source"});
  CHECK(shell.result(run + "n=8 -D W=4 -D MORE=10")["status"] == "unverified");
}

TEST_CASE("a damaged file, and another driver's binary, are refused") {
  const Compiling shell;
  shell.compile("--emit binary --device cpu");
  const std::string whole = shell.read("scale.clb");
  shell.write("cut.clb", whole.substr(0, whole.size() / 2));
  shell.refuses("run cut.clb" + values, 2, {"cut.clb is damaged", "it is cut", "compile it again"});
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  shell.write("flipped.clb", flipped);
  shell.refuses("run flipped.clb" + values, 2, {"checksum"});

  Kernel kernel = parse_precompiled(whole, "scale.clb");
  Precompiled foreign = *kernel.precompiled;
  foreign.driver = "0.1";
  kernel.precompiled = std::make_shared<Precompiled>(foreign);
  shell.write("foreign.clb", wrap_precompiled(kernel, "foreign.clb"));
  shell.refuses("run foreign.clb" + values, 5, {"another device or driver", " 0.1", "again here"});

  // Nothing protects a raw binary, so the driver may refuse it or crash.
  shell.write("cut.bin", foreign.payload.substr(0, foreign.payload.size() / 2));
  const Ran ran = shell.run("run cut.bin --global 8 --device cpu");
  CHECK((ran.code >= 3 && ran.code <= 5));
  check_has(ran.err, {"cut.bin", "again"});
}

TEST_CASE("a raw payload takes its arguments from its source, or from their order") {
  const std::map<std::string, std::string> files{
      {"binary", "scale.ir"}, {"spirv", "scale.spv"}, {"spir", "scale.bc"}};
  for (const std::string& route : keys_of(files)) {
    const std::string& file = files.at(route);
    INFO(file);
    Compiling shell;
    if (!shell.can_take(route)) continue;
    shell.compile(fmt::format("--emit {} --raw -o {} --device cpu", route, file));
    CHECK(shell.result(fmt::format("run {} {} --source scale.cl -D MORE=10", file,
                                   values))["route"] == route);
    CHECK(shell.output() == scaled_result);

    shell.write("add.cl",
                "__kernel void add(__global int* a, short b) { a[get_global_id(0)] += b; }");
    REQUIRE(shell.run(fmt::format("compile add.cl --emit {} --raw -o {} --device cpu", route, file))
                .code == 0);
    const std::string run = fmt::format(
        "run {} out=iota by=-2 --global 3 --device cpu --save out=out.npy --arguments ", file);
    CHECK(shell.result(run + "'out:int*,by:short'")["status"] == "unverified");
    CHECK(shell.output() == std::vector<double>{-2, -1, 0});
    shell.refuses(run + "out", 2, {"takes 2 arguments, not 1"});
    if (route == "spirv") shell.refuses(run + "out,by:float", 2, {"by is a short in the code"});
  }
}

TEST_CASE("a route that the device lacks, or that lacks a tool, never falls back to the source") {
  const Compiling shell;
  for (const std::string route : {"spirv", "spir"}) {
    if (contains(shell.device()["features"], Json(route))) continue;
    shell.refuses(fmt::format("run vecadd 8 --device cpu --route {}", route), 5,
                  {"takes no SPIR", "use the source"});
  }
  const std::string compile = " compile scale.cl n=8 -D MORE=1 --emit spirv";
  const Ran no_clang =
      shell.script("program=$(command -v cldyno); PATH=/nowhere $program" + compile);
  CHECK(no_clang.code == 6);
  check_has(no_clang.err, {"package clang"});
}

TEST_CASE("llvm-spirv is chosen by the version of clang, whatever that is") {
  const Compiling shell;
  // Each of these programs tells its version. Asked for more, it leaves its name and fails.
  const auto with = [&](const std::string& programs, const std::string& variables = "") {
    return shell.script(fmt::format(
        R"(rm -rf bin; mkdir bin
        for each in {}; do
          printf '#!/bin/sh\n[ $1 = --version ] && echo LLVM version %s.1 || ! echo ran %s\n' \
            ${{each#*=}} ${{each%=*}} >bin/${{each%=*}}
        done
        chmod +x bin/*; program=$(command -v cldyno)
        unset CLDYNO_CLANG; {} PATH=$PWD/bin $program compile scale.cl n=8 -D MORE=1 --emit spirv)",
        programs, variables));
  };
  check_has(with("clang-30=30 llvm-spirv-30=30").err, {"ran clang-30"});
  check_has(with("clang=21 llvm-spirv=21").err, {"ran clang"});
  check_has(with("clang=19 llvm-spirv-19=19 clang-18=18 llvm-spirv-18=18").err, {"ran clang-18"});
  check_has(with("clang-19=19 llvm-spirv-19=19 clang-18=18").err, {"ran clang-19"});
  for (const Ran& too_old :
       {with("clang=19 llvm-spirv=15 llvm-spirv-15=15"),
        with("clang-19=19 clang-15=15 llvm-spirv-15=15", "CLDYNO_CLANG=clang-19")}) {
    CHECK(too_old.code == 6);
    check_has(too_old.err, {package_name("llvm-spirv-19")});
  }
}

TEST_CASE("without --emit it only builds, and nothing replaces the source") {
  const Compiling shell;
  check_has(shell.run("compile scale.cl n=8 -D MORE=1 --device cpu").out,
            {"scale.cl builds", "scale(float* out, const float* in, uint shift, Extra extra)"});
  shell.refuses("compile scale.cl n=8 --device cpu", 3, {"scale.cl:12:", "MORE"});
  shell.refuses("compile scale.cl n=8 --emit binary -o ./scale.cl", 2, {"would replace"});
  CHECK(shell.files().size() == 2);
  if (!shell.has_program("clang")) return;
  const std::string no_driver =
      "unset OCL_ICD_FILENAMES; OCL_ICD_VENDORS=/nowhere cldyno compile scale.cl n=8 --emit llvm ";
  check_has(shell.script(no_driver + "-D MORE=1").out, {"spir_kernel void @scale"});
  check_has(shell.script(no_driver).err, {"scale.cl:12:"});
}

TEST_CASE("the assembly is that of the work-group, with its vector width") {
  const Shell shell;
  shell.write("wide.cl",
              "__kernel void wide(__global float4* a) { a[get_global_id(0)] *= a[0]; }\n"
              "__kernel void other(__global float* a) { *a += 1; }");
  const Ran ran = shell.run(
      "compile wide.cl --entry wide --local 8 --emit asm --device cpu -o wide.s --json -");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  const Json code = Json::parse(ran.out)["code"];
  REQUIRE(code.size() == 1);
  CHECK(shell.read("wide.s").find("other") == std::string::npos);
  if (code[0]["language"] != "x86-64") return;
  check_has(shell.read("wide.s"), {"mulps"});
  CHECK_FALSE(code[0]["arithmetic_bits"].empty());
  CHECK_FALSE(code[0]["arithmetic_bits"].contains("32"));
}

}  // namespace
}  // namespace cldyno
