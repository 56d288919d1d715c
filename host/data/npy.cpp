#include "data/npy.hpp"

#include <array>
#include <charconv>
#include <cstring>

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

// Returns the items of a Python list, tuple or dictionary.
std::vector<std::string> items_in(const std::string& text) {
  auto items = split_list(text.size() < 2 ? "" : text.substr(1, text.size() - 2));
  std::erase(items, "");
  return items;
}

// Returns the text of a key's value. The header is a Python dictionary.
std::string value_of(std::string_view header, std::string_view key) {
  for (const std::string& item : items_in(trimmed(header))) {
    const auto colon = item.find(':');
    if (colon != std::string::npos && mentions(item.substr(0, colon), key))
      return trimmed(item.substr(colon + 1));
  }
  damaged_npy(fmt::format("its header has no '{}'", key));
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
         type.substr(0, 16));
  }
  view.scalar = static_cast<Scalar>(found - type_codes.begin());
  view.big_endian = type.front() == '>';
}

// A RecordType is a record's fields, a number, which is one field with no name, or padding.
struct RecordType {
  std::vector<RecordField> fields;
  std::int64_t bytes = 0;
};

// A name may follow a title.
std::string member_name(const std::string& text) {
  const std::string quoted =
      text.starts_with('(') ? split_list(text.substr(1, text.size() - 2)).back() : text;
  return quoted.size() < 2 ? "" : quoted.substr(1, quoted.size() - 2);
}

void add_member(const std::string& name, const RecordType& type, const Shape& shape,
                RecordType& record) {
  constexpr double largest_bytes = 1 << 30;
  if (!type.fields.empty() && !is_identifier(name))
    fail(Exit::usage, "its field '{:.60}' is no C identifier; rename it as in the struct", name);
  auto total = static_cast<double>(type.bytes);
  for (const std::int64_t length : shape) total *= static_cast<double>(length);
  if (total > largest_bytes || total == 0) damaged_npy("a field is empty, or too large");
  Shape strides;
  std::string declarator = name;
  auto stride = static_cast<std::int64_t>(total);
  for (const std::int64_t length : shape) {
    strides.push_back(stride /= length);
    declarator += fmt::format("[{}]", length);
  }
  for (const RecordField& field : type.fields) {
    Shape all = strides;
    append(all, field.strides);
    record.fields.push_back(
        {Field::declared(declarator + (field.name.empty() ? "" : "." + field.declarator),
                         field.type, record.bytes + field.offset, all),
         field.big_endian});
  }
  record.bytes += static_cast<std::int64_t>(total);
}

// The type of a complex number adds an axis to `shape`.
RecordType parse_record_type(const std::string& text, int depth, Shape& shape) {
  if (depth > 32) damaged_npy("its records are nested too deep");
  if (text.find("|V") == 1) return {{}, std::max<std::int64_t>(0, std::atoll(&text[3]))};
  if (!text.starts_with('[')) {
    ArrayView number;
    parse_type(text, number);
    append(shape, number.shape);
    return {{{{{}, {}, {number.scalar}, 0, {}}, number.big_endian}}, size_of(number.scalar)};
  }
  RecordType record;
  for (const std::string& item : items_in(text)) {
    const auto parts = items_in(item);
    if (parts.size() < 2) damaged_npy("a field lacks its name or its type");
    Shape lengths = parts.size() > 2 ? parse_shape(parts[2]) : Shape();
    const RecordType type = parse_record_type(parts[1], depth + 1, lengths);
    add_member(member_name(parts[0]), type, lengths, record);
  }
  return record;
}

void parse_records(const std::string& text, ArrayView& view) {
  if (view.fortran_order && view.shape.size() > 1)
    fail(Exit::usage, "record arrays must be in C order; use numpy.ascontiguousarray");
  const auto [fields, bytes] = parse_record_type(text, 0, view.shape);
  view.fields = fields;
  if (view.fields.empty()) damaged_npy("its records have no fields");
  view.fortran_order = false;
  view.shape.push_back(bytes);
}

std::string type_text(Scalar scalar) {
  return fmt::format("'{}{}'", size_of(scalar) == 1 ? '|' : '<',
                     type_codes.at(static_cast<std::size_t>(scalar)));
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", join(shape, ", "), shape.size() == 1 ? "," : "");
}

// Returns the record type of the members at one depth, which these fields are all within.
std::string record_text(std::span<const Field> fields, std::size_t depth) {
  std::vector<std::string> members;
  while (!fields.empty()) {
    const auto parts = fields.front().parts();
    const auto& [name, lengths] = parts[depth];
    const auto end = std::ranges::find_if(fields, [&, &name = name](const Field& field) {
      return field.parts()[depth].name != name;
    });
    members.push_back(fmt::format("('{}', {}{})", name,
                                  parts.size() == depth + 1
                                      ? type_text(fields.front().type.scalar)
                                      : record_text({fields.begin(), end}, depth + 1),
                                  lengths.empty() ? "" : ", " + shape_text(lengths)));
    fields = {end, fields.end()};
  }
  return "[" + join(members) + "]";
}

std::string header_of(const std::string& type, const Shape& shape) {
  std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", type,
                                 shape_text(shape));
  const std::size_t length_bytes = text.size() < 65000 ? 2 : 4;
  while ((8 + length_bytes + text.size() + 1) % 64 != 0) text += ' ';
  text += '\n';
  std::string prefix{static_cast<char>(length_bytes / 2), 0};
  for (std::size_t i = 0; i < length_bytes; ++i) prefix += static_cast<char>(text.size() >> 8 * i);
  return std::string(npy_magic) + prefix + text;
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
  const std::string type = value_of(header, "descr");
  type.starts_with('[') ? parse_records(type, view) : parse_type(type, view);
  auto needed = static_cast<double>(size_of(view.scalar));
  for (const std::int64_t axis : view.shape) needed *= static_cast<double>(axis);
  if (needed != static_cast<double>(data.size())) {
    damaged_npy(fmt::format("shape {} needs {:.0f} bytes of values, and it has {}",
                            to_text(view.shape), needed, data.size()));
  }
  if (!view.fields.empty()) view.shape = {std::ssize(data) / view.shape.back(), view.shape.back()};
  view.data = reinterpret_cast<const std::byte*>(data.data());
  return view;
}

std::string npy_header(Scalar scalar, const Shape& shape) {
  return header_of(type_text(scalar), shape);
}

std::string npy_records(const std::vector<Field>& fields, const Array& structs) {
  const std::string type = record_text(fields, 0);
  Shape none;
  const auto [packed, bytes] = parse_record_type(type, 0, none);
  const std::int64_t count = count_of(structs.shape) / structs.shape.back();
  std::string file = header_of(type, {count});
  const std::size_t start = file.size();
  file.resize(start + static_cast<std::size_t>(count * bytes));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Shape from = fields[i].offsets();
    const Shape to = packed[i].offsets();
    const auto size = static_cast<std::size_t>(size_of(fields[i].type.scalar));
    for (std::int64_t row = 0; row < count; ++row) {
      for (std::size_t k = 0; k < from.size(); ++k)
        std::memcpy(&file[start] + row * bytes + to[k],
                    structs.at(row * structs.shape.back() + from[k]), size);
    }
  }
  return file;
}

}  // namespace cldyno
