// The header key `fold`, in users' own kernels.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

const std::string fold_workload = R"toml(format = 1
kernels = ["rows.cl", "bricks.cl"]
global = ["nx", "ny", "nz"]
[variables]
nx = 5
ny = 6
nz = 7
origin = "src.origin"
stride_y = "src.stride_y"
stride_z = "src.stride_z"
[buffers.src]
type = "float"
shape = ["nz", "ny", "nx"]
halo = 1
fill = "1 + index"
[buffers.dst]
like = "src"
fill = 0
[buffers.weight]
type = "float"
shape = [2]
fill = [1, 1000]
[verify]
outputs = ["dst"]
reference = "rows.cl"
)toml";

// Each point takes a weighted sum of the point above it and the one in the next plane.
const std::string weighted_neighbours = R"(
__kernel void k(__global float* dst, __global const float* src, __global const float* weight,
                int origin, int stride_y, int stride_z) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  dst[AT(x, y, z)] = weight[0] * src[AT(x, y - 1, z)] + weight[1] * src[AT(x, y, z + 1)];
})";

const std::string in_bricks = R"(/* cldyno
fold = [2, "FY", 4]
tune.FY = { default = 4, values = [1, 2, 4] }
*/
#define AT(x, y, z) (origin + (x) / 2 * 8 * FY + (((y) + FY) / FY - 1) * stride_y + (z) / 4 * stride_z + \
                     (x) % 2 + 2 * (((y) + FY) % FY + FY * ((z) % 4)))
)";

struct Folds : Shell {
  Folds() {
    write("w.toml", fold_workload);
    write("rows.cl", "#define AT(x, y, z) (origin + (x) + (y) * stride_y + (z) * stride_z)\n" +
                         weighted_neighbours);
    write("bricks.cl", in_bricks + weighted_neighbours);
  }

  void spoil(const std::string& from, const std::string& to) const {
    write("bricks.cl", replaced(in_bricks + weighted_neighbours, from, to));
  }
};

const std::string folded_run = "run w.toml --kernel bricks --device cpu";

TEST_CASE("a folded kernel gets its fills and files, and saves its output, on the logical grid") {
  const Folds shell;
  const auto saved = shell.values_after("w.toml --kernel bricks", "dst");
  REQUIRE(saved.size() == 5 * 6 * 7);
  CHECK(saved[0] == 1000 * 31);
  CHECK(saved[30 + 5 + 2] == 33 + 1000 * 68);
  CHECK(saved == shell.values_after("w.toml --kernel rows", "dst"));
  CHECK(shell.run("run w.toml --kernel rows --samples 1 --save dst=dst.npy --save src=src.npy")
            .code == 0);
  const Json result = shell.result(folded_run + " src=@src.npy --expect dst=dst.npy");
  CHECK(result["status"] == "ok");
  CHECK(result["fold"] == Json::array({2, 4, 4}));
  CHECK(result["folded"] == Json::array({"src", "dst"}));
}

TEST_CASE("kernels with different folds solve one problem, and either can be the reference") {
  const Folds shell;
  const Json results = shell.report("compare w.toml --device cpu -D FY=1,3")["results"];
  REQUIRE(results.size() == 3);
  CHECK(results[0]["fold"].is_null());
  for (const Json& result : results) {
    if (result["kernel"] == "bricks") CHECK(result["status"] == "ok");
    CHECK(result["variables"] == results[0]["variables"]);
  }
  CHECK(shell.result("run w.toml --kernel rows --device cpu --reference bricks.cl")["status"] ==
        "ok");
  const Json tuned =
      shell.report("tune w.toml --kernel bricks --device cpu --export t.json")["results"];
  CHECK(Json::parse(shell.read("t.json"))["winners"][0]["fold"][2] == 4);
  CHECK(tuned.size() == 3);
  for (const Json& result : tuned) CHECK(result["status"] == "ok");
}

TEST_CASE("a folded kernel's faults are reported at their logical positions") {
  const Folds shell;
  shell.spoil("= weight[0]", "= (x == 3 && y == 5 && z == 6) * 50 + weight[0]");
  shell.refuses(folded_run, 1, {"dst[6, 5, 3]"});
  shell.spoil("  dst[AT", "  if (x + y + z == 0) dst[AT(4, -3, 5)] = 1e9f;\n  dst[AT");
  shell.refuses(folded_run, 1, {"dst[5, -3, 4]"});
  shell.spoil("  dst[AT", "  ((__global float*)src)[AT(4, 5, 0)] = 0;\n  dst[AT");
  shell.refuses(folded_run, 1, {"changed src[0, 5, 4]"});
  shell.spoil("  dst[AT", "  dst[-1] = 1;\n  dst[AT");
  shell.refuses(folded_run, 1, {"before the start of dst"});
}

