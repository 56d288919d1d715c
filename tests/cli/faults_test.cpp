// A standalone kernel is verified against a reference or a file, and its faults are found.
#include <array>
#include "data/npy.hpp"
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* plain =
    R"(__kernel void k(__global float* out, __global const float* in, int n) {
  const int i = get_global_id(0);
  out[i] = 2 * in[i];
})";

struct Verifying : Shell {
  Verifying() { write("plain.cl", plain); }
  // The returned command runs the plain kernel with `line` as its last line.
  [[nodiscard]] std::string with(const std::string& line) const {
    write("k.cl", replaced(plain, "out[i] = 2 * in[i];", line));
    return "run k.cl n=64 in=random:n out=zeros:n --global n --local 8 --device cpu ";
  }
};

TEST_CASE("ok needs a reference, whose tolerance suits the type and can be set") {
  const Verifying shell;
  const std::string run = shell.with("out[i] = in[i] * (i == 9 ? 2.001f : 2.000001f);");
  CHECK(shell.result(run)["status"] == "unverified");
  shell.refuses(run + "--reference plain.cl", 1,
                {"out[9] is", "1 of 64 values", "geometry of the first configuration"});
  CHECK(shell.result(run + "--reference plain.cl --tolerance 1e-3")["status"] == "ok");
  shell.refuses(run + "--reference plain.cl --ulp 1", 1, {"64 of 64 values", "1 ULP"});
  shell.refuses(run + "--reference plain.cl --tolerance -1", 2, {"--tolerance", "0 or more"});

  shell.write("double.cl",
              "__kernel void k(__global double* a, __global ulong* b) { *a = 1 + A; *b += B; }");
  shell.write("exact.cl", "__kernel void exact(__global double* a, __global ulong* b) { *a = 1; }");
  shell.write("b.raw", "\x01\x02\x03\x04\x05\x06\x07\x78");
  const std::string wide = "run double.cl b=@b.raw --global 1 --device cpu --reference exact.cl ";
  CHECK(shell.result(wide + "-D A=1e-15 -D B=0 --expect b=b.raw")["status"] == "ok");
  shell.refuses(wide + "-D A=1e-9 -D B=0", 1, {"a[0] is 1.000000001"});
  shell.refuses(wide + "-D A=0 -D B=1", 1,
                {"b[0] is 8648888228000236034, expected 8648888228000236033"});
}

TEST_CASE("the reference keeps one geometry while the kernel's is swept") {
  const Verifying shell;
  shell.write(
      "k.cl",
      R"(__kernel void other_name(__global const float* in, __global float* out, __global int* notes) {
      for (int j = 0; j < min(EACH, 2); ++j) out[get_global_id(0) * EACH + j] = 2 * in[get_global_id(0) * EACH + j];
      *notes = 1; })");
  const std::string compare =
      "compare k.cl n=64 in=random:n out=zeros:n notes=zeros:1 --global n/EACH --device cpu ";
  const Json report = shell.report(compare + "-D EACH=1,2,4 --reference plain.cl", 1);
  CHECK(report["results"][1]["status"] == "ok");
  CHECK(report["results"][2]["status"] == "wrong");
  check_has(report["notices"].dump(), {"notes is not compared"});
  shell.write("headed.cl", "/* cldyno\nglobal = ['n']\n*/\n" + std::string(plain));
  check_has(shell.report(compare + "-D EACH=2 --reference headed.cl")["notices"].dump(),
            {"its own header's geometry"});
}

TEST_CASE("a fault in the reference is not blamed on the kernel") {
  const Verifying shell;
  const std::string run = replaced(shell.with("out[i + 1] = 0;"), "k.cl", "plain.cl");
  shell.refuses(run + "--reference k.cl", 2, {"in the reference k.cl", "past the end of out"});
  shell.write("typo.cl", "__kernel void k() { typo }");
  shell.refuses(run + "--reference typo.cl", 3, {"typo.cl:1:"});
}

TEST_CASE("NaN agrees only with the reference's NaN, and gets a notice") {
  const Verifying shell;
  const std::string run = shell.with("out[i] = sqrt(in[i]);");
  shell.write("same.cl", shell.read("k.cl"));
  check_has(shell.report(run + "--reference same.cl")["notices"].dump(),
            {"expected values of out are NaN or infinite"});
  shell.refuses(run + "--reference plain.cl --tolerance 1e9", 1, {"nan"});
}

