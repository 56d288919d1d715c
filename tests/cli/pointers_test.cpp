// What a pointer or a scalar can be given, and where a launch starts.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

TEST_CASE("a byte pointer is viewed in the type of --type, or of its file") {
  const Shell shell;
  shell.write("k.cl", R"(__kernel void k(__global const void* src, __global uchar* dst) {
      const int i = get_global_id(0);
      ((__global float*)dst)[i] = ((__global const float*)src)[i] * (1.0f / 3); })");
  shell.write_npy("x.npy", {4}, {5, 7, 10, 14});
  shell.write_npy("y.npy", {4}, {5.0F / 3, 7.0F / 3, 10.0F / 3, 14.0F / 3});
  const std::string run = "k.cl src=@x.npy --global 4 ";
  CHECK(shell.result("run " + run +
                     "--expect dst=y.npy --device cpu --write-workload w.toml")["status"] == "ok");
  CHECK(shell.result("run w.toml --device cpu")["verification"][0]["compared"] == 4);
  CHECK(shell.values_after(run + "dst=zeros:4 --type dst=float", "dst").at(3) ==
        doctest::Approx(14.0 / 3));
  shell.write_typed_npy<double>("wide.npy", "'<f8'", {4}, {5.0 / 3, 7.0 / 3, 10.0 / 3, 14.0 / 3});
  CHECK(shell.result("run k.cl all=@x.npy src=alias:all dst=alias:all --global 4 --expect "
                     "all=y.npy --device cpu")["status"] == "ok");
  CHECK(shell.result("run " + run + "--expect dst=wide.npy --device cpu")["status"] == "ok");
  shell.write("y.raw", shell.read("y.npy").substr(128));
  shell.refuses("run " + run + "dst=zeros:16 --expect dst=y.raw --device cpu", 1,
                {"--type dst=float"});
}

TEST_CASE("bytes in a wider type are still converted for a kernel that works on bytes") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(__global uchar* a) { a[get_global_id(0)] += 1; }");
  shell.write_typed_npy<std::int64_t>("x.npy", "'<i8'", {2}, {1, 200});
  shell.write_typed_npy<std::int32_t>("y.npy", "'<i4'", {2}, {2, 201});
  CHECK(shell.values_after("k.cl a=@x.npy --global 2 --expect a=y.npy", "a") ==
        std::vector<double>{2, 201});
}

TEST_CASE("a pointer can be null, another buffer, or a view into one") {
  const Shell shell;
  shell.write(
      "k.cl",
      R"(__kernel void k(__global const int* a, __global int* b, __global const int* extra) {
      *b = *a + (extra ? *extra : -1); })");
  CHECK(shell.values_after("k.cl a=5 extra=null --global 1", "b").at(0) == 4);
  CHECK(shell.values_after("k.cl a=5 b=alias:a extra=alias:a --global 1 --steps 3", "b").at(0) ==
        40);
  const std::string views =
      "k.cl all=iota:4096 a=alias:all+n b=alias:all+2*n extra=null n=1024 --global 1 ";
  CHECK(shell.values_after(views + "--write-workload w.toml", "all").at(2048) == 1023);
  CHECK(shell.values_after("w.toml --buffers copied", "all").at(2048) == 1023);
  const std::string run = "run k.cl a=iota:64 --global 1 --device cpu b=alias:";
  shell.refuses(run + "a+1", 5, {"aligns sub-buffers", "a multiple of"});
  shell.refuses(run + "a+64", 2, {"outside a"});
  shell.refuses(run + "extra extra=alias:a", 2, {"name the buffer itself"});
  shell.refuses(run + "a+32 --save b=b.npy", 2, {"b is a view into a"});
  shell.refuses(run + "c", 2, {"no buffer 'c'"});
}

TEST_CASE("a pointer to arrays is counted in arrays, and holds their elements") {
  const Shell shell;
  shell.write(
      "k.cl",
      R"(__kernel void k(__global const float (*rows)[3], __global int (*out)[2][2]) { out[1][1][0] = rows[1][2]; })");
  shell.write_npy("x.npy", {2, 3}, {1, 2, 3, 4, 5, 6});
  CHECK(shell.values_after("k.cl rows=@x.npy out=zeros:2 --global 1", "out") ==
        std::vector<double>{0, 0, 0, 0, 0, 0, 6, 0});
}

