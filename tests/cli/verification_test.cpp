// Wrong kernels are caught, and the report says where.
#include <cmath>
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// This runs a stencil with `fault` as its last statement, and returns the check that fails.
Json failed_check(const std::string& fault, const std::string& options) {
  const Shell shell;
  shell.write_stencil("bad.cl", "/* last */", fault);
  const Json result = shell.result("run iso3dfd --device cpu --kernel bad.cl " + options, 1);
  CHECK(result["status"] == "wrong");
  CHECK(result["seconds"]["kernel"].is_null());
  CHECK(result["rates"]["items_per_second"].is_null());
  return result["verification"].back();
}

TEST_CASE(
    "a reference keeps its own header's defines, and can use those of the kernel under test") {
  const Shell shell;
  const std::string kernel =
      "\n*/\n__kernel void k(__global int* a) { a[get_global_id(0)] = VALUE; }";
  shell.write("k.cl",
              "/* cldyno\nglobal = [8]\ntune.W.default = 2\ndefine.TWICE = '2 * W'\ndefine.K = "
              "5\ndefine.VALUE = 'TWICE + K'" +
                  kernel);
  shell.write("plain.cl",
              "/* cldyno\nglobal = [8]\ndefine.K = 6\ndefine.VALUE = 'TWICE + K'" + kernel);
  const Json result = shell.result("run k.cl --reference plain.cl --device cpu", 1);
  check_has(result["message"], {" 9", " 10"});
}

TEST_CASE("a user's kernel with no header and any order of arguments is verified") {
  const Shell shell;
  shell.write_stencil("mine.cl");
  const Json result = shell.result("run iso3dfd 20 19 18 5 --device cpu --kernel mine.cl");
  CHECK(result["status"] == "ok");
  CHECK(result["kernel"] == "mine");
  CHECK(result["verification"][0]["compared"] == 20 * 19 * 18);
  const Json skipped =
      shell.result("run iso3dfd 20 19 18 5 --device cpu --kernel mine.cl --verify off");
  CHECK(skipped["status"] == "unverified");
  check_has(skipped["message"], {"--verify off"});
}

TEST_CASE("one slightly wrong point in a large grid is caught, though the norm is fine") {
  const Json check =
      failed_check("if (x == 150 && y == 77 && z == 133) next[at] += 1e-3f;", "160 160 160 1");
  const Json& first = check["first_mismatch"];
  CHECK(check["mismatches"] == 1);
  CHECK(check["relative_l2_error"] < 1e-6);
  CHECK(first["index"] == Json{133, 77, 150});
  CHECK(first["actual"].get<double>() - first["expected"].get<double>() ==
        doctest::Approx(1e-3).epsilon(1e-5));
}

TEST_CASE("a wrong row and a wrong plane are caught at their first point") {
  CHECK(failed_check("if (y == 7 && z == 19) next[at] = 0;",
                     "20 20 20 1")["first_mismatch"]["index"] == Json{19, 7, 0});
  CHECK(failed_check("if (z == 11) next[at] = 0;", "20 20 20 1")["first_mismatch"]["index"] ==
        Json{11, 0, 0});
}

TEST_CASE("NaN never passes") {
  CHECK(failed_check("if (x + y + z == 0) next[at] = NAN;", "20 20 20 1")["mismatches"] == 1);
}

TEST_CASE("a write to the halo is caught") {
  const Json check = failed_check("if (x + y + z == 0) next[at - 8] = 1e-20f;", "20 20 20 1");
  CHECK(check["first_mismatch"]["index"] == Json{0, 0, -8});
}

TEST_CASE("a kernel that leaves out the outermost ring is caught, whatever the inputs") {
  const Shell shell;
  shell.write_stencil("ring.cl", "r <= 8", "r <= 7");
  for (const char* inputs : {"", "--preset sample", "prev=0 next=0"}) {
    shell.refuses(fmt::format("run iso3dfd 20 20 20 3 --device cpu --kernel ring.cl {}", inputs), 1,
                  {"prev[0, 0, 0] is ", ", expected ", "probe"});
  }
}

