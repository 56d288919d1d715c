// Users' own arrays and source files.
#include <cmath>

#include "data/picture.hpp"
#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("a run continued from its saved fields equals the whole run") {
  const Shell shell;
  const std::string run = "run iso3dfd --device cpu --kernel 3_linear ";
  CHECK(shell.result(run + "9 7 5 7 --save prev=whole.npy")["status"] == "ok");
  CHECK(shell.result(run + "9 7 5 3 --save prev=p.npy --save next=n.raw")["status"] == "ok");
  const Json result =
      shell.result(run + "steps=4 prev=@p.npy next=@n.raw --save prev=p.npy --samples 3");
  CHECK(result["variables"]["nx"] == 9);
  CHECK(result["variables"]["nz"] == 5);
  CHECK(shell.read("p.npy") == shell.read("whole.npy"));
}

TEST_CASE("a velocity section is repeated along y") {
  const Shell shell;
  const std::vector<float> section{1500, 1600, 1700, 2000, 2100, 2200};
  shell.write_npy("2d.npy", {2, 3}, section);
  shell.write_npy("3d.npy", {2, 1, 3}, section);
  for (const std::string name : {"2d", "3d"}) {
    const Json report =
        shell.report(fmt::format("run iso3dfd velocity=@{0}.npy ny=2 --device openmp --save "
                                 "velocity={0}-out.npy --save prev=wave.png",
                                 name));
    check_has(report["notices"].dump(), {"repeated along ny=2", "wave.png shows the plane y="});
    CHECK(shell.read_array(name + "-out.npy") == std::vector<double>{1500, 1600, 1700, 1500, 1600,
                                                                     1700, 2000, 2100, 2200, 2000,
                                                                     2100, 2200});
    CHECK(decode_png(shell.read("wave.png")).width == 3);
    CHECK(decode_png(shell.read("wave.png")).height == 2);
  }
}

TEST_CASE("files that cannot be the input are refused") {
  const Shell shell;
  const std::string run = "run iso3dfd --device openmp ";
  shell.write_npy("fast.npy", {1, 1, 2}, {1500, 21185});
  shell.write_npy("nan.npy", {1, 1, 2}, {1500, NAN});
  shell.write_npy("other.npy", {1, 1, 3}, {1, 2, 3});
  shell.write("short.raw", "1234");
  shell.write("text.npy", "1500, 1600");
  shell.refuses(run + "velocity=@fast.npy", 2, {"at most 0.001,"});
  shell.refuses(run + "velocity=@nan.npy", 2, {"nan.npy", "velocity[0, 0, 1] is nan"});
  shell.refuses(run + "prev=@nan.npy", 2, {"prev[0, 0, 1] is nan"});
  shell.refuses(run + "prev=@fast.npy next=@other.npy", 2, {"(1, 1, 3)", "(1, 1, 2)"});
  shell.refuses(run + "nx=5 prev=@other.npy", 2, {"(1, 1, 3)", "(1, 1, 5)"});
  shell.refuses(run + "2 2 2 prev=@short.raw", 2, {"has 4 bytes", "has 32"});
  shell.refuses(run + "prev=@text.npy", 2, {"text.npy", "not npy"});
  shell.refuses(run + "prev=other.npy", 2, {"prev=@other.npy"});
}

TEST_CASE("includes, defines, options and entries reach the compiler, and edits need no rebuild") {
  const Shell shell;
  shell.write_stencil("k.cl", "next[at] = 2 *", "#include \"two.h\"\nnext[at] = TWO *");
  shell.write("k.cl", shell.read("k.cl") + "__kernel void other(int nx) {}");
  shell.write("my headers/two.h", "#define TWO (ONE + UNO)\n");
  const std::string run =
      "run iso3dfd 4 4 4 1 --device cpu --kernel k.cl -I 'my headers' -DONE --build-options '-D "
      "UNO=1' ";
  shell.refuses(run, 2, {"several kernels", "--entry"});
  CHECK(shell.result(run + "--entry stencil")["status"] == "ok");
  shell.write("my headers/two.h", "#define TWO 3\n");
  CHECK(shell.result(run + "--entry stencil", 1)["status"] == "wrong");
}

TEST_CASE("a copy of a built-in workload runs from its own folder") {
  const Shell shell;
  CHECK(shell.script("cp -r '" SOURCE_FOLDER "/kernels/triad' mine").code == 0);
  shell.write_npy("mine/b.npy", {2}, {3, 4});
  shell.write("mine/workload.toml",
              replaced(shell.read("mine/workload.toml"), R"(b = { like = "a")",
                       R"(b = { like = "a", fill = "@b.npy")"));
  const Json result =
      shell.result("run mine/workload.toml a=1 c=10 steps=2 --device cpu --save a=a.npy");
  CHECK(result["workload"] == "mine");
  CHECK(shell.read_array("a.npy") == std::vector<double>{61, 81});
}