TEST_CASE("converting the layout is a phase, and part of the end-to-end time") {
  const Folds shell;
  const std::string large = folded_run + " nx=64 ny=64 nz=64 --buffers ";
  for (const std::string mode : {"copied", "mapped"}) {
    const Json report = shell.report(large + mode);
    const Json& seconds = report["results"][0]["seconds"];
    CHECK(report["results"][0]["status"] == "ok");
    CHECK(seconds["conversion"].get<double>() > 0);
    CHECK(seconds["round_trip"].get<double>() >
          seconds["conversion"].get<double>() + seconds["kernel"].get<double>());
    check_has(report["phases"].dump(), {"layout conversion"});
  }
  CHECK(shell.result(
            "run w.toml --kernel rows --device cpu --buffers copied")["seconds"]["conversion"] ==
        0);
}

TEST_CASE("an OpenMP kernel's end-to-end time includes its conversion") {
  const Json results = Shell().report(
      "compare iso3dfd 24 24 24 2 --kernel 5_blocked --kernel 6_tuned --kernel 3_linear --device "
      "openmp --device cpu --buffers copied")["results"];
  CHECK(results[0]["round_trip"] == false);
  const Json& seconds = results[1]["seconds"];
  CHECK(seconds["conversion"].get<double>() > 0);
  CHECK(seconds["round_trip"].get<double>() > seconds["kernel"].get<double>());
}

TEST_CASE("a stencil's macros do not change how the shot's other launches index its grids") {
  CHECK(Shell().result(
            "run shot 12 6 7 5 sponge=2 --device cpu --kernel 3_linear -D FY=2")["status"] == "ok");
}

TEST_CASE("a folded kernel keeps its fold when it is checked, analysed and precompiled") {
  const Folds shell;
  if (!shell.has_program("clang")) return;
  CHECK(shell.run("check w.toml --kernel bricks").code == 0);
  CHECK(shell.run("analyze w.toml --kernel bricks --device cpu --samples 1").code == 0);
  REQUIRE(shell.run("compile w.toml --kernel bricks --device cpu --emit binary -o b.clb").code ==
          0);
  const Json result = shell.result("run w.toml --kernel b.clb --device cpu");
  CHECK(result["status"] == "ok");
  CHECK(result["fold"] == Json::array({2, 4, 4}));
}

TEST_CASE("a standalone kernel can have a fold, also of two axes") {
  const Shell shell;
  shell.write("k.cl", R"(/* cldyno
fold = [2, 2]
global = [16]
*/
__kernel void k(__global int* a) { a[get_global_id(0)] = get_global_id(0); })");
  CHECK(shell.values_after("k.cl 'a=zeros:(3,3)'", "a") ==
        std::vector<double>{0, 1, 4, 2, 3, 6, 8, 9, 12});
  shell.write("s.cl", replaced(shell.read("k.cl"), "a) { a[get_global_id(0)] = get_global_id(0)",
                               "a, int s) { a[get_global_id(0)] = s"));
  CHECK(shell.values_after("s.cl 'a=zeros:(3,3)' s=a.stride_y", "a") == std::vector<double>(9, 8));
  shell.refuses("run k.cl a=zeros:16", 2, {"fold = [2, 2, 1]", "a=random:(nx,ny)"});
}

TEST_CASE("a fold that cannot work is refused") {
  const Folds shell;
  shell.spoil(R"([2, "FY", 4])", "[1, 2, 3, 4]");
  shell.refuses(folded_run, 2, {"bricks.cl:2", "at most three"});
  shell.spoil(R"([2, "FY", 4])", "[1, 0, 4]");
  shell.refuses(folded_run, 2, {"bricks.cl:2", "fold"});
  shell.spoil(R"([2, "FY", 4])", "[64, 64, 64]");
  shell.refuses(folded_run, 2, {"at most 4096 points"});
  shell.write("bricks.cl", in_bricks + weighted_neighbours);
  shell.write("w.toml", "fold = [2, 4, 4]\n" + fold_workload);
  shell.refuses(folded_run, 2, {"w.toml:1", "kernel's header"});
  shell.write("w.toml", replaced(fold_workload, "[1, 1000]", "[1, 'stride_y']"));
  shell.refuses(folded_run, 2, {"fill of weight", "strides"});
  shell.write("w.toml", fold_workload + "[[launch]]\n[[launch]]\nfile = 'other.cl'\n");
  shell.write("other.cl", "__kernel void clear(__global float* dst) { dst[0] = 0; }");
  shell.refuses(folded_run, 2, {"other.cl takes dst", "fold.x"});
}

}  // namespace
}  // namespace cldyno
