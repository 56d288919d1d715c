#include <png.h>

#include "data/npy.hpp"
#include "data/picture.hpp"
#include "helpers/scratch.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"

namespace cldyno {
namespace {

using Pixels = std::vector<std::uint8_t>;

// Two pixels in a row.
std::string png_of(int type, int depth, Pixels row, int interlace = PNG_INTERLACE_NONE) {
  std::string bytes;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto put = [](png_structp writer, png_bytep data, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<char*>(data), size);
  };
  png_set_write_fn(png, &bytes, put, [](png_structp) {});
  png_set_IHDR(png, info, 2, 1, depth, type, interlace, 0, 0);
  const std::array<png_color, 2> palette{{{255, 0, 0}, {200, 200, 200}}};
  if (type == PNG_COLOR_TYPE_PALETTE) png_set_PLTE(png, info, palette.data(), 2);
  png_bytep rows = row.data();
  png_set_rows(png, info, &rows);
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return bytes;
}

TEST_CASE("npy files are written as NumPy writes them") {
  const std::string header = npy_header(Scalar::f32, {3});
  CHECK(header.size() == 128);
  CHECK(header.substr(10, 57) == "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }");
  CHECK(parse_npy(header + std::string(12, 0)).shape == Shape{3});
  CHECK(parse_npy(replaced(header, "<f4", "<c8") + std::string(24, 0)).shape == Shape{3, 2});
}

TEST_CASE("a damaged npy file is refused") {
  const std::string file = npy_header(Scalar::f32, {3}) + std::string(12, 0);
  check_has(error_of([&] { parse_npy(file.substr(0, 136)); }), {"needs 12 bytes", "has 8"});
  check_has(error_of([&] { parse_npy(replaced(file, "<f4", "<U1")); }), {"'<U1'", "astype"});
  check_has(error_of([&] { parse_npy(replaced(file, "(3,)", "(x,)")); }), {"shape"});
  for (std::size_t size = 0; size < file.size(); ++size)
    CHECK_THROWS_AS(parse_npy(file.substr(0, size)), Error);
}

TEST_CASE("every kind of PNG becomes 8-bit grey, with a notice of what changed") {
  const auto check = [](const std::string& bytes, const Pixels& pixels, const std::string& notice) {
    const Picture picture = decode_png(bytes);
    CHECK(picture.pixels == pixels);
    CHECK(picture.notice == notice);
  };
  check(png_of(PNG_COLOR_TYPE_GRAY, 8, {76, 200}), {76, 200}, "");
  check(png_of(PNG_COLOR_TYPE_GRAY, 8, {76, 200}, PNG_INTERLACE_ADAM7), {76, 200}, "");
  check(png_of(PNG_COLOR_TYPE_GRAY, 16, {76, 76, 200, 200}), {76, 200}, "16 bits to 8");
  check(png_of(PNG_COLOR_TYPE_GRAY, 1, {0x40}), {0, 255}, "1 bit to 8");
  check(png_of(PNG_COLOR_TYPE_GRAY_ALPHA, 8, {76, 0, 200, 9}), {76, 200}, "alpha dropped");
  check(png_of(PNG_COLOR_TYPE_RGB, 8, {255, 0, 0, 200, 200, 200}), {76, 200}, "colour to grey");
  check(png_of(PNG_COLOR_TYPE_RGBA, 8, {255, 0, 0, 1, 200, 200, 200, 2}), {76, 200},
        "colour to grey, alpha dropped");
  check(png_of(PNG_COLOR_TYPE_PALETTE, 8, {0, 1}), {76, 200}, "palette to grey");
  check(encode_png({2, 1, 1, {1, 2}, {}}), {1, 2}, "");
  check_has(error_of([] {
              decode_png(png_of(PNG_COLOR_TYPE_GRAY, 8, {1, 2}).substr(0, 45));
            }),
            {"damaged"});
}

TEST_CASE("PGM files are read in both forms and at any depth") {
  CHECK(decode_pgm(encode_pgm({2, 1, 1, {10, 13}, {}})).pixels == Pixels{10, 13});
  CHECK(decode_pgm("P5\r\n2 1\r\n255\r\nab").pixels == Pixels{97, 98});
  CHECK(decode_pgm("P2 # note\n2 1\n# note\n15\n0 15\n").pixels == Pixels{0, 255});
  CHECK(decode_pgm("P5 1 1 65535 \x80\x80").pixels == Pixels{128});
  check_has(error_of([] { decode_pgm("P5 4 4 255 ab"); }), {"need 16 bytes", "has 2"});
  check_has(error_of([] { decode_pgm("P5 0 4 255 ab"); }), {"the width"});
}

TEST_CASE("a picture of a volume shows its strongest plane, or the one asked for") {
  const Array volume(Scalar::f32, {2, 3, 4});
  volume.memory.as<float>()[1 * 12 + 2 * 4 + 3] = 5;
  const Picture strongest = draw(volume, {}, false);
  check_has(strongest.notice, {"y=2"});
  CHECK(strongest.pixels == Pixels{0, 0, 0, 0, 0, 0, 0, 255});
  CHECK(draw(volume, {"", "", 'x', 3}, false).pixels == Pixels{0, 0, 0, 0, 0, 255});
  volume.memory.as<float>()[8] = -5;
  CHECK(draw(volume, {}, true).channels == 3);
}

TEST_CASE("text is the same whatever editor saved it") {
  const Scratch scratch;
  CHECK(read_text(scratch.write("bom", "\xEF\xBB\xBFx\r\ny\r")) == "x\ny\n");
  CHECK(read_text(scratch.write("utf16", {"\xFF\xFEx\0\xE9\0\n\0", 8})) == "x\xC3\xA9\n");
  CHECK(read_text(scratch.write("big", {"\xFE\xFF\0x\xD8\x3D\xDE\x00", 8})) == "x\xF0\x9F\x98\x80");
  CHECK(read_text(scratch.write("broken", {"\xFF\xFE\x3D\xD8x\0y", 7})) == "\xEF\xBF\xBDx");
  CHECK(read_text(scratch.write("mixed", "\xE9 \xC3\xA9 \xC3")) == "\xC3\xA9 \xC3\xA9 \xC3\x83");
  CHECK(read_source(scratch.path("mixed")) == "\xE9 \xC3\xA9 \xC3");
  CHECK(hashed_form(read_source(scratch.path("big")), scratch.path("big")) ==
        "x\xEF\xBF\xBD\xEF\xBF\xBD");
  CHECK(hashed_form("\xF0\x9F\x98\x80", scratch.path("mixed")) == "\xF0\x9F\x98\x80");
  CHECK(read_text(scratch.write("empty", "")).empty());
  check_has(error_of([&] { read_text(scratch.write("binary", {"a\0b", 3})); }), {"not text"});
}

TEST_CASE("an output file replaces the old one only when complete") {
  const Scratch scratch;
  const std::string path = scratch.write("out", "old");
  OutputFile(path).write("half");
  CHECK(scratch.read("out") == "old");
  std::filesystem::create_symlink("out", scratch.path("link"));
  write_file(scratch.path("link"), "new");
  CHECK(scratch.read("out") == "new");
  CHECK(scratch.files() == std::vector<std::string>{"link", "out"});
  check_has(error_of([] { write_file("/dev/full", "x"); }, Exit::environment), {"No space left"});
}

}  // namespace
}  // namespace cldyno
