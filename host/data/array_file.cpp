#include "data/array_file.hpp"

#include <map>

#include "data/npy.hpp"
#include "data/picture.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string extension_of(const std::string& path) {
  return lowercase(std::filesystem::path(path).extension().string());
}

std::string_view bytes_of(const Array& array) {
  return {array.memory.as<char>(), array.memory.bytes().size()};
}

ArrayView view_of(Picture picture) {
  const auto kept = std::make_shared<Picture>(std::move(picture));
  ArrayView view;
  view.shape = {kept->height, kept->width};
  if (kept->channels > 1) view.shape.push_back(kept->channels);
  view.big_endian = kept->bits == 16;
  view.scalar = kept->bits == 16 ? Scalar::u16 : Scalar::u8;
  view.data = reinterpret_cast<const std::byte*>(kept->pixels.data());
  view.picture = true;
  view.notice = kept->notice;
  view.owner = kept;
  return view;
}

ArrayView decode(const MappedFile& file, bool raw, bool in_colour) {
  ArrayView view;
  if (raw) {
    view.raw = true;
    view.shape = {std::ssize(file.bytes)};
    if (file.bytes.starts_with(npy_magic) || file.bytes.starts_with(png_magic))
      view.notice =
          "its name makes it a raw file, so its npy or PNG header is read as data; rename it if "
          "that is wrong";
    view.data = reinterpret_cast<const std::byte*>(file.bytes.data());
  } else if (file.bytes.starts_with(npy_magic)) {
    view = parse_npy(file.bytes);
  } else if (file.bytes.starts_with(png_magic)) {
    return view_of(decode_png(file.bytes, in_colour));
  } else if (file.bytes.starts_with("P5") || file.bytes.starts_with("P2")) {
    return view_of(decode_pgm(file.bytes));
  } else if (file.bytes.starts_with("PK\3\4")) {
    fail(Exit::usage,
         "it is an archive, as numpy.savez writes; unzip it, and give one of its .npy files");
  } else {
    fail(Exit::usage,
         "{}; convert it to one of them, or name it .raw if it holds values with no header",
         file.bytes.empty() ? "the file is empty, and not npy, PNG or PGM"
                            : "the content is not npy, PNG or PGM");
  }
  view.owner = file.owner;
  return view;
}

// These are by path, and by whether a picture is in colour.
std::map<std::pair<std::string, bool>, ArrayView>& opened_arrays() {
  static std::map<std::pair<std::string, bool>, ArrayView> opened;
  return opened;
}

// What has been computed from an array is remembered by its path, so no path is used twice.
std::string unused_path() {
  static std::int64_t count = 0;
  return fmt::format("<memory>/{}", ++count);
}

}  // namespace

HeldArray::HeldArray(const Array& values) : path(unused_path()) {
  ArrayView& view = opened_arrays()[{path, false}];
  view.scalar = values.scalar;
  view.shape = values.shape;
  view.data = values.at(0);
  view.owner = std::make_shared<Array>(values);
}

HeldArray::~HeldArray() { opened_arrays().erase({path, false}); }

bool is_npy(const std::string& path) { return extension_of(path) == ".npy"; }

bool is_raw(const std::string& path) {
  return extension_of(path) == ".raw" || extension_of(path) == ".bin";
}

bool is_picture(const std::string& path) {
  return extension_of(path) == ".png" || extension_of(path) == ".pgm";
}

const ArrayView& open_array(const std::string& path, bool in_colour) {
  static std::map<std::string, MappedFile> files;
  auto& opened = opened_arrays();
  if (const auto found = opened.find({path, in_colour}); found != opened.end())
    return found->second;
  if (!files.contains(path)) files.emplace(path, map_file(path, FileRole::buffer_contents));
  return opened[{path, in_colour}] =
             located(path, [&] { return decode(files.at(path), is_raw(path), in_colour); });
}

void check_save(const Save& save, const Buffer& buffer) {
  const std::string extension = extension_of(save.path);
  if (extension == ".png" && is_photograph(buffer, save)) {
    check_photograph(buffer);
  } else if (is_picture(save.path)) {
    check_drawable(buffer, save);
  } else if (extension != ".npy" && !is_raw(save.path)) {
    fail(Exit::usage, "cannot tell the format of {}; end it in .npy, .raw, .png or .pgm",
         save.path);
  }
  check_writable(save.path);
}

void write_npy(const Buffer& buffer, const Array& array,
               const std::function<void(std::string_view)>& write) {
  // With --type, the user has said what the structs are to be seen as.
  if (!buffer.record.empty() && !buffer.fields.empty() && array.scalar == Scalar::u8)
    return write(npy_records(buffer.fields, array));
  write(npy_header(array.scalar, array.shape));
  write(bytes_of(array));
}

std::string save_array(const Save& save, const Buffer& buffer, const Array& array) {
  const std::string extension = extension_of(save.path);
  if (is_picture(save.path)) {
    const Picture picture = extension == ".png" && is_photograph(buffer, save)
                                ? photograph(buffer, array, size_of(array.scalar) == 1 ? 8 : 16)
                                : draw(array, save, extension == ".png");
    write_file(save.path, extension == ".png" ? encode_png(picture) : encode_pgm(picture));
    return picture.notice.empty() ? "" : fmt::format("{} shows {}", save.path, picture.notice);
  }
  OutputFile file(save.path);
  const auto write = [&](std::string_view bytes) { file.write(bytes); };
  extension == ".npy" ? write_npy(buffer, array, write) : write(bytes_of(array));
  file.commit();
  return {};
}

}  // namespace cldyno
