// The seismic shot, against physics.

#include <cmath>
#include <numbers>
#include "helpers/program.hpp"
#include "support/format.hpp"

namespace cldyno {
namespace {

double ricker(double time, double frequency) {
  const double phase = std::pow(std::numbers::pi * frequency * (time - 1.5 / frequency), 2);
  return (1 - 2 * phase) * std::exp(-phase);
}

// This is what a point source gives at `distance`, for 2000 m/s and 16 Hz.
double analytic(double time, double distance) {
  return ricker(time - distance / 2000, 16) / (4 * std::numbers::pi * distance);
}

// This is the relative L2 error of a receiver's trace. `image` is the distance of the source's
// mirror image, if it has one.
double relative_error(const std::vector<double>& trace, double distance, double dt,
                      double image = 0) {
  double errors = 0;
  double squares = 0;
  for (std::size_t step = 0; step < trace.size(); ++step) {
    const double time = static_cast<double>(step) * dt;
    const double exact = analytic(time, distance) - (image != 0 ? analytic(time, image) : 0);
    errors += std::pow(trace[step] - exact, 2);
    squares += exact * exact;
  }
  return std::sqrt(errors / squares);
}

const std::string uniform =
    "run shot velocity=2000 frequency=16 receivers=1 --device cpu --save gather=g.npy ";

TEST_CASE("the shot is right with the stencil that a GPU gets") {
  CHECK(Shell().result("run shot 12 12 12 3 sponge=2 --device cpu --kernel 6_gpu")["status"] ==
        "ok");
}

TEST_CASE("in a uniform medium it matches the analytic solution within 1%") {
  // 12.5 points per wavelength and a Courant number of 0.1. The record ends before the first echo.
  const Shell shell;
  const Json report = shell.report(uniform + "48 40 40 440 sx=19 rx=29 dt=0.0005 sponge=0");
  CHECK(report["results"][0]["status"] == "ok");
  CHECK(relative_error(shell.read_array("g.npy"), 100, 0.0005) < 0.01);
}

TEST_CASE("the default sponge leaves every point of the model physical") {
  // The source and the receiver lie in opposite faces, and the record is long enough for all
  // echoes.
  const Shell shell;
  const std::string run = uniform + "11 9 9 700 sx=0 rx=10 --verify off ";
  CHECK(shell.result(run)["variables"]["sponge"] == 38);
  CHECK(relative_error(shell.read_array("g.npy"), 100, 0.001) < 0.02);
  const Shell thin;
  thin.refuses(run + "sponge=6 --samples 1", 0, {"the edges may cause errors", "set sponge="});
  CHECK(relative_error(thin.read_array("g.npy"), 100, 0.001) > 0.05);
  shell.refuses(run + "sponge=20 damping=1.5 --samples 1", 0, {"37% of a wave comes back"});
}

TEST_CASE("the warning about the edges adds up the echoes of those that are equally near") {
  const Shell shell;
  const std::string run = uniform + "sx=0 rx=70 sz=10 --samples 1 --verify off ";
  shell.refuses(run + "71 21 21 560", 0, {"the edges may cause errors"});
  CHECK(relative_error(shell.read_array("g.npy"), 700, 0.001) > 0.07);
  const Shell wide;
  CHECK(wide.run(run + "71 50 50 560").err.find("the edges") == std::string::npos);
  CHECK(relative_error(wide.read_array("g.npy"), 700, 0.001) < 0.05);
}

TEST_CASE("the free surface lies at z = -1") {
  for (const int depth : {0, 5}) {
    const Shell shell;
    CHECK(shell.result(
              fmt::format("{} 48 44 32 440 sx=19 rx=29 dt=0.0005 sponge=0 free_surface=1 sz={}",
                          uniform, depth))["status"] == "ok");
    CHECK(relative_error(shell.read_array("g.npy"), 100, 0.0005,
                         std::hypot(100, 20 * (depth + 1))) < 0.01);
  }
}

TEST_CASE("the sponge follows the wavelength, and saved fields have the model's shape") {
  const Shell shell;
  const std::string run = "run shot 7 5 6 2 --device cpu --kernel 3_linear --verify off ";
  CHECK(shell.result(run + "frequency=20 --save prev=p.npy")["variables"]["sponge"] == 45);
  CHECK(shell.read_array("p.npy").size() == 7 * 5 * 6);
  CHECK(shell.result(run + "frequency=20 vel=1")["variables"]["sponge"] == 15);
  shell.refuses(run + "sponge=-1", 2, {"is -1", "at least 0"});
  shell.refuses("run shot 20000 20000 20000 --device cpu", 5, {"use smaller sizes"});
}

TEST_CASE(
    "a stencil that takes the losses needs no further launches, and is verified in the sponge") {
  const Shell shell;
  const auto damps = [&](const std::string& kernel) {
    const Json result = shell.result("run shot --preset check --device cpu --kernel " + kernel);
    CHECK(result["status"] == "ok");
    return std::ranges::count_if(result["launches"],
                                 [](const Json& launch) { return launch["entry"] == "damp"; });
  };
  CHECK(damps("6_cpu") == 0);
  shell.write_stencil("plain.cl");
  CHECK(damps("./plain.cl") == 2);
  shell.write_stencil("idle.cl", "int origin", "int origin, __global const float* loss_x");
  CHECK(shell.result("run shot --preset check --device cpu --kernel ./idle.cl", 1)["status"] ==
        "wrong");
}

TEST_CASE("units, stability and thin grids are checked") {
  const Shell shell;
  for (const std::string run : {"run shot 7 5 6 2 sponge=2 ", "run iso3dfd 7 5 6 2 "}) {
    const std::string base = run + "--device cpu --kernel 3_linear --samples 1 ";
    const Ran ran = shell.run(base + "velocity=2.5");
    check_has(ran.err, {"km/s", "multiply them by 1000"});
    CHECK(ran.err.find("coarse") == std::string::npos);
    shell.refuses(base + "vel=500", 2, {"unstable", "not 500"});
    CHECK(shell.run(base + "vel=9 dt=0.1").code == 0);
  }
  const std::string small = "run shot 7 5 6 2 sponge=2 --device cpu --kernel 3_linear --samples 1 ";
  for (const char* zero : {"h=0", "frequency=0", "dt=0"})
    shell.refuses(small + zero, 2, {"must be above 0"});
  shell.refuses(small + "spacing=0", 2, {"at least 1"});
  shell.refuses(small + "prev=1", 0, {"run all its steps at once"});
  shell.refuses("run shot 20 1 10 4 sponge=2 --device cpu --kernel 3_linear", 2, {"no 2D mode"});
}

TEST_CASE("a written workload keeps its margins, formulas and optional launches") {
  const Shell shell;
  const std::string options = " --device cpu --kernel 6_cpu";
  const Json first = shell.result(
      "run shot 9 5 6 4 sponge=3 free_surface=1 --write-workload w.toml --save prev=a.npy" +
      options);
  const Json second = shell.result("run w.toml --save prev=b.npy" + options);
  CHECK(second["status"] == "ok");
  CHECK(second["launches"].size() == first["launches"].size());
  CHECK(shell.read("a.npy") == shell.read("b.npy"));
}

TEST_CASE("a stencil that is compiled for the shot runs as the shot") {
  const Shell shell;
  CHECK(
      shell.run("compile shot 9 5 6 2 sponge=3 --device cpu --kernel 6_cpu --emit binary -o s.clb")
          .code == 0);
  const Json result = shell.result("run s.clb 9 5 6 2 sponge=3 --device cpu");
  CHECK(result["workload"] == "shot");
  CHECK(result["status"] == "ok");
}

TEST_CASE("a raw file can be a section, with x contiguous") {
  const Shell shell;
  const std::vector<float> section{1000, 1100, 1200, 2000, 2100, 2200};
  shell.write("v.raw", std::string(reinterpret_cast<const char*>(section.data()),
                                   section.size() * sizeof(float)));
  CHECK(
      shell.values_after("shot 3 2 2 1 sponge=2 velocity=@v.raw --kernel 3_linear", "velocity") ==
      std::vector<double>{1000, 1100, 1200, 1000, 1100, 1200, 2000, 2100, 2200, 2000, 2100, 2200});
  shell.refuses("run shot 4 2 2 1 velocity=@v.raw --device cpu", 2,
                {"its section (nz, nx) has 32"});
}

TEST_CASE("every stencil agrees with the plain reference, also under a free surface") {
  const Json report = Shell().report(
      "compare shot 23 9 11 30 sponge=3 free_surface=0,1 rx=2 spacing=3 delay=0.01 --verify all "
      "--device cpu");
  REQUIRE(report["results"].size() == 6);
  for (const Json& result : report["results"])
    CHECK_MESSAGE(result["status"] == "ok", result["message"]);
}

TEST_CASE("a coarse grid and a long time step get warnings, and the gather can be a picture") {
  const Shell shell;
  const std::string run = "run shot 23 9 11 3 sponge=3 velocity=2000 --device cpu --samples 1 ";
  shell.refuses(run + "frequency=25 dt=0.002 --save gather=g.png", 0,
                {"too coarse", "has 3.2 points", "dt is too large", "about 20%"});
  CHECK(shell.read("g.png").substr(1, 3) == "PNG");
  CHECK(shell.run(run + "frequency=24 dt=0.0005").err.empty());
  shell.refuses(run + "sx=23", 2, {"outside the grid"});
  shell.refuses(run + "receivers=24", 2, {"leave the grid"});
}

}  // namespace
}  // namespace cldyno
