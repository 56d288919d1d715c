// Images and samplers, through every command.
#include "data/picture.hpp"
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* image_kernels = R"(
#define AT (int2)(get_global_id(0), get_global_id(1))
__kernel void copy(__read_only image2d_t src, __write_only image2d_t dst) {
  write_imagef(dst, AT, read_imagef(src, AT));
}
__kernel void scale(__read_only image2d_t src, __write_only image2d_t dst, float gain, float bias) {
  write_imagef(dst, AT, gain * read_imagef(src, AT) + bias);
}
__kernel void unpack(__read_only image2d_t src, __global float4* out) {
  out[AT.y * get_global_size(0) + AT.x] = read_imagef(src, AT);
}
__kernel void sample(__read_only image2d_t src, sampler_t s, float x, __global float* out) {
  *out = read_imagef(src, s, (float2)(x, 0.5f)).x;
}
__kernel void count(__read_only image2d_t src, __write_only image2d_t dst) {
  write_imageui(dst, AT, read_imageui(src, AT) + 1);
})";

class ImageShell : public Shell {
 public:
  ImageShell() { write("k.cl", image_kernels); }

  // Writes an array of floats that counts up from 0.
  void write_ramp(const std::string& name, const Shape& shape, float step = 1) const {
    std::vector<float> values(static_cast<std::size_t>(count_of(shape)));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i) * step;
    write_npy(name, shape, values);
  }
};

TEST_CASE("every kind of image is filled, verified and saved, also end to end") {
  struct Kind {
    const char *type, *at, *global;
    Shape shape;
  };
  const ImageShell shell;
  for (const auto& [type, at, global, shape] :
       std::vector<Kind>{{"image1d_t", "(int)I(0)", "5", {5}},
                         {"image1d_buffer_t", "(int)I(0)", "5", {5}},
                         {"image1d_array_t", "(int2)(I(0), I(1))", "5,3", {3, 5}},
                         {"image2d_t", "(int2)(I(0), I(1))", "5,3", {3, 5}},
                         {"image2d_array_t", "(int4)(I(0), I(1), I(2), 0)", "5,3,2", {2, 3, 5}},
                         {"image3d_t", "(int4)(I(0), I(1), I(2), 0)", "5,3,2", {2, 3, 5}}}) {
    shell.write("kind.cl", fmt::format(R"(#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        #define I get_global_id
        __kernel void k(__read_only {0} src, __write_only {0} dst) {{ write_imagef(dst, {1}, 2 * read_imagef(src, {1})); }})",
                                       type, at));
    Shape pixels = shape;
    pixels.push_back(4);
    shell.write_ramp("x.npy", pixels);
    shell.write_ramp("y.npy", pixels, 2);
    const std::string problem =
        fmt::format("kind.cl src=@x.npy --global {} --expect dst=y.npy --device cpu", global);
    // Mesa 22 lists the formats of buffer images, and cannot make one.
    if (!unless_skipped(
            shell.device()["platform"] != "rusticl" || !mentions(type, "image1d_buffer_t"),
            "buffer images"))
      continue;
    const std::string kind = type;
    INFO(problem, " with ", kind);
    CHECK(shell.result("run " + problem)["verification"][0]["compared"] == count_of(pixels));
    const Json both = shell.report("compare " + problem + " --buffers copied,mapped");
    for (const Json& result : both["results"])
      CHECK((result["status"] == "ok" && result["seconds"]["round_trip"] > 0));
  }
}

TEST_CASE("every common format holds what a kernel writes to it") {
  const ImageShell shell;
  shell.write_npy("y.npy", {1, 2, 4}, {0.5, 0.25, 1, 0.75, 0.5, 0.25, 1, 0.75});
  for (const std::string type : {"float", "half_float", "unorm_int8", "unorm_int16"}) {
    CAPTURE(type);
    const std::string run =
        "run k.cl --entry scale src=@y.npy bias=0 --global 2,1 --expect dst=y.npy --device cpu "
        "--image dst=rgba," +
        type;
    CHECK(shell.result(run + " gain=1")["status"] == "ok");
    CHECK(shell.result(run + " gain=0.9", 1)["status"] == "wrong");
  }
  CHECK(shell
            .values_after("k.cl --entry copy src=@y.npy --global 2,1 --image dst=bgra,unorm_int8",
                          "dst")
            .at(0) == 255);
  CHECK(shell.values_after(
            "k.cl --entry count 'src=iota:(2,1)' --global 2,1 --image src=r,unsigned_int16",
            "dst") == std::vector<double>{1, 2});
}