TEST_CASE("a scalar can be NaN, infinite, hexadecimal, or the bytes of a file") {
  const Shell shell;
  shell.write("k.cl", "__kernel void k(float x, __global uint* bits) { *bits = as_uint(x); }");
  const auto bits = [&](const std::string& value) {
    return shell.values_after("k.cl --global 1 --json r.json x=" + value, "bits").at(0);
  };
  CHECK(bits("0x1.8p3") == 0x41400000);
  CHECK(bits("3.4028235e38") == 0x7F7FFFFF);
  CHECK(bits("-inf") == 0xFF800000);
  CHECK(bits("nan") == 0x7FC00000);
  check_has(shell.run("report r.json").out, {"x=nan"});
  shell.write("x.bin", "\x23\x01\xC0\x7F");
  CHECK(bits("@x.bin") == 0x7FC00123);
  shell.write("long.bin", "12345678");
  shell.refuses("run k.cl --global 1 --device cpu x=@long.bin", 2, {"must have 4 bytes"});
}

TEST_CASE("a launch has a global offset, and its reference has the same") {
  const Shell shell;
  const std::string kernel =
      "__kernel void k(__global int* out) { out[get_global_id(0) - get_global_offset(0)] = "
      "get_global_id(0) + 100 * get_global_id(1); }";
  shell.write("k.cl", kernel);
  shell.write("plain.cl", kernel + "\n// another");
  const std::vector<double> expected{310, 311};
  CHECK(shell.values_after(
            "k.cl --global 2,1 --offset 10,3 --reference plain.cl --write-workload w.toml",
            "out") == expected);
  CHECK(shell.values_after("w.toml", "out") == expected);
  shell.refuses("run k.cl --global 2,1 --offset 10 --device cpu", 2, {"give 2 values"});
  shell.refuses("run k.cl --global 2 --offset=-1 --device cpu", 2, {"from 0"});
}

TEST_CASE("the driver's local size is a candidate, and ranges list values") {
  const Shell shell;
  shell.write("k.cl",
              "__kernel void k(__global int* a, int n) { if (get_global_id(0) < n) "
              "a[get_global_id(0)] = 1; }");
  const Json report = shell.report(
      "compare k.cl n=30 a=zeros:n --global 'round_up(n,W)' --local W -D W=0,4..16:x2 --device "
      "cpu");
  std::string sizes;
  for (const Json& result : report["results"])
    sizes += result["global"].dump() + result["local"].dump() + " ";
  CHECK(sizes == "[30][] [32][4] [32][8] [32][16] ");
  shell.refuses("compare k.cl n=8..1 --global 8", 2, {"does not rise"});
}

TEST_CASE("an array of the right size fills a buffer of any vector width") {
  const Shell shell;
  shell.write("k.cl",
              "__kernel void k(__global const float4* a, __global float4* b) { b[get_global_id(0)] "
              "= a[get_global_id(0)]; }");
  shell.write_npy("x.npy", {2, 8}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
  CHECK(shell.result("run k.cl a=@x.npy --global 4 --expect b=x.npy --device cpu")["status"] ==
        "ok");
  shell.write("w.toml", R"(format = 1
      global = ["n"]
      variables.n = 1
      buffers.a = { type = "float4", shape = ["n"] }
      buffers.b = { like = "a" })");
  CHECK(shell.values_after("w.toml a=@x.npy", "b") == shell.read_array("x.npy"));
  const std::string vectors = "(16, 4), since its sizes count vectors of float4";
  shell.refuses("run k.cl a=@x.npy b=zeros:16 --global 4 --expect b=x.npy --device cpu", 2,
                {"b has " + vectors});
  shell.refuses("run w.toml n=16 a=@x.npy --device cpu", 2, {"a has (n, 4) = " + vectors});
}

TEST_CASE("each kernel of a sequence has its own time in every format") {
  const Shell shell;
  shell.write("k.cl",
              "__kernel void first(__global int* a) { *a += 1; }\n__kernel void second(__global "
              "int* a) { *a *= 2; }");
  const Ran ran = shell.run(
      "run k.cl --entry first --entry second --entry first --global 1 --steps 2 --samples 1 "
      "--device cpu --json r.json --csv r.csv --html r.html --markdown r.md");
  const Json result = Json::parse(shell.read("r.json"))["results"][0];
  if (!unless_skipped(result["clock"] == "events", "event times")) return;
  double sum = 0;
  for (const Json& launch : result["launches"]) sum += launch["seconds"].get<double>();
  const double busy = std::min(2 * sum, result["seconds"]["kernel"].get<double>());
  CHECK(busy == doctest::Approx(result["seconds"]["busy"].get<double>()).scale(0));
  for (const std::string& text :
       {ran.out, shell.read("r.csv"), shell.read("r.html"), shell.run("report r.json").out})
    check_has(text, {"first#2"});
  check_has(shell.read("r.md"), {"| second |"});
}

}  // namespace
}  // namespace cldyno
