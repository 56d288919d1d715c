// Verifying beyond one input: input sets, late steps, and references that are themselves at fault.
#include "helpers/kernel_pair.hpp"

namespace cldyno {
namespace {

const char* const of_ints = "__global const int* a, __global const int* b, __global int* o";
const char* const rows_of_64 = "--global 64 a=random:4096 o=random:64";

std::string over_row(const std::string& start, const std::string& step) {
  return fmt::format(
      "float s = {}; for (int j = 0; j < 64; ++j) {{ const float v = a[i * 64 + j]; {} }} o[i] = "
      "s;",
      start, step);
}

TEST_CASE("each input set finds its kind of fault, which a stated domain excludes") {
  struct Row {
    std::string set, reference, kernel;
  };
  const std::string argmax = "if (v {} a[i * 64 + (int)s]) s = j;";
  for (const auto& [set, reference, kernel] : std::vector<Row>{
           {"large", over_row("0", "s += min(v, 30.0f);"), over_row("0", "s += v;")},
           {"negative", over_row("-INFINITY", "s = max(s, v);"), over_row("-5", "s = max(s, v);")},
           {"ties", over_row("0", fmt::format(fmt::runtime(argmax), ">")),
            over_row("0", "if (v >= a[i * 64 + (int)s] && v != 0) s = j;")},
           {"tiny", over_row("1e-5f", "s += v * v;"), over_row("0", "s += v * v;")},
           {"outliers", over_row("0", "s += v;"), over_row("0", "s += clamp(v, -200.0f, 200.0f);")},
           {"fractions", over_row("0", "s += rint(v * 64);"),
            over_row("0", "s += round(v * 64);")}}) {
    const Pair pair(reference);
    const std::string said = pair.judged("wrong", kernel, rows_of_64);
    // An earlier set may show the fault too, but the message then names that one.
    check_has(said, {"with the input set `", "in place of `random`, as in 'a=random(-1,1):4096'"});
    if (set != "ties" && set != "tiny") check_has(said, {"`" + set + "`"});
    pair.judged("ok", kernel, "--global 64 'a=random(-1,1):4096' o=random:64");
  }
}

TEST_CASE("the command in a failure reproduces it without any set") {
  const Pair pair("o[i] = tanh(a[i]);");
  pair.write_kernel("k.cl", "const float e = exp(2 * a[i]); o[i] = (e - 1) / (e + 1);");
  const std::string message = pair.result(
      "run k.cl a=random:512 o=zeros --device cpu --global 512 --reference ref.cl", 1)["message"];
  const std::size_t start = message.find("cldyno run");
  const Ran again = pair.script(message.substr(start, message.find('\n', start) - start));
  CHECK(again.code == 1);
  check_has(again.err, {message.substr(0, message.find(',')), "after 1 step"});
  CHECK(message.find("--json") == std::string::npos);
}

TEST_CASE("a struct's random fields get the sets, and its stated ones keep their values") {
  const Shell shell;
  const std::string kernel =
      "typedef struct {{ float p, q; int id; }} S; __kernel void k(__global const S* s, __global "
      "float* o) {{ const S v = s[get_global_id(0)]; o[get_global_id(0)] = {} + v.q; }}";
  shell.write("ref.cl", fmt::format(fmt::runtime(kernel), "min(v.p, 6.0f)"));
  shell.write("k.cl", fmt::format(fmt::runtime(kernel), "v.p"));
  const std::string command = "run k.cl --reference ref.cl --global 64 --device cpu ";
  for (const char* fill : {"", "'s={p=random,q=1,id=index}'"})
    check_has(shell.result(command + fill, 1)["message"], {"`large`"});
  CHECK(shell.result(command + "'s={p=random(0,1),q=random,id=index}'")["status"] == "ok");
}

TEST_CASE("a long sum must have its last terms, also within a stated range") {
  const auto sum = [](const std::string& end) {
    return "float s = 0; for (int j = 0; j < " + end + "; ++j) s += a[j] * a[j]; o[0] = s;";
  };
  const Pair pair(sum("1000003"));
  for (const std::string fill : {"random", "random(0,1)"})
    check_has(pair.judged("wrong", sum("1000000"), "--global 1 'a=" + fill + ":1000003' o=zeros:1"),
              {"`sparse`"});
}

TEST_CASE("integers get their whole range, unless the reference overflows there") {
  const Pair mean("o[i] = hadd(a[i], b[i]);", of_ints);
  check_has(mean.judged("wrong", "o[i] = (a[i] + b[i]) >> 1;"), {"`all-integers`"});
  const Pair third("o[i] = a[i] / 3;", of_ints);
  check_has(third.judged("wrong", "o[i] = a[i] / 3.0f;"), {"`large-integers`"});
  const Pair narrow("o[i] = (a[i] + b[i]) >> 1;", of_ints);
  narrow.judged("ok", "o[i] = hadd(a[i], b[i]);");
  check_has(narrow.judged("unverified", "o[i] = hadd(a[i], b[i]);",
                          "'a=random(0,2000000000)' 'b=random(0,2000000000)'"),
            {"the reference overflows"});
}

TEST_CASE("a reference is not doubted for what it does on purpose") {
  const Pair hashing("uint h = a[i]; h ^= h >> 16; o[i] = (h * 77u >> 16) & 1023;", of_ints);
  if (hashing.has_program("clang"))
    hashing.judged("wrong", "uint h = a[i] ^ (a[i] >> 16); o[i] = (h * 77u >> 16) & 1023;");
  Pair("o[i] = i % 2 ? a[i] : -INFINITY;").judged("wrong", "o[i] = a[i];");
  Pair("o[i] = (a[i] + 12582912.f) - 12582912.f;").judged("unverified", "o[i] = a[i];");
}

TEST_CASE("cancellation far from zero is a doubt, and no fault") {
  const std::string mean = "float m = 0; for (int j = 0; j < 64; ++j) m += a[i * 64 + j] / 64; ";
  const Pair pair(mean + over_row("0", "s += (v - m) * (v - m);"));
  check_has(pair.judged("unverified", mean + over_row("-64 * m * m", "s += v * v;"), rows_of_64),
            {"`offset`", "state its domain"});
}

TEST_CASE("indices go up to the length of their table") {
  const Pair pair("o[i] = b[a[i]];", of_ints);
  if (!pair.has_program("clang")) return;
  check_has(pair.judged("wrong", "o[i] = b[(uchar)a[i]];"), {"`indices`"});
  pair.judged("ok", "o[i] = *(b + a[i]);");
}

TEST_CASE("a set that breaks the reference leaves the verdict, and is listed") {
  const Pair pair("o[i] = a[(int)(a[i] * 2e8f * (fabs(a[i]) > 1))];");
  pair.write_kernel("k.cl", "o[i] = a[0];");
  const Json result = pair.result("run k.cl --device cpu --global 4096 --reference ref.cl");
  CHECK(result["status"] == "ok");
  CHECK(result["inconclusive_sets"].front() == "large");
}

TEST_CASE("relying on a cleared output is reported, unless the reference does so too") {
  const std::string command =
      "run k.cl o=zeros --device cpu --global 4096 --reference ref.cl --strict";
  const Pair storing("o[i] = fmax(a[i], 0);");
  storing.write_kernel("k.cl", "if (a[i] > 0) o[i] = a[i];");
  const Json result = storing.result(command, 8);
  CHECK(result["status"] == "ok");
  CHECK(result["relies_on"] == Json{"o"});
  const Pair adding("o[i] += a[i];");
  for (const char* body : {"o[i] = a[i] + o[i];", "o[i] = a[i];"}) {
    adding.write_kernel("k.cl", body);
    CHECK(adding.result(command)["relies_on"].empty());
  }
}

TEST_CASE("zeros that hide an input give no proof, and other zeros do no harm") {
  const Pair pair("o[i] = w[i] * a[i] + b[i];",
                  "__global const float* w, __global const float* a, __global const float* b, "
                  "__global const float* unused, __global float* o");
  check_has(pair.judged("unverified", "o[i] = b[i];", "w=zeros"), {"do not depend on a"});
  if (pair.has_program("clang")) pair.judged("ok", "o[i] = fma(w[i], a[i], b[i]);", "b=zeros");
}

TEST_CASE("a kernel cannot pass with an answer that it remembers") {
  const Pair pair("o[i] = 2 * a[i];");
  const std::string memo =
      "static __global float kept[4096]; if (kept[i] == 0) kept[i] = 2 * a[i]; o[i] = kept[i];";
  const std::string options = "--build-options=-cl-std=CL2.0 ";
  pair.judged("wrong", memo, options);
  check_has(pair.judged("unverified", memo, options + "'a=random(1,2)'"), {"remembered answer"});
}

TEST_CASE("an update in place is judged by the change of each value") {
  const Pair pair("o[i] += 1e-3f * a[i];");
  const std::string far = "'o=random(100,200)'";
  check_has(pair.judged("wrong", "if (i < 4000) o[i] += 1e-3f * a[i];", far), {"o[4000:4096]"});
  pair.judged("ok", "o[i] = (o[i] * 1000 + a[i]) / 1000;", far);
  pair.judged("ok", "for (int j = 0; j < 100; ++j) o[i] += 1e-5f * a[i];", "'o=random(1,2)'");
}

TEST_CASE("a late step is verified from the kernel's own state, also where steps are chaotic") {
  const Pair pair("o[i] = 3.9f * o[i] * (1 - o[i]);", "__global float* o, int t");
  const std::string options = "'o=random(0.1,0.9)' t=step --steps 300";
  check_has(pair.judged("wrong", "o[i] = (t < 128 ? 3.9f : 3.8f) * o[i] * (1 - o[i]);", options),
            {"in step 300"});
  pair.judged("ok", "o[i] = 3.9f * (o[i] - o[i] * o[i]);", options);
  const Ran ran =
      pair.run("run k.cl --device cpu --global 64 --reference ref.cl --samples 1 " + options);
  check_has(ran.out, {"in step 300"});
  CHECK(ran.out.find("not compared") == std::string::npos);
}

TEST_CASE("a late step does not count if the reference keeps a state of its own") {
  const Pair pair("s[i] += 1; o[i] = s[i] < 150 ? 1 : 2;", "__global float* s, __global float* o");
  pair.judged("ok", "s[i] -= 1; o[i] = s[i] > -150 ? 1 : 2;",
              "s=zeros o=zeros --outputs o --steps 200");
}

TEST_CASE("a kernel is not wrong for being better than its reference") {
  const Pair squares("o[i] = sqrt(a[i] * a[i] + 1);");
  check_has(squares.judged("ok", "o[i] = hypot(a[i], 1);", "'a=random(1e18,1e21)'"),
            {"the reference overflows"});
  const Pair grey("o[i] = 0.299f * a[i].x + 0.587f * a[i].y + 0.114f * a[i].z;",
                  "__global const uchar4* a, __global uchar* o");
  check_has(grey.judged("unverified", "o[i] = (299 * a[i].x + 587 * a[i].y + 114 * a[i].z) / 1000;",
                        "--global 262144"),
            {"--atol 1"});
  grey.judged("wrong", "o[i] = rint(0.299f * a[i].x + 0.587f * a[i].y + 0.114f * a[i].z);");
}

TEST_CASE("denormals are kept, except in the built-in workloads") {
  const Pair pair("o[i] = a[i];");
  pair.judged("ok", "volatile float small = a[i] * 0x1p-130f; o[i] = small * 0x1p100f * 0x1p30f;",
              "a=iota");
  CHECK(pair.result("run k.cl --device cpu --global 8")["denormals"] == "keep");
  CHECK(pair.result("run triad n=64 --device cpu")["denormals"] == "flush");
}

TEST_CASE("a winner has passed the input sets") {
  const Pair pair("o[i] = min(a[i], 6.0f);");
  pair.write_kernel("k.cl",
                    "float v = a[i]; if (CLAMP) for (int j = 0; j < 200; ++j) v = min(v, 6 + "
                    "fabs(sin(v)) * j); o[i] = v;");
  const Json report =
      pair.report("tune k.cl -D CLAMP=0,1 --device cpu --global 256 --reference ref.cl");
  CHECK(report["best"]["CLAMP"] == 1);
}

}  // namespace
}  // namespace cldyno