TEST_CASE("a kernel that reads integers gets an integer format") {
  const ImageShell shell;
  shell.write_typed_npy<std::uint8_t>("x.npy", "'|u1'", {1, 2}, {10, 100});
  CHECK(shell.values_after("k.cl --entry count src=@x.npy --global 2,1", "dst") ==
        std::vector<double>{11, 101});
  // The functions that another kernel calls on an image of the same name do not count.
  shell.write("lines.cl", replaced(image_kernels, "__kernel void count", "__kernel\nvoid count"));
  CHECK(shell.values_after("lines.cl --entry count src=@x.npy --global 2,1", "dst") ==
        std::vector<double>{11, 101});
}

TEST_CASE("a normalised format may be off by one step, and not by two") {
  const ImageShell shell;
  shell.write_typed_npy<std::uint8_t>("x.npy", "'|u1'", {2, 2}, {10, 100, 150, 200});
  const std::string run =
      "run k.cl --entry scale src=@x.npy gain=1 --global 2,2 --expect dst=x.npy --device cpu bias=";
  CHECK(shell.result(run + "1/255")["status"] == "ok");
  shell.refuses(run + "2/255", 1, {"dst[0, 0] is 12, expected 10"});
}

TEST_CASE("a sampler has its filter, its addressing and its coordinates") {
  const ImageShell shell;
  shell.write_npy("x.npy", {1, 4}, {10, 20, 30, 40});
  const auto sampled = [&](const std::string& given) {
    return shell.values_after("k.cl --entry sample src=@x.npy --global 1 " + given, "out").at(0);
  };
  CHECK(sampled("x=1.9") == 20);
  CHECK(sampled("x=-3") == 10);
  CHECK(sampled("x=-3 s=sampler:clamp") == 0);
  CHECK(sampled("x=2 s=sampler:linear") == 25);
  CHECK(sampled("x=1.3 s=sampler:nearest+repeat+normalized") == 20);
  CHECK(sampled("x=1.3 s=sampler:mirrored_repeat+normalized") == 30);
}

TEST_CASE("a PNG goes in and out in colour, with alpha and 16 bits") {
  const ImageShell shell;
  const Picture deep{1,  2, 4, {0x12, 0x34, 0, 1, 0xFF, 0xFF, 0x80, 0, 1, 2, 3, 4, 5, 6, 7, 8},
                     {}, 16};
  shell.write("deep.png", encode_png(deep));
  CHECK(shell
            .values_after(
                "k.cl --entry copy src=@deep.png --global src.width,src.height --save dst=out.png",
                "dst")
            .at(0) == 0x1234);
  CHECK(decode_png(shell.read("out.png"), true).pixels == deep.pixels);

  shell.write("rgb.png", encode_png({1, 1, 3, {255, 51, 0}, {}}));
  for (const char* format : {"rgba,unorm_int8", "bgra,unorm_int8", "rgba,float"}) {
    const auto colour = shell.values_after(
        fmt::format(
            "k.cl --entry unpack src=@rgb.png --global 1,1 --image src={} --save src=again.png",
            format),
        "out");
    CHECK_MESSAGE(
        (colour[0] == 1 && std::abs(colour[1] - 0.2) < 1e-6 && colour[2] == 0 && colour[3] == 1),
        format);
    CHECK(decode_png(shell.read("again.png")).pixels == decode_png(shell.read("rgb.png")).pixels);
  }
  shell.write("buffers.cl",
              "__kernel void k(__global const uchar4* a, __global uchar4* b) { *b = a->zyxw; }");
  CHECK(shell.values_after("buffers.cl a=@rgb.png --global 1,1 --save b=swapped.png", "b") ==
        std::vector<double>{0, 51, 255, 255});
  CHECK(decode_png(shell.read("swapped.png"), true).channels == 4);
}

TEST_CASE("images are swapped, passed along a sequence, and checked against buffers") {
  const ImageShell shell;
  CHECK(shell
            .values_after("k.cl --entry scale 'src=1:(2,1)' gain=2 bias=0 --global 2,1 --swap "
                          "src,dst --steps 3",
                          "src")
            .at(0) == 8);
  shell.write("chain.cl", std::string(image_kernels) + R"(
      __kernel void back(__read_only image2d_t dst, __global float4* out) { out[AT.x] = read_imagef(dst, AT); })");
  CHECK(
      shell
          .values_after(
              "chain.cl --entry scale --entry back 'src=1:(2,1)' gain=2 bias=1 --global 2,1", "out")
          .at(7) == 3);
  shell.write("plain.cl", R"(__kernel void scale(__global const float4* src, __global float4* dst) {
      const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
      dst[i] = 2 * src[i]; })");
  const std::string run =
      "run k.cl --entry scale bias=0 --global 7,3 --reference plain.cl --device cpu gain=";
  CHECK(shell.result(run + "2")["status"] == "ok");
  CHECK(shell.result(run + "2.001", 1)["status"] == "wrong");
}

