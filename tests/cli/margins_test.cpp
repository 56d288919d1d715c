// Margins, formulas and optional launches, in a user's own workload.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

const std::string margin_workload = R"toml(format = 1
kernels = ["k.cl"]
global = ["columns", "ny"]
tune.U = { default = 1, values = [1, 2] }
[variables]
nx = 3
ny = 2
origin = "src.origin"
pitch = "row"
[formulas]
columns = "round_up(nx, 2)"
row = "src.stride_y"
[buffers.src]
type = "float"
shape = ["ny", "nx"]
margin = [1, [2, 1]]
halo = 1
fill = "1 + index"
[buffers.dst]
like = "src"
fill = 0
[verify]
outputs = ["dst"]
)toml";

// Each point takes the sum of its two neighbours along x.
const std::string neighbour_sum = R"(
__kernel void k(__global float* dst, __global const float* src, int nx, int pitch, int origin) {
  const int at = origin + get_global_id(0) + get_global_id(1) * pitch;
  if (get_global_id(0) < nx) dst[at] = (src[at - 1] + src[at + 1]) * U / U;
})";

struct Margins : Shell {
  Margins() {
    write("w.toml", margin_workload);
    write("k.cl", neighbour_sum);
  }
  void refuses_edit(const std::string& from, const std::string& to,
                    const std::string& message) const {
    write("bad.toml", replaced(margin_workload, from, to));
    refuses("run bad.toml --device cpu", 2, {message});
  }
};

TEST_CASE("kernels compute the margin, and files leave it out") {
  const Margins shell;
  CHECK(shell.values_after("w.toml", "dst") == std::vector<double>{3, 4, 5, 9, 10, 11});
  CHECK(shell.result("run w.toml --device cpu")["launches"][0]["global"] == Json{6, 4});
  CHECK(shell.run("tune w.toml --device cpu --budget 2").code == 0);
}

TEST_CASE("a write to the halo beyond a margin is found") {
  const Margins shell;
  REQUIRE(shell.run("run w.toml --device cpu --samples 1 --save dst=d.npy").code == 0);
  CHECK(shell.result("run w.toml --device cpu --expect dst=d.npy")["status"] == "ok");
  shell.write("k.cl", replaced(neighbour_sum, "if (", "dst[origin - 1] = 7; if ("));
  CHECK(shell.result("run w.toml --device cpu --expect dst=d.npy", 1)["status"] == "wrong");
}

TEST_CASE("mistakes in margins, formulas and optional launches are named") {
  const Margins shell;
  shell.refuses_edit("[1, [2, 1]]", "[1]", "an entry for each axis");
  shell.refuses_edit("[2, 1]", "[1, 2, 3]", "[before, after]");
  shell.refuses_edit("[2, 1]", "\"ny - 3\"", "at least 0");
  shell.refuses_edit("\"nx\"]", "\"nx + 0\"]", "must be one variable");
  shell.refuses_edit("fill = 0", "margin = [1, 1]", "[1, 1] here and [2, 1] above");
  shell.refuses_edit("[verify]", "[verify]\nreference = \"triad\"", "do not compute a margin");
  shell.refuses_edit("[formulas]", "[formulas]\nunused = \"nx +* 3\"", "bad.toml:11");
  shell.refuses_edit("round_up(nx, 2)", "columns + 1", "depends on itself");
  shell.refuses_edit("[verify]", "[[launch]]\nfile = \"k.cl\"\nunless = \"scr\"\n[verify]",
                     "no variable or buffer 'scr'");
  shell.refuses("run w.toml pitch=3", 2, {"follows from the buffers' layout"});
}

}  // namespace
}  // namespace cldyno
