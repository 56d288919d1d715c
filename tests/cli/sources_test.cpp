// Sources as libraries keep them, and whether every tool reads them as the device does.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("fragments in raw strings are compiled after their preludes") {
  Shell shell;
  shell.cache_kib = 100000;
  shell.write("parts/common.opencl",
              "// It's R\"( no opener.\nR\"(\n#define BASE 2\n)\"\nR\"cl(\nint twice(int x) { "
              "return BASE * x; }\n)cl\"\n");
  shell.write("parts/more.opencl", "#define N 20\n");
  shell.write(
      "k.cl",
      "const char* text = R\"(\n__kernel void k(__global int* a) { *a = twice(N); }\n)\";\n");
  const std::string run =
      "k.cl --prelude parts/common.opencl --prelude parts/more.opencl --global 1";
  CHECK(shell.values_after(run + " --write-workload w.toml", "a").at(0) == 40);
  shell.write("parts/more.opencl", "#define N 21\n");
  CHECK(shell.values_after("w.toml", "a").at(0) == 42);
  shell.write("parts/more.opencl", "\n\nint a = mistake;\n#define N 1\n");
  shell.refuses("run " + run + " --device cpu", 3, {"more.opencl:3"});
  shell.write("open.cl", "R\"(\n");
  shell.refuses("run open.cl --global 1", 2, {"raw string never ends"});
}

TEST_CASE("macros may take arguments, and options may have quotes") {
  const Shell shell;
  shell.write("my headers/k.h", "#define K 3\n");
  shell.write("k.cl", "#include \"k.h\"\n__kernel void k(__global T* a) { *a = ADD(K, 4); }");
  CHECK(
      shell
          .values_after(
              R"(k.cl --global 1 -D T=int -D 'ADD(x,y)=((x)+(y))' --build-options '-I "my headers"' --write-workload w.toml)",
              "a")
          .at(0) == 7);
  CHECK(shell.values_after("w.toml", "a").at(0) == 7);
  CHECK(shell.script("cd 'my headers' && cldyno run ../w.toml --device cpu --samples 1").code == 0);
  CHECK(
      shell
          .values_after(
              R"(k.cl --global 1 --build-options "-I'my headers' -DADD(x,y)=x*y -D T=\"unsigned int\"")",
              "a")
          .at(0) == 12);
}

TEST_CASE("a #define that overrides a -D gets a warning, unless it is only a default") {
  const Shell shell;
  shell.write("k.cl",
              "#define A 1\n#ifndef B\n#define B 1\n#endif\n#define BB 1\n__kernel void k(__global "
              "int* a) { *a = A + B; }");
  const Ran ran = shell.run("run k.cl a=zeros:1 --global 1 -D A=2 -D B=2 --device cpu --samples 1");
  check_has(ran.err, {"-D A: the source's own `#define A 1` overrides it"});
  CHECK(ran.err.find("-D B") == std::string::npos);
}

TEST_CASE(
    "a sweep reaches a macro however a kernel spells it, and skips a kernel that cannot use it") {
  const Shell shell;
  const auto kernel = [&](const std::string& name, const std::string& start, const char* value) {
    shell.write(name + ".cl",
                fmt::format("{}\n__kernel void k(__global int* a) {{ *a = {}; }}", start, value));
    return " --kernel " + name + ".cl";
  };
  shell.write("v.h", "#define V SCALE_X");
  kernel("plain", "", "SCALE_X");
  const Json report = shell.report("compare plain.cl -D SCALE_X=1,2 --global 1 --device cpu" +
                                   kernel("pasted", "#define S(axis) SCALE_##axis", "S(X)") +
                                   kernel("computed", "#define NAME \"v.h\"\n#include NAME", "V") +
                                   kernel("unrelated", "#define S(n) 1##n", "S(2)"));
  std::vector<std::string> seen;
  for (const Json& result : report["results"])
    seen.push_back(fmt::format("{} {}", result["kernel"].get<std::string>(),
                               result["outputs"]["a"]["max"].get<double>()));
  CHECK(join(seen) == "plain 1, plain 2, pasted 1, pasted 2, computed 1, computed 2, unrelated 12");
}

TEST_CASE("float literals are widened wherever the compiler finds them") {
  const Shell shell;
  if (!shell.device_has("double")) return;
  const std::string kernel =
      "\n__kernel void k(__global const float* a, __global float* o) { int i = get_global_id(0); "
      "o[i] = ";
  shell.write("ref.cl", kernel + "1 / (1 + exp(-a[i])); }");
  shell.write("sub/least.h", "#ifndef LEAST\n#define LEAST -50.0f\n#endif");
  shell.write(
      "sub/sig.h",
      "#pragma once\n#include \"least.h\"\n"
      "float sig(float x) { return 0.5f + 0.5f * tanh(fmax(fmin(x, FLT_MAX), LEAST) / 2); }");
  shell.write("k.cl", "#include \"sub/sig.h\"\n#include \"sub/sig.h\"" + kernel + "sig(a[i]); }");
  for (const std::string options : {"", " --build-options '-DLEAST=-60.0f -Werror'"})
    CHECK(shell.result("run k.cl 'a=random(-20,0)' --global 4096 --reference ref.cl --device cpu" +
                       options)["status"] == "ok");
}

