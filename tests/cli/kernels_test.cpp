// The built-in kernels give right answers.
#include <cmath>

#include "data/picture.hpp"
#include "helpers/program.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

void check_every_kernel(const std::string& workload, const std::string& sizes) {
  std::vector<std::string> verified;
  const Json report =
      Shell().report(fmt::format("compare {} {} --device cpu --device openmp", workload, sizes));
  for (const Json& result : report["results"]) {
    CHECK_MESSAGE(result["status"] == "ok", result.dump());
    verified.push_back(result["kernel"]);
  }
  for (const std::string& name : kernel_names(find_workload(workload)))
    CHECK(contains(verified, name));
}

TEST_CASE("every iso3dfd kernel is right on one point") {
  check_every_kernel("iso3dfd", "1 1 1 3");
}

TEST_CASE("every iso3dfd kernel is right at a size that nothing divides") {
  check_every_kernel("iso3dfd", "37 29 45 4 --verify all");
}

TEST_CASE("the tuned kernels are right across the edges of their blocks") {
  const Json report = Shell().report(
      "compare iso3dfd 277 23 22 3 --kernel 6_cpu --kernel 6_gpu --kernel 5_blocked --kernel "
      "6_tuned "
      "--device cpu --device openmp -D BX=144 -D BY=9 -D BZ=10 -D PLANES=7");
  REQUIRE(report["results"].size() == 4);
  for (const Json& result : report["results"]) CHECK(result["status"] == "ok");
}

TEST_CASE("the forms of the tuned kernels that other devices get are right too") {
  const Shell shell;
  const Json gpu = shell.report(
      "compare iso3dfd 131 35 9 2 --device cpu --kernel 6_gpu -D ROWS=2 -D PREFETCH=1 -D PLANES=4 "
      "-D ASYNC=0,1 -D WY=16,11 --samples 1");
  REQUIRE(gpu["results"].size() == 4);
  for (const Json& result : gpu["results"]) CHECK(result["status"] == "ok");
  const Json cpu = shell.report(
      "compare iso3dfd 49 23 13 2 --device cpu --kernel 6_cpu -D W=4,8,16 -D BX=32 -D BY=18 "
      "-D BZ=9 --samples 1");
  REQUIRE(cpu["results"].size() == 3);
  for (const Json& result : cpu["results"]) CHECK(result["status"] == "ok");
}

TEST_CASE("6_tuned is right with each instruction set, for each part of a brick at the edge") {
  for (const std::string set : {"baseline", "avx2", "avx512"}) {
    const Ran ran = Shell().script(
        "CLDYNO_SIMD=" + set +
        " cldyno compare iso3dfd nx=35 ny=9,14,19,24 nz=10,13,16,19 steps=3 --kernel 6_tuned "
        "-D BX=16 -D BY=11 --samples 1 --json -");
    const Json results = Json::parse(ran.out)["results"];
    REQUIRE(results.size() == 16);
    for (const Json& result : results) CHECK(result["status"] == "ok");
  }
}

TEST_CASE("a launch in pieces covers each work-item once, and no piece is larger than asked for") {
  const Shell shell;
  const auto write = [&](const std::string& piece) {
    shell.write("k.cl", "/* cldyno\nglobal = [10, 7]\nlocal = [2, 1]\npiece = " + piece + R"(
*/
__kernel void k(__global int* a) {
  if (get_global_size(0) <= 4 && get_global_size(1) <= 3)
    a[get_global_id(0) + 10 * get_global_id(1)] += 1;
})");
  };
  write("[4, 3]");
  shell.write("plain.cl",
              "/* cldyno\nglobal = [70]\n*/\n__kernel void k(__global int* a) { "
              "a[get_global_id(0)] += 1; }");
  const Ran ran = shell.run("run k.cl a=iota:70 --steps 3 --reference plain.cl --samples 1");
  check_has(ran.out, {"in 9 pieces", "ok: all 70 values"});
  write("[3, 3]");
  shell.refuses("run k.cl", 2, {"pieces of 3 x 3", "local size divides"});
  write("[4]");
  shell.refuses("run k.cl", 2, {"a value for each axis"});
}

