// PNG, through libpng.
#include "data/picture.hpp"

#include <png.h>

#include <array>
#include <cstring>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// libpng reports errors by longjmp, which skips destructors. So no object with a destructor is
// created between setjmp and libpng, and the state that both need is kept in this class.
class PngFile {
 public:
  explicit PngFile(std::string_view input) : input_(input), png_(create(png_create_read_struct)) {
    png_set_read_fn(png_, this, [](png_structp png, png_bytep target, std::size_t size) {
      std::string_view& rest = static_cast<PngFile*>(png_get_io_ptr(png))->input_;
      if (size > rest.size()) png_error(png, "the file ends early");
      std::memcpy(target, rest.data(), size);
      rest.remove_prefix(size);
    });
  }
  explicit PngFile(std::string* output) : writing_(true), png_(create(png_create_write_struct)) {
    const auto put = [](png_structp png, png_bytep bytes, std::size_t size) {
      static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(bytes), size);
    };
    png_set_write_fn(png_, output, put, [](png_structp) {});
  }
  PngFile(const PngFile&) = delete;
  PngFile& operator=(const PngFile&) = delete;
  ~PngFile() {
    if (writing_) {
      png_destroy_write_struct(&png_, &info_);
    } else {
      png_destroy_read_struct(&png_, &info_, nullptr);
    }
  }

  template <class Calls>
  void call(const Calls& calls) {
    if (setjmp(png_jmpbuf(png_)) != 0) {
      if (writing_) fail(Exit::environment, "cannot encode the PNG: {}", error_.data());
      fail(Exit::usage, "the PNG is damaged: {}; export it again", error_.data());
    }
    calls(png_, info_);
  }

 private:
  png_structp create(decltype(png_create_read_struct)* make) {
    const auto on_error = [](png_structp png, png_const_charp message) {
      auto& error = static_cast<PngFile*>(png_get_error_ptr(png))->error_;
      std::string_view(message).copy(error.data(), error.size() - 1);
      png_longjmp(png, 1);
    };
    png_structp png =
        make(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    if (png == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    return png;
  }

  std::array<char, 200> error_{};
  std::string_view input_;
  bool writing_ = false;
  png_structp png_;
  png_infop info_ = png_create_info_struct(png_);
};

std::vector<png_bytep> rows_of(const Picture& picture) {
  std::vector<png_bytep> rows(static_cast<std::size_t>(picture.height));
  auto* row = const_cast<png_bytep>(picture.pixels.data());  // libpng's writer takes no const
  for (png_bytep& start : rows)
    start = std::exchange(row, row + picture.width * picture.channels * picture.bits / 8);
  return rows;
}

// Converts RGB to grey with the weights of ITU-R BT.601.
void to_grey(Picture& picture) {
  auto& pixels = picture.pixels;
  for (std::size_t i = 0; i < pixels.size() / 3; ++i) {
    const int sum = 299 * pixels[3 * i] + 587 * pixels[3 * i + 1] + 114 * pixels[3 * i + 2];
    pixels[i] = static_cast<std::uint8_t>((sum + 500) / 1000);
  }
  pixels.resize(pixels.size() / 3);
  picture.channels = 1;
}

}  // namespace

Picture decode_png(std::string_view bytes, bool in_colour) {
  PngFile file(bytes);
  Picture picture;
  int type = 0;
  int depth = 0;
  bool transparent = false;
  file.call([&](png_structp png, png_infop info) {
    png_read_info(png, info);
    picture.width = png_get_image_width(png, info);
    picture.height = png_get_image_height(png, info);
    type = png_get_color_type(png, info);
    depth = png_get_bit_depth(png, info);
    transparent =
        (type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    // Deflate packs at most 1032 bytes into one, and a byte holds at most 8 pixels.
    if (picture.width * picture.height / (8 * std::int64_t{1032}) > std::ssize(bytes)) {
      png_error(png, "it is too short for the size that it claims");
    }
    png_set_expand(png);
    if (!in_colour) png_set_scale_16(png);
    if (!in_colour) png_set_strip_alpha(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    picture.channels = png_get_channels(png, info);
    picture.bits = png_get_bit_depth(png, info);
  });
  picture.pixels.resize(static_cast<std::size_t>(picture.width * picture.height * picture.channels *
                                                 picture.bits / 8));
  auto rows = rows_of(picture);
  file.call([&](png_structp png, png_infop) { png_read_image(png, rows.data()); });
  if (in_colour) return picture;

  std::vector<std::string> changes;
  if (picture.channels == 3) {
    to_grey(picture);
    changes.emplace_back(type == PNG_COLOR_TYPE_PALETTE ? "palette to grey" : "colour to grey");
  }
  if (depth != 8 && type != PNG_COLOR_TYPE_PALETTE) {
    changes.push_back(fmt::format("{} to 8", counted(depth, "bit")));
  }
  if (transparent) changes.emplace_back("alpha dropped");
  picture.notice = join(changes);
  return picture;
}

std::string encode_png(const Picture& picture) {
  std::string bytes;
  PngFile file(&bytes);
  auto rows = rows_of(picture);
  file.call([&](png_structp png, png_infop info) {
    png_set_IHDR(png, info, static_cast<png_uint_32>(picture.width),
                 static_cast<png_uint_32>(picture.height), static_cast<int>(picture.bits),
                 (picture.channels > 2 ? PNG_COLOR_MASK_COLOR : 0) |
                     (picture.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  });
  return bytes;
}

}  // namespace cldyno
