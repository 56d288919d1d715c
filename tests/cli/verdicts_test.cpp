// What `ok`, `wrong` and `unverified` mean for a user's own kernel and reference.
#include "helpers/kernel_pair.hpp"

namespace cldyno {
namespace {

TEST_CASE("an error in the small values is not hidden by the large ones") {
  const Pair pair("o[i] = exp(a[i]);");
  const std::string wide = "'a=random(-20,20)' ";
  pair.judged("ok", "o[i] = exp2(a[i] * 1.44269504f);", wide + "--save o=gold.npy");
  const std::string zeroed = "o[i] = a[i] < 0 ? 0 : exp(a[i]);";
  CHECK(pair.judged("wrong", zeroed, wide).find("--match") == std::string::npos);
  pair.judged("wrong", zeroed, "'a=if(index%50==0,random(-3,0),random(14,15))'");
  check_has(pair.judged("ok", zeroed, wide + "--tolerance 1e-6"), {"0 would pass"});
  // A file may itself be inexact, and cannot be run in double precision.
  check_has(pair.judged("unverified", zeroed, wide + "--expect o=gold.npy"), {"--rtol"});
}

TEST_CASE("a formula that loses digits is right, if its error is small beside the largest value") {
  Pair("o[i] = 1 / (1 + exp(-a[i]));")
      .judged("ok", "o[i] = 0.5f + 0.5f * tanh(fmax(a[i], -50.0f) / 2);", "'a=random(-20,0)'");
}

TEST_CASE("a result that is nothing but rounding error proves nothing") {
  const Pair pair("volatile float y = a[i] * a[i] * 3, z = a[i] * 3 * a[i]; o[i] = y - z;");
  check_has(pair.judged("unverified", "o[i] = fma(a[i] * a[i], 3.0f, -a[i] * 3 * a[i]);"),
            {"rounding alone"});
  pair.judged("wrong", "o[i] = 1e-4f;");
}

TEST_CASE("a few large values are proof enough, even if all others are only rounding error") {
  const Pair pair("o[i] = i == 7 ? 100 * a[i] : (a[i] * 3 + 50) - 50 - a[i] * 3;");
  pair.judged("ok", "o[i] = i == 7 ? 100 * a[i] : 0;");
  pair.judged("wrong", "o[i] = i == 7 ? 101 * a[i] : 0;");
}

TEST_CASE("a long sum is judged by its exact value, and not by the reference's rounding") {
  // Intel's compiler reorders a sum that is not volatile, which makes it accurate.
  const std::string serial =
      "volatile float s = 0; for (int j = 0; j < 1 << 22; ++j) s += a[j] * a[j]; o[0] = s;";
  const std::string in_blocks =
      "float s = 0; for (int b = 0; b < 4096; ++b) { float t = 0; "
      "for (int j = 0; j < 1024; ++j) t += a[b * 1024 + j] * a[b * 1024 + j]; s += t; } o[0] = s;";
  const std::string sizes = "a=random:4194304 o=zeros:1 --global 1";
  Pair(serial).judged("ok", in_blocks, sizes);
  Pair(serial).judged("wrong", replaced(in_blocks, "4096", "4000"), sizes);
  // Rounding in another order could be worth more than the 128 terms that this one drops.
  const std::string short_block = replaced(in_blocks, "j < 1024;", "j < (b ? 1024 : 896);");
  Pair(serial).judged("wrong", short_block, sizes);
  Pair(in_blocks).judged("wrong", short_block, sizes);
  check_has(Pair(in_blocks).judged("wrong", serial, sizes), {"its rounding error", "--rtol"});
}

TEST_CASE("a reference that cannot run in double precision leaves a small difference unverified") {
  const Pair pair("o[i] = as_float(as_int(exp(a[i])));");
  pair.judged("unverified", "o[i] = a[i] < 0 ? 0 : exp(a[i]);", "'a=random(-20,20)'");
  pair.judged("wrong", "o[i] = 1.001f * exp(a[i]);", "'a=random(-20,20)'");
}

TEST_CASE("a crash in double precision is not blamed on the kernel") {
  const Pair pair("o[i] = exp(a[i]); if (sizeof(float) == 8) o[1 << 28] = 0;");
  pair.judged("unverified", "o[i] = a[i] < 0 ? 0 : exp(a[i]);", "'a=random(-20,20)'");
}

TEST_CASE("a change that is within the tolerance is judged by itself") {
  const Pair pair("o[i] += 4e-6f * a[i];");
  pair.judged("ok", "o[i] = fma(a[i], 4e-6f, o[i]);", "'o=random(0.5,1)'");
  check_has(pair.judged("wrong", "", "'o=random(0.5,1)'"), {"100% of the change"});
  check_has(pair.judged("unverified", "", "'o=random(32,64)'"), {"would pass too"});
}

TEST_CASE("a check that could not have failed is unverified, which --strict refuses") {
  const Pair idle("if (i < 0) o[i] = a[i];");
  check_has(idle.judged("unverified", ""), {"neither kernel changed o"});
  idle.refuses("run k.cl --global 8 --reference ref.cl --strict", 8, {"k is unverified"});
  check_has(Pair("o[i] = log(a[i]);").judged("unverified", "o[i] = NAN;", "'a=random(-2,-1)'"),
            {"NaN"});
  check_has(Pair("o[i] = a[i];").judged("unverified", "o[i] = a[i];"), {"its own reference"});
  check_has(Pair("o[i] = a[i];").judged("unverified", "o[i] = 0;", "--atol 2 o=zeros"), {"100%"});
  const Pair quarter("if (i < 1024) o[i] = 2 * a[i];");
  check_has(quarter.judged("ok", "if (i < 1024) o[i] = a[i] + a[i];", "o=zeros"),
            {"3072 of the 4096 values of o were changed by neither"});
  check_has(quarter.judged("wrong", "o[i] = 2 * a[i];", "o=zeros"),
            {"o[1024:4096]", "global size"});
}

TEST_CASE("where many steps prove nothing, the first step decides") {
  const std::string steps = "'a=random(0.1,0.9)' --steps 100 --swap a,o ";
  const Pair chaos("o[i] = 3.9f * a[i] * (1 - a[i]);");
  check_has(chaos.judged("ok", "o[i] = 3.9f * (a[i] - a[i] * a[i]);", steps),
            {"only the first step"});
  chaos.judged("wrong", "o[i] = 3.899f * a[i] * (1 - a[i]);", steps);
  Pair("o[i] = a[i] / 2;").judged("wrong", "o[i] = -0.8f * a[i];", steps + "--tolerance 1e-7");
}

TEST_CASE("integers are probed with negative and large values, unless they are indices") {
  const std::string parameters = "__global const int* a, __global int* o";
  const Pair halving("o[i] = a[i] / 2;", parameters);
  check_has(halving.judged("wrong", "o[i] = a[i] >> 1;"), {"`integers`", "a=random(0,128)"});
  halving.judged("wrong", "o[i] = (short)a[i] / 2;");
  halving.judged("ok", "o[i] = a[i] >> 1;", "'a=random(0,128)'");
  check_has(Pair("o[i] = a[2 * a[i]];", parameters).judged("ok", "o[i] = a[2 * (a[i] & 127)];"),
            {"not tried in a"});
}

TEST_CASE("rtol and atol hold per value, for all outputs or one, and never grow with the steps") {
  const Pair pair("o[i] = 8; p[i] = 0.5f;", "__global float* o, __global float* p");
  const std::string off = "o[i] = 9; p[i] = 0.5625f;";
  pair.judged("ok", off, "--rtol 0.125");
  pair.judged("wrong", off, "--rtol 0.12 --steps 10");
  pair.judged("ok", off, "--atol o=0.5 --rtol 0.0625 --atol p=0.03125 --write-workload w.toml");
  CHECK(pair.result("run w.toml --device cpu")["status"] == "ok");
  pair.refuses("run w.toml --device cpu --atol p=0.03", 1, {"p[0] is 0.5625"});
  pair.refuses("run w.toml --rtol q=1", 2, {"no output 'q'"});
}

TEST_CASE("an output can match by its sum or in any order, and a message says when it would") {
  const Pair pair("o[i] = a[i];");
  check_has(pair.judged("wrong", "o[i ^ 1] = a[i];"), {"--match o=unordered"});
  pair.judged("ok", "o[i ^ 1] = a[i];", "--match o=unordered");
  pair.judged("wrong", "o[i] = a[i | 1];", "--match o=unordered");
  const std::string in_pairs = "o[i] = i % 2 ? 0 : a[i] + a[i + 1];";
  check_has(pair.judged("wrong", in_pairs), {"--match o=sum"});
  pair.judged("ok", in_pairs, "--match o=sum");
  pair.write_npy("total.npy", {2}, {4000, 96});
  pair.judged("ok", in_pairs, "a=1 --match o=sum --expect o=total.npy");
  check_has(pair.judged("wrong", in_pairs, "a=2 --match o=sum --expect o=total.npy"),
            {"the sum of o is 8192, expected 4096"});
}

TEST_CASE("a reference can be another kernel in the same file, and can take wider types") {
  const Shell shell;
  shell.write("k.cl", R"(
    __kernel void fast(__global const float* a, __global float* o) { *o = *a + OFF; }
    __kernel void plain(__global const double* a, __global double* o) { *o = *a; })");
  const std::string run = "run k.cl --entry fast --global 1 --device cpu --reference k.cl";
  CHECK(shell.result(run + ":plain -D OFF=0")["verification"][0]["max_error"] == 0);
  CHECK(shell.result(run + ":plain -D OFF=1", 1)["status"] == "wrong");
  CHECK(shell.result(run + " -D OFF=1")["status"] == "unverified");
  shell.refuses(run + ":plane -D OFF=0", 2, {"did you mean 'plain'"});
}

TEST_CASE("a checker is given the inputs, the outputs and the values, and its status decides") {
  const Pair pair("");
  pair.write("judge",
             "#!/bin/sh\ngrep -q '\"steps\": 2' $1/values.json || exit 3\n"
             "cmp -s $1/in/a.npy $1/out/o.npy || { echo not a copy; exit 1; }");
  REQUIRE(pair.script("chmod +x judge").code == 0);
  pair.judged("ok", "o[i] = a[i];", "--checker judge --steps 2 --write-workload w.toml");
  check_has(pair.judged("wrong", "o[i] = -a[i];", "--checker ./judge --steps 2"), {"not a copy"});
  pair.refuses("run w.toml --device cpu", 1, {"not a copy"});
  pair.judged("ok", "o[i] = a[i];", "--checker 'sh judge' --steps 2");
  pair.refuses("run k.cl --global 4 --checker judge", 2, {"checker", "status 3"});
  pair.refuses("run k.cl --global 4 --checker ./missing", 2, {"checker", "missing"});
}

TEST_CASE("a wrong output is saved, but never over an input") {
  const Pair pair("o[i] = 2;");
  pair.write_npy("start.npy", {2}, {7, 7});
  pair.judged("wrong", "o[i] = 1;", "--global 2 --save o=got.npy");
  CHECK(pair.read_array("got.npy") == std::vector<double>{1, 1});
  check_has(pair.judged("wrong", "o[i] = 1;", "--global 2 o=@start.npy --save o=start.npy"),
            {"is an input"});
  CHECK(pair.read_array("start.npy") == std::vector<double>{7, 7});
}

TEST_CASE("the report says which outputs and steps were not compared") {
  const Pair pair("o[i] = 1;", "__global float* o, __global float* p");
  pair.write_npy("ones.npy", {1}, {1});
  check_has(pair.judged("ok", "o[i] = 1.0f; p[i] = 2;", "--expect o=ones.npy"),
            {"p is not compared"});
  check_has(pair.run("compare k.cl --global 8 --steps 1000 --reference ref.cl --outputs o "
                     "--samples 1 --device cpu")
                .out,
            {"Not compared: p."});
  pair.write_kernel(
      "slow.cl",
      "float s = 0; for (int j = 0; j < 300000; ++j) s = s / 2 + p[i] / 9; p[i] = s; o[i] = 1;");
  check_has(pair.run("compare slow.cl --global 8 --steps 1000000 --reference ref.cl --outputs o "
                     "--samples 1 --budget 0.01 --device cpu")
                .out,
            {"anything after", "of 1000000 steps"});
}

TEST_CASE("a gate whose baseline cannot run is inconclusive, and a checker may leave a child") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global int* a) { a[get_global_id(0)] = 1; }");
  shell.write("judge.sh", "sleep 30 &\n");
  const Json report = shell.report(
      "compare k.cl --global 64 --local W -D W=7,16 --device cpu --samples 3 "
      "--checker 'sh judge.sh' --timeout 20 --fail-on-slowdown --strict",
      8);
  CHECK(report["results"][1]["status"] == "ok");
  CHECK(report["changes"][0]["verdict"] == "inconclusive");
}

TEST_CASE("partial sums beside a reference with one total are told of --match") {
  const Shell shell;
  const auto write_sum = [&](const std::string& name, int parts) {
    shell.write(name, fmt::format(R"(/* cldyno
global = [{0}]
*/
__kernel void k(__global const float* x, __global float* out) {{
  float sum = 0;
  for (int i = get_global_id(0); i < 1048576; i += {0}) sum += x[i];
  out[get_global_id(0)] = sum;
}})",
                                  parts));
  };
  write_sum("whole.cl", 1);
  write_sum("parts.cl", 8);
  const std::string run =
      "run parts.cl x=random:1048576 out=zeros:8 --reference whole.cl --samples 1";
  shell.refuses(run, 1, {"--match out=sum"});
  const std::string message = shell.run(run).err;
  CHECK(message.find("--match") == message.rfind("--match"));
  check_has(shell.run(run + " --match out=sum").out, {"ok: the result agrees with"});
}

}  // namespace
}  // namespace cldyno