TEST_CASE("no output replaces a file that the command reads, or a source file") {
  const Shell shell;
  shell.write("factor.txt", "#define FACTOR 2");
  shell.write("other.cl", "// not used");
  shell.write("k.cl", R"(#include "factor.txt"
    __kernel void k(__global const float* a, __global float* o) {
      o[get_global_id(0)] = FACTOR * a[get_global_id(0)];
    })");
  shell.write_npy("in.npy", {2}, {1, 2});
  shell.write_npy("gold.npy", {2}, {2, 4});
  const std::string run = "run k.cl a=@in.npy o=zeros:2 --global 2 --samples 1 --device cpu ";
  REQUIRE(shell.run(run + "--expect o=gold.npy --write-workload w.toml").code == 0);
  REQUIRE(shell.script("ln -s in.npy link.json").code == 0);
  for (const auto& [file, command] : std::multimap<std::string, std::string>{
           {"in.npy", run + "--json in.npy"},
           {"in.npy", run + "--json link.json"},
           {"in.npy", "tune w.toml -D N=1,2 --t4 ./in.npy"},
           {"factor.txt", run + "--html factor.txt"},
           {"factor.txt", "compile k.cl --emit llvm -o factor.txt"},
           {"other.cl", run + "--csv other.cl"},
           {"gold.npy", "run w.toml --trace gold.npy"},
           {"gold.npy", "run w.toml --save o=gold.npy"},
           {"w.toml", "run w.toml --write-workload w.toml"}}) {
    const std::string before = shell.read(file);
    shell.refuses(command, 2, {"would replace"});
    CHECK(shell.read(file) == before);
  }
  CHECK(shell.run(run + "--write-workload w.toml --save o=in.npy").code == 0);
  CHECK(shell.read_array("in.npy") == std::vector<double>{2, 4});
}

TEST_CASE("a file that is replaced keeps its permissions") {
  CHECK(Shell()
            .script("touch r.json && chmod 640 r.json && cldyno run triad 8 --device openmp "
                    "--samples 1 --json r.json >/dev/null && test -s r.json && stat -c %a r.json")
            .out == "640\n");
}

TEST_CASE("control characters in names reach neither the terminal nor a written workload") {
  const Shell shell;
  const std::string kernel = "__kernel void k(__global float* o) { o[get_global_id(0)] = 1; }";
  const std::string options = " --global 4 --samples 1 --device cpu ";
  for (const std::string name : {"new\nline.cl", "e\033[31m.cl", "c1\xC2\x9B.cl"}) {
    shell.write(name, kernel);
    const Ran ran = shell.run(fmt::format("run '{}'{}--write-workload w.toml", name, options));
    CHECK(ran.code == 0);
    CHECK((ran.out + ran.err + shell.run("list w.toml").out).find_first_of("\033\x9B") ==
          std::string::npos);
    CHECK(shell.result("run w.toml --device cpu")["provenance"]["source"] == name);
  }
  shell.write("caf\xE9.cl", kernel);
  check_has(shell.run("run caf\xE9.cl" + options + "--csv -").out, {",caf\xC3\xA9,"});
  shell.refuses("run caf\xE9.cl" + options + "--write-workload w.toml", 2, {"not UTF-8", "rename"});
}

TEST_CASE("commas in braces and quotes do not split a macro's value") {
  const Shell shell;
  shell.write("k.cl", "__constant char t[] = T; __kernel void k(__global int* o) { *o = t[1]; }");
  const Json results = shell.report(
      R"(compare k.cl --global 1 --device cpu -D "T={1,2,3},\"a,b\",{'}',','}")")["results"];
  REQUIRE(results.size() == 3);
  CHECK(results[0]["outputs"]["o"]["max"] == 2);
  CHECK(results[1]["outputs"]["o"]["max"] == int{','});
  CHECK(results[2]["params"]["T"] == "{'}',','}");
  shell.refuses("run k.cl --global 1 -D 'T=1\n#error'", 2, {"one line"});
}

TEST_CASE("a file that is read otherwise than its content suggests gets a note") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global const float* a) {}");
  shell.write_npy("pairs.npy", {4}, {1, 2, 3, 4});
  shell.write("misnamed.bin", shell.read("pairs.npy"));
  shell.write("complex.npy",
              replaced(replaced(shell.read("pairs.npy"), "<f4", "<c8"), "(4,", "(2,"));
  shell.write("arrays.npz", "PK\3\4");
  const std::string run = "run k.cl --global 1 --samples 1 --device cpu a=@";
  check_has(shell.run(run + "misnamed.bin").err, {"header is read as data"});
  check_has(shell.run(run + "complex.npy").err, {"complex values as pairs"});
  shell.refuses(run + "arrays.npz", 2, {"unzip"});
}

TEST_CASE("dots in comments do not count toward a workload's limit") {
  const Shell shell;
  const std::string dots(20000, '.');
  shell.write("w.toml", "format = 1 # it's " + dots + "\nname = 'w' # " + dots);
  CHECK(shell.run("list w.toml").code == 0);
  shell.write("w.toml", "'#'" + dots);
  shell.refuses("list w.toml", 2, {"dots"});
}

}  // namespace
}  // namespace cldyno