TEST_CASE("neither a marker, nor an integer in a struct, nor a header elsewhere hides a fault") {
  const Verifying shell;
  const std::string run = shell.with("out[i] = i == 0 ? FLT_MAX : 0;");
  shell.write("marks.cl", replaced(plain, "2 * in[i]", "i == 0 ? FLT_MAX : in[i]"));
  shell.refuses(run + "--reference marks.cl", 1, {"63 of 64 values"});

  const std::string tagged =
      "#include \"id.h\"\ntypedef struct { float x; int id; } S;\n__kernel void k(__global S* s) { "
      "s->x = 1; s->id = ID; }";
  shell.write("new.cl", tagged);
  shell.write("id.h", "#define ID 2");
  shell.write("old/old.cl", tagged);
  shell.write("old/id.h", "#define ID 1");
  shell.refuses("run new.cl --global 1 --type s=float --reference old/old.cl --device cpu", 1,
                {"s.id[0] is 2, expected 1"});
}

TEST_CASE("a reference that covers too little is pointed out") {
  const Verifying shell;
  const std::string run = replaced(shell.with("vstore2(2 * vload2(i, in), i, out);"),
                                   "zeros:n --global n", "random:n --global n/2");
  shell.refuses(run + "--reference plain.cl", 1, {"left 32 values as they were"});
  shell.refuses(replaced(run, "k.cl", "plain.cl") + "--reference plain.cl --samples 1", 0,
                {"32 of the 64 values of out were changed by neither"});
}

TEST_CASE("an expected file may have another type, order and shape") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global float* a) { a[get_global_id(0)] += 1; }");
  const std::array<std::int16_t, 6> columns{2, 5, 3, 6, 4, 7};
  const std::string data(reinterpret_cast<const char*>(columns.data()), sizeof columns);
  shell.write("f.npy", replaced(npy_header(Scalar::i16, {2, 3}), "False", "True ") + data);
  shell.write("short.raw", data);
  const std::string run = "run k.cl a=iota:6 --global 6 --device cpu ";
  const Json report = shell.report(run + "--steps 2 --expect a=f.npy");
  CHECK(report["results"][0]["status"] == "ok");
  check_has(report["notices"].dump(), {"short to float"});
  shell.refuses(run + "--steps 3 --expect a=f.npy", 1, {"a[0] is 3, expected 2, after 3 steps"});
  shell.refuses(run + "--expect a=short.raw", 2, {"has 12 bytes", "has 24"});
}

TEST_CASE("a write outside a buffer is wrong, with or without a reference") {
  const Verifying shell;
  shell.refuses(shell.with("out[i] = 2 * in[i]; ((__global float*)in)[i] = 7;"), 1,
                {"changed in[0]", "drops its const"});
  shell.refuses(shell.with("out[i + 1] = in[i];"), 1,
                {"past the end of out: at element 64 (byte offset 256)"});
  shell.refuses(shell.with("out[i - 2] *= 3;") + "--reference plain.cl", 1,
                {"before the start of out: at elements -2 to -1"});
  shell.refuses(shell.with("out[i + 1] = in[i + 1];") + "--buffers mapped", 1,
                {"past the end of out"});
  shell.refuses(replaced(shell.with("if (n > 2) out[i + 1] = 1;"),
                         "n=64 in=random:n out=zeros:n --global n", "n=step --steps 4 --global 64"),
                1, {"past the end of out"});
}

TEST_CASE("a write far outside crashes, and an endless loop times out") {
  const Verifying shell;
  CHECK(shell.result(shell.with("out[i + 100000000] = 1;"), 4)["status"] == "crashed");
  const std::string endless = shell.with("while (((__global volatile float*)out)[i] < n - 64) {}");
  // This run fills the caches, so that the limit is not spent on the build.
  CHECK(shell.result(endless)["status"] == "unverified");
  CHECK(shell.result(replaced(endless, "n=64", "n=128") + "--timeout 2", 4)["status"] ==
        "timed-out");
}

}  // namespace
}  // namespace cldyno
