#include "data/npy.hpp"

#include <array>
#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// These are NumPy's type codes, in the order of Scalar.
constexpr std::array<std::string_view, 11> type_codes{"i1", "u1", "i2", "u2", "i4", "u4",
                                                      "i8", "u8", "f2", "f4", "f8"};

[[noreturn]] void damaged_npy(std::string_view what) {
  fail(Exit::usage, "the npy file is damaged: {}; write it again with numpy.save", what);
}

// Returns the header's text from the start of a key's value. The header is a Python dictionary.
std::string value_of(std::string_view header, std::string_view key) {
  const auto colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) damaged_npy(fmt::format("its header has no '{}'", key));
  return trimmed(header.substr(colon + 1));
}

Shape parse_shape(const std::string& text) {
  const auto close = text.find(')');
  if (!text.starts_with('(') || close == std::string::npos) damaged_npy("its shape is not a tuple");
  Shape shape;
  for (const std::string& item : split_list(text.substr(1, close - 1))) {
    if (item.empty()) continue;
    std::int64_t length = -1;
    std::from_chars(item.data(), item.data() + item.size(), length);
    if (length < 0) damaged_npy("its shape holds something other than lengths");
    if (length == 0) fail(Exit::usage, "the array is empty; give one with values");
    shape.push_back(length);
  }
  return shape;
}

void parse_type(const std::string& text, ArrayView& view) {
  const std::string type = text.empty() ? "" : text.substr(1, text.find(text.front(), 1) - 1);
  std::string code = type.empty() ? "" : type.substr(1);
  if (code == "b1") code = "u1";
  if (code == "c8" || code == "c16") {
    // The real and imaginary parts are adjacent in either axis order, which `fortran_order` alone
    // cannot describe.
    if (view.fortran_order && view.shape.size() > 1) {
      fail(Exit::usage, "complex arrays must be in C order; use numpy.ascontiguousarray");
    }
    view.fortran_order = false;
    view.shape.push_back(2);
    view.notice = "complex values as pairs of a real and an imaginary part";
    code = code == "c8" ? "f4" : "f8";
  }
  const auto* found = std::ranges::find(type_codes, code);
  if (found == type_codes.end()) {
    fail(Exit::usage, "cannot read values of type '{}'; convert them with astype('float32')",
         text.starts_with('[') ? "record" : type.substr(0, 16));
  }
  view.scalar = static_cast<Scalar>(found - type_codes.begin());
  view.big_endian = type.front() == '>';
}

}  // namespace

ArrayView parse_npy(std::string_view bytes) {
  if (bytes.size() < 12) damaged_npy("it ends within its header");
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3) damaged_npy(fmt::format("it claims version {}", version));
  const std::size_t start = version == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i-- > 8;) length = length << 8 | static_cast<unsigned char>(bytes[i]);
  if (length > bytes.size() - start) damaged_npy("it ends within its header");
  const std::string_view header = bytes.substr(start, length);
  const std::string_view data = bytes.substr(start + length);

  ArrayView view;
  view.fortran_order = value_of(header, "fortran_order").starts_with("True");
  view.shape = parse_shape(value_of(header, "shape"));
  parse_type(value_of(header, "descr"), view);
  auto needed = static_cast<double>(size_of(view.scalar));
  for (const std::int64_t axis : view.shape) needed *= static_cast<double>(axis);
  if (needed != static_cast<double>(data.size())) {
    damaged_npy(fmt::format("shape {} needs {:.0f} bytes of values, and it has {}",
                            to_text(view.shape), needed, data.size()));
  }
  view.data = reinterpret_cast<const std::byte*>(data.data());
  return view;
}

std::string npy_header(Scalar scalar, const Shape& shape) {
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  size_of(scalar) == 1 ? '|' : '<', type_codes.at(static_cast<std::size_t>(scalar)),
                  join(shape, ", "), shape.size() == 1 ? "," : "");
  while ((10 + text.size() + 1) % 64 != 0) text += ' ';
  text += '\n';
  const std::string prefix{1, 0, static_cast<char>(text.size() & 0xFF),
                           static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic) + prefix + text;
}

}  // namespace cldyno
