// The seismic shot, against physics.
#include <cmath>
#include <numbers>
#include "helpers/program.hpp"

namespace cldyno {
namespace {

double ricker(double time, double frequency) {
  const double phase = std::pow(std::numbers::pi * frequency * (time - 1.5 / frequency), 2);
  return (1 - 2 * phase) * std::exp(-phase);
}

// This is the relative L2 error of a receiver's trace, compared with the analytic trace of a point
// source at `distance`, for 2000 m/s and 16 Hz.
double relative_error(const std::vector<double>& trace, double distance, double dt) {
  double errors = 0;
  double squares = 0;
  for (std::size_t step = 0; step < trace.size(); ++step) {
    const double exact = ricker(static_cast<double>(step) * dt - distance / 2000, 16) /
                         (4 * std::numbers::pi * distance);
    errors += std::pow(trace[step] - exact, 2);
    squares += exact * exact;
  }
  return std::sqrt(errors / squares);
}

const std::string uniform =
    "run shot velocity=2000 frequency=16 receivers=1 rx=sx+10 sz=nz/2 --device cpu --save "
    "gather=g.npy ";

TEST_CASE("the shot is right with the stencil that a GPU gets") {
  CHECK(Shell().result("run shot 12 12 12 3 sponge=2 --device cpu --kernel 6_gpu")["status"] ==
        "ok");
}

TEST_CASE("in a uniform medium it matches the analytic solution within 1%") {
  // 12.5 points per wavelength and a Courant number of 0.1. The record ends before the first echo.
  const Shell shell;
  const Json report = shell.report(uniform + "48 40 40 440 sx=19 dt=0.0005 sponge=0");
  CHECK(report["results"][0]["status"] == "ok");
  CHECK(relative_error(shell.read_array("g.npy"), 100, 0.0005) < 0.01);
}

TEST_CASE("the sponge absorbs most of the echo") {
  std::vector<double> errors;
  for (const char* damping : {"0", "7"}) {
    const Shell shell;
    CHECK(shell.result(uniform + "60 48 48 450 sx=25 sponge=20 damping=" + damping)["status"] ==
          "ok");
    errors.push_back(relative_error(shell.read_array("g.npy"), 100, 0.001));
  }
  CHECK(errors[1] < 0.15 * errors[0]);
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