TEST_CASE("a read-write image is updated in place") {
  const ImageShell shell;
  shell.write("both.cl", R"(__kernel void k(__read_write image2d_t a) {
      write_imagef(a, (int2)(0, 0), 3 * read_imagef(a, (int2)(0, 0))); })");
  if (!unless_skipped(
          shell.run("compile both.cl --device cpu --build-options -cl-std=CL3.0").code == 0,
          "read-write images"))
    return;
  CHECK(shell
            .values_after("both.cl 'a=2:(1,1)' --global 1 --steps 2 --build-options -cl-std=CL3.0",
                          "a")
            .at(0) == 18);
}

TEST_CASE("images and samplers survive a written workload and a precompiled file") {
  const ImageShell shell;
  shell.write_npy("x.npy", {1, 2, 3}, {20, 0, 0, 30, 0, 0});
  const std::string given =
      " --entry sample src=@x.npy x=1 s=sampler:linear --global 1 --image src=rgba,half_float";
  CHECK(shell.values_after("k.cl --write-workload w.toml" + given, "out").at(0) == 25);
  check_has(shell.read("w.toml"), {"image = \"rgba,half_float\""});
  CHECK(shell.values_after("w.toml", "out").at(0) == 25);
  for (const std::string route : {"binary", "spirv", "spir"}) {
    if (route != "binary" && !shell.device_has(route)) continue;
    CAPTURE(route);
    REQUIRE(shell.run("compile k.cl --device cpu -o k.clb --emit " + route).code == 0);
    CHECK(shell.values_after("k.clb" + given, "out").at(0) == 25);
  }
}

TEST_CASE("a mistake with an image names its cause and its remedy") {
  const ImageShell shell;
  shell.write_ramp("wide.npy", {2, 2, 5});
  shell.write_ramp("turned.npy", {3, 2, 4});
  const std::string copy = "run k.cl --entry copy --global 3,2 --device cpu ";
  shell.refuses(copy + "--image src=rgba,flaot", 2, {"no channel type 'flaot'", "float"});
  shell.refuses(copy + "--image src=depth,unorm_int8", 5, {"cannot read", "--image src=", "rgba,"});
  shell.refuses(copy + "--image nothing=r,float", 2, {"no image 'nothing'"});
  shell.refuses(copy + "--type src=int", 2, {"--image src="});
  shell.refuses(copy + "'src=zeros:(3000000,1)'", 5, {"3000000 x 1 pixels", "smaller"});
  shell.refuses(copy + "src=zeros:6", 2, {"'src=zeros:(w,h)'"});
  shell.refuses(copy + "src=null", 2, {"cannot be null"});
  shell.refuses(copy + "src=@wide.npy", 2, {"at most 4 channels"});
  shell.refuses(copy + "--expect dst=turned.npy", 2, {"(3, 2, 4)", "(2, 3, 4)"});
  const std::string sample = "run k.cl --entry sample x=0 --global 1 --device cpu s=";
  shell.refuses(sample + "sampler:repeat", 2, {"only with normalized"});
  shell.refuses(sample + "sampler:linear+nearest", 2, {"both linear and nearest"});
  shell.refuses(sample + "sampler:cubic", 2, {"no mode 'cubic'"});
  shell.refuses(sample + "3", 2, {"s=sampler:"});
  shell.refuses("run k.cl --entry count --global 2,2 --device cpu --image src=rgba,unorm_int8", 2,
                {"does not define", "--image src=rgba,unsigned_int8"});
}

TEST_CASE("an image's format suits the helpers that its own kernel calls, and no others") {
  const Shell shell;
  shell.write("read.h",
              "float4 colour(int2 p, __read_only image2d_t from) { return read_imagef(from, p); }");
  shell.write("two.cl", R"(#include "read.h"
      __kernel void bright(__read_only image2d_t src, __global float* out) { *out = colour((int2)0, src).x; }
      #define LABEL(image) read_imageui((image), (int2)0).x
      uint label(__read_only image2d_t src) { return LABEL(src); }
      __kernel void labels(__read_only image2d_t src, __global uint* out) { *out = label(src); })");
  CHECK(shell.values_after("two.cl --entry bright src=0.25 --global 1,1", "out").at(0) == 0.25);
  CHECK(shell.values_after("two.cl --entry labels src=7 --global 1,1", "out").at(0) == 7);
  shell.refuses(
      "run two.cl --entry bright --global 1,1 --device cpu --image src=rgba,unsigned_int8", 2,
      {"--image src=rgba,float"});
}

TEST_CASE("every blur kernel is right, at sizes that no tile divides") {
  const Json report = Shell().report("compare blur 67 35 radius=2 --device cpu");
  REQUIRE(report["results"].size() == 4);
  for (const Json& result : report["results"])
    CHECK_MESSAGE(result["status"] == "ok", result.dump());
}

}  // namespace
}  // namespace cldyno