TEST_CASE("a kernel that needs a missing extension is unsupported, and a mistake is not") {
  const Shell shell;
  const std::map<std::string, std::pair<std::string, std::string>> needs{
      {"half", {"cl_khr_fp16", "half4 h = (half4)(*a); *a = h.x;"}},
      {"double", {"cl_khr_fp64", "double2 d = *a; *a = d.x;"}},
      {"sub-groups", {"cl_khr_subgroups", "*a = sub_group_reduce_add(0.f);"}}};
  for (const auto& [feature, need] : needs) {
    shell.write(
        "k.cl",
        fmt::format(
            "#pragma OPENCL EXTENSION {} : enable\n__kernel void k(__global float* a) {{ {} }}",
            need.first, need.second));
    // PoCL 6 cannot link a sub-group function into a work-group of one or two work-items.
    const Ran ran = shell.run("run k.cl a=zeros:1 --global 8 --local 8 --device cpu --samples 1");
    if (ran.code == 0) continue;
    CHECK_MESSAGE((ran.code == 5 && !mentions(shell.device()["features"].dump(), feature)),
                  ran.err);
    check_has(ran.err, {"k.cl needs " + need.first});
  }
  shell.write("k.cl",
              "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n__kernel void k(__global half* a) { "
              "vstore_half(b, 0, a); }");
  shell.refuses("run k.cl --global 1 --device cpu", 3, {"undeclared"});
}

TEST_CASE("a device's sub-groups and non-uniform work-groups are those of the simulator too") {
  Shell shell;
  shell.cache_kib = 100000;
  if (!shell.has_program("clang") || !shell.device_has("sub-groups") ||
      !shell.device_has("non-uniform"))
    return;
  shell.write(
      "k.cl",
      R"(kernel void k(global int* a) { a[get_global_id(0)] = get_max_sub_group_size() + get_local_size(0); }
      kernel void plain(global int* a) { a[get_global_id(0)] = get_local_size(0) + get_max_sub_group_size(); })");
  const std::string problem = " k.cl --entry k --global 100 --local 64 --device cpu";
  shell.refuses("run" + problem, 2, {"does not divide", "-cl-std=CL3.0"});
  shell.write("sum.cl", "kernel void k(global int* a) { *a = work_group_reduce_add(1); }");
  shell.refuses("run sum.cl --global 64 --device cpu", 3, {"add --build-options=-cl-std="});
  const std::string modern = problem + " --build-options=-cl-std=CL3.0 --strict ";
  for (int run = 0; run < 2; ++run)
    CHECK(shell.result("run" + modern + "--reference k.cl:plain --save a=a.npy")["status"] == "ok");
  CHECK(shell.run("check" + modern + "--reference k.cl:plain").code == 0);
  CHECK(shell.run("check" + modern + "--expect a=a.npy").code == 0);
}

TEST_CASE("the SPIR routes and the checker see the device's language version and extensions") {
  const Shell shell;
  shell.write("k.cl", R"(__kernel void k(__global int* a) {
      a[0] = __OPENCL_C_VERSION__;
      a[1] = __OPENCL_VERSION__;
      #if defined(cl_amd_media_ops) || defined(cl_khr_gl_msaa_sharing)
      a[2] = 1;
      #endif
      #ifdef cl_khr_fp16
      a[3] = 1;
      #endif
      #ifdef cl_khr_subgroup_ballot
      a[4] = 1;
      #endif
      barrier(CLK_GLOBAL_MEM_FENCE);
      __local int tile[1];
      event_t copied = async_work_group_copy(tile, a, 1, 0);
      wait_group_events(1, &copied);
      a[5] = *tile; })");
  const std::string problem = "k.cl a=zeros:6 --global 1 --local 1";
  const auto seen = shell.values_after(problem + " --save a=seen.npy", "a");
  for (const std::string route : {"spirv", "spir"}) {
    if (shell.device_has(route))
      CHECK_MESSAGE(shell.values_after(fmt::format("{} --route {}", problem, route), "a") == seen,
                    route);
  }
  if (!shell.has_program("clang")) return;
  const Ran checked = shell.run("check " + problem + " --expect a=seen.npy --device cpu --strict");
  CHECK_MESSAGE(checked.code == 0, checked.out, checked.err);
}

}  // namespace
}  // namespace cldyno