TEST_CASE("a pixel that is left out is caught, also after a right kernel and in chunks") {
  const Shell shell;
  shell.write("lazy.cl",
              R"(__kernel void k(__global const uchar* src, __global uchar* dst, int pitch) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x != 5 || y != 1) dst[y * pitch + x] = src[y * pitch + x] / 2;
  })");
  for (const char* mode : {"", "--queue out-of-order --chunks 2", "--buffers mapped"}) {
    const Json report = shell.report(
        fmt::format("compare modulate 9 8 --device cpu --kernel v1_uchar --kernel lazy.cl {}",
                    mode),
        1);
    CHECK(report["results"][0]["status"] == "ok");
    check_has(report["results"][1]["message"], {"dst[1, 5] is 255"});
  }
}

TEST_CASE("a kernel that changes an input is wrong, and one that merely could is not") {
  const Shell shell;
  shell.write("k.cl",
              R"(__kernel void k(__global float2* a, __global float2* b, __global float2* sum) {
    const int i = get_global_id(0);
    sum[i] = a[i] + b[i];
    if (i == SPOILT) b[i].y = 5;
  })");
  shell.refuses("run vecadd 100 --device cpu --kernel k.cl -D SPOILT=42", 1, {"changed b[42, 1]"});
  CHECK(shell.result("run vecadd 100 --device cpu --kernel k.cl -D SPOILT=-1")["status"] == "ok");
}

TEST_CASE("flushing denormal inputs is no fault of the kernel's") {
  CHECK(Shell().result("run iso3dfd 8 8 8 3 prev=1e-39 next=0 --device openmp")["status"] == "ok");
}

TEST_CASE("errors are counted in ULP, against a looser bound in a relaxed build") {
  const Shell shell;
  shell.write("off.cl", R"(/* cldyno
    type = { x = "double", y = "double" }
    */
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    __kernel void k(__global const double* x, __global double* y) {
      y[get_global_id(0)] = as_double(as_long(acosh(x[get_global_id(0)])) + 100);
    })");
  const std::string run = "run acosh 1000 --device cpu --kernel off.cl ";
  shell.refuses(run, 1, {"more than 4 ULP"});
  const Json strict = shell.result(run + "--ulp 104");
  CHECK(strict["max_ulp"] >= 100);
  const Json relaxed = shell.result(run + "--build-options -cl-fast-relaxed-math");
  CHECK(relaxed["max_ulp"] >= 100);
  CHECK(relaxed["verification"][0]["allowed_ulp"] == 1 << 27);
  const Json single = shell.result("run acosh 1000 --device cpu --kernel float");
  CHECK(single["max_ulp"] > 0.4);
  CHECK(single["verification"][0]["allowed_ulp"] == 4);
  shell.refuses("run acosh x=0.5 --device openmp", 2, {"at least 1"});
}

TEST_CASE("a fault in a later step is found by verifying all steps") {
  // The field counts the steps: without a velocity, 1 after 0 is followed by 2, 3, 4 ...
  const Shell shell;
  shell.write_stencil("late.cl", "/* last */", "if (prev[at] == 20) next[at] = FAULT;");
  const std::string command =
      "run iso3dfd 4 4 4 30 prev=1 next=0 velocity=0 --device cpu --kernel late.cl ";
  shell.refuses(command + "-D FAULT=0", 1, {"expected 31", "after 30 steps"});
  shell.refuses(command + "-D FAULT=0 --verify all", 1, {"expected 31", "after 30 steps"});
  shell.refuses(command + "-D FAULT=NAN --save prev=out.npy", 1, {"nan", "after 30 steps"});
  CHECK(std::isnan(shell.read_array("out.npy").front()));
}

}  // namespace
}  // namespace cldyno