TEST_CASE("the OpenMP kernels are right for every instruction set that this CPU has") {
  for (const char* set : {"baseline", "avx2", "avx512"}) {
    const Ran ran = Shell().script(fmt::format(
        "CLDYNO_SIMD={} cldyno compare iso3dfd 149 9 6 3 --device openmp --samples 1", set));
    CHECK_MESSAGE(ran.code == 0, ran.err);
    if (set == std::string("baseline")) check_has(ran.out, {"OpenMP, baseline"});
  }
}

TEST_CASE("every kernel of the other workloads is right at awkward sizes") {
  for (const char* workload : {"triad", "copy", "vecadd", "acosh"})
    check_every_kernel(workload, "1,140001");
  check_every_kernel("modulate", "1,1001 1,139");
}

TEST_CASE("5_local takes planes and its work-group size as further values") {
  const Json result = Shell().result("run iso3dfd 13 11 9 3 5 3 6 --kernel 5_local --device cpu");
  CHECK(result["status"] == "ok");
  CHECK(result["params"] == Json{{"PLANES", 5}, {"WY", 3}, {"WX", 6}});
}

TEST_CASE("modulate halves a picture, with cached and with bypassing stores") {
  const Shell shell;
  shell.write("in.png", encode_png({3, 1, 3, {255, 255, 255, 7, 7, 7, 255, 0, 0}, {}}));
  for (const char* choice :
       {"--device cpu -D BYPASS=1", "--device openmp -D BYPASS=1", "--device openmp"}) {
    const Json report = shell.report(
        fmt::format("run modulate src=@in.png --save dst=out.pgm --save dst=out.png {}", choice));
    check_has(report["notices"].dump(), {"colour to grey"});
    CHECK(shell.read("out.pgm") == "P5\n3 1\n255\n\x7F\x03\x26");
    CHECK(decode_png(shell.read("out.png")).pixels == std::vector<std::uint8_t>{127, 3, 38});
  }
}

TEST_CASE("vecadd's sample preset adds (i, -i) to itself") {
  const Shell shell;
  CHECK(shell.result("run vecadd 3 --preset sample --device cpu --save sum=sum.npy")["status"] ==
        "ok");
  CHECK(shell.read_array("sum.npy") == std::vector<double>{0, 0, 2, -2, 4, -4});
}

TEST_CASE("the sample preset gives the values of Intel's sample") {
  struct Known {
    std::string options;
    double l2_norm;
    std::size_t near, far;
    double near_value, far_value;
  };
  for (const Known& known :
       {Known{"32 32 32 10 --device openmp", 265917.898, (16 * 32 + 4) * 32 + 4,
              (16 * 32 + 4) * 32 + 9, 85966.586, 4.1062064},
        Known{"48 40 56 25 --device cpu --kernel 3_linear", 378650.826, (28 * 40 + 6) * 48 + 8,
              (28 * 40 + 6) * 48 + 13, 64237.043, -23.102083}}) {
    const Shell shell;
    const Json result = shell.result(
        "run iso3dfd --preset sample --save prev=out.npy --samples 2 " + known.options);
    const auto field = shell.read_array("out.npy");
    CHECK(result["outputs"]["prev"]["l2_norm"].get<double>() ==
          doctest::Approx(known.l2_norm).epsilon(2e-5));
    CHECK(field[known.near] == doctest::Approx(known.near_value).epsilon(2e-5));
    CHECK(field[known.far] == doctest::Approx(known.far_value).epsilon(2e-4));
  }
}

TEST_CASE("the weights differentiate a wave to 16th order") {
  // From rest in a uniform medium, one step scales a plane wave by 1 - (k velocity dt)^2.
  const Shell shell;
  CHECK(shell.result(
            "run iso3dfd 33 17 17 1 velocity=4000 h=20 'prev=cos(0.8*(index.x-16))' next=prev "
            "--device openmp --save prev=out.npy")["status"] == "ok");
  const double expected = 1 - std::pow(0.8 / 20 * 4000 * 0.002, 2);
  CHECK(std::abs(shell.read_array("out.npy")[(8 * 17 + 8) * 33 + 16] - expected) < 5e-7);
}

}  // namespace
}  // namespace cldyno
