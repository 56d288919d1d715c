#include "workload/precompiled.hpp"

#include <cmath>

#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// Like PNG's, this magic number shows a transfer that has changed line ends or dropped the eighth
// bit.
constexpr std::string_view wrapper_magic = "\211CLB\r\n\032\n";
constexpr std::uint64_t wrapper_version = 1;
constexpr std::size_t head_bytes = 24;
constexpr std::size_t checksum_bytes = 8;

const std::vector<std::string> space_names{"value", "global", "constant", "local", "opaque"};

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;)
    value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return value;
}

void add_little_endian(std::string& bytes, std::uint64_t value, int count) {
  for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> 8 * i);
}

bool is_bitcode(std::string_view bytes) {
  return bytes.starts_with("BC\xC0\xDE") || bytes.starts_with("\xDE\xC0\x17\x0B");
}

[[noreturn]] void refuse_damaged(const std::string& path, const std::string& what) {
  fail(Exit::usage, "{} is damaged: {}; copy it again, or compile it again", path, what);
}

// Returns the description and the payload.
std::pair<std::string_view, std::string_view> unwrap(std::string_view bytes,
                                                     const std::string& path) {
  if (!wrapper_magic.starts_with(bytes.substr(0, wrapper_magic.size())))
    refuse_damaged(path,
                   "it does not start as a .clb file does (name a raw payload .bin, .spv or .bc)");
  if (bytes.size() < head_bytes + checksum_bytes)
    refuse_damaged(path, fmt::format("it is cut, to {} bytes", bytes.size()));
  const std::string_view body = bytes.substr(0, bytes.size() - checksum_bytes);
  const bool intact = hash(body) == little_endian(bytes.substr(body.size()));
  const std::uint64_t version = little_endian(bytes.substr(8, 4));
  if (intact && version != wrapper_version) {
    fail(Exit::usage, "{} has format {}, and this cldyno reads {}; use a newer cldyno", path,
         version, wrapper_version);
  }
  const std::uint64_t description = little_endian(bytes.substr(12, 4));
  const std::uint64_t payload =
      std::min(little_endian(bytes.substr(16, 8)), std::uint64_t{1} << 62);
  if (const std::uint64_t size = head_bytes + description + payload + checksum_bytes;
      size != bytes.size()) {
    refuse_damaged(path, fmt::format("it is {}: it has {} bytes, and should have {}",
                                     size > bytes.size() ? "cut" : "too long", bytes.size(), size));
  }
  if (!intact) refuse_damaged(path, "its checksum does not match, so it has been altered");
  return {body.substr(head_bytes, description), body.substr(head_bytes + description)};
}

Field read_wrapped_field(const Node& table, std::int64_t struct_bytes) {
  Shape strides = transformed(table["strides"].items(), &Node::size);
  Field field = Field::declared(table.required("name").string(),
                                element_type(read_type(table.required("type"))),
                                table["offset"].size(), strides);
  auto end = static_cast<double>(field.offset + size_of(field.type.scalar));
  const Shape lengths = field.shape();
  strides.resize(lengths.size(), size_of(field.type.scalar));
  for (std::size_t axis = 0; axis < lengths.size(); ++axis)
    end += lengths[axis] > 0 && strides[axis] > 0
               ? static_cast<double>(lengths[axis] - 1) * static_cast<double>(strides[axis])
               : HUGE_VAL;
  if (end > static_cast<double>(struct_bytes))
    fail_at(table.where, "the field {} lies outside its struct; compile it again", field.name);
  return field;
}

Entry read_wrapped_entry(const Node& table) {
  Entry entry;
  entry.name = table.required("name").string();
  for (const Node& argument : table["argument"].items()) {
    const auto space = std::ranges::find(space_names, argument.required("space").string());
    if (space == space_names.end())
      fail_at(argument.where, "unknown address space; use a newer cldyno");
    entry.parameters.push_back({argument["name"].string(),
                                argument["type"].string(),
                                static_cast<Parameter::Space>(space - space_names.begin()),
                                argument["const"].flag(),
                                argument["bytes"].size(),
                                {},
                                argument["write_only"].flag()});
    Parameter& parameter = entry.parameters.back();
    for (const Node& field : argument["field"].items())
      parameter.fields.push_back(read_wrapped_field(field, parameter.struct_bytes));
  }
  return entry;
}

void write_wrapped_entry(const Entry& entry, TomlWriter& toml) {
  toml.table("[[entry]]");
  toml.put("name", entry.name);
  for (const Parameter& parameter : entry.parameters) {
    toml.table("[[entry.argument]]");
    toml.put("name", parameter.name);
    toml.put("type", parameter.type);
    toml.put("space", space_names.at(static_cast<std::size_t>(parameter.space)));
    toml.flag("const", parameter.read_only);
    toml.count("bytes", parameter.struct_bytes);
    toml.flag("write_only", parameter.write_only);
    for (const Field& field : parameter.fields) {
      toml.table("[[entry.argument.field]]");
      toml.put("name", field.declarator);
      toml.put("type", field.type.name());
      toml.count("offset", field.offset);
      if (!field.strides.empty()) toml.raw("strides", "[" + join(field.strides, ", ") + "]");
    }
  }
}

Kernel read_wrapped(std::string_view bytes, const std::string& path, Precompiled& code) {
  const auto [description, payload] = unwrap(bytes, path);
  const Node root = parse_document(description, path);
  const auto folder = std::filesystem::path(path).parent_path();
  code.wrapped = true;
  code.payload = payload;
  code.route = parse_enum<Route>(root.required("route").string(), "route");
  if (code.route == Route::source) refuse_damaged(path, "it claims to hold source");
  code.source_name = root["source"].string();
  code.source_hash = root["source_hash"].string();
  code.options = root["options"].string();
  code.flush_denormals = root["denormals"].string() != "keep";
  code.defines = root["define"].texts();
  code.variables = root["variable"].texts();
  code.variants = root["variants"].strings();
  code.device = root["device"].string();
  code.platform = root["platform"].string();
  code.driver = root["driver"].string();
  for (const Node& entry : root["entry"].items())
    code.signature.push_back(read_wrapped_entry(entry));
  Kernel kernel = read_header(root["header"], folder);
  kernel.flags = read_launch(root["flags"], {}, folder);
  return kernel;
}

void read_raw(std::string_view bytes, const std::string& path, Precompiled& code) {
  code.payload = bytes;
  if (bytes.empty()) refuse_damaged(path, "it is empty");
  if (path.ends_with(".spv") || is_spirv(bytes)) {
    code.route = Route::spirv;
    code.signature = located(path, [&] { return signature_in_spirv(bytes); });
  } else if (path.ends_with(".bc") || is_bitcode(bytes)) {
    code.route = Route::spir;
    if (!is_bitcode(bytes)) refuse_damaged(path, "it does not start as LLVM bitcode does");
    if (bytes.size() % 4 != 0) refuse_damaged(path, "it is cut");
  }
}

}  // namespace

bool is_precompiled(std::string_view bytes, const std::string& path) {
  return bytes.starts_with(wrapper_magic) || is_spirv(bytes) || is_bitcode(bytes) ||
         bytes.starts_with("\177ELF") || is_pocl_binary(bytes) ||
         contains(words_of(".clb .spv .bc .ir .bin .ptx"),
                  std::filesystem::path(path).extension().string());
}

Kernel parse_precompiled(std::string_view bytes, const std::string& path) {
  const double start = now_seconds();
  const auto code = std::make_shared<Precompiled>();
  Kernel kernel;
  if (path.ends_with(".clb") || bytes.starts_with(wrapper_magic)) {
    kernel = read_wrapped(bytes, path, *code);
  } else {
    read_raw(bytes, path, *code);
  }
  code->load_seconds = now_seconds() - start;
  kernel.precompiled = code;
  return kernel;
}

std::string wrap_precompiled(const Kernel& kernel, const std::string& path) {
  const Precompiled& code = *kernel.precompiled;
  const auto folder = std::filesystem::path(path).parent_path();
  TomlWriter toml;
  toml.put("route", name_of(code.route));
  toml.put("made_by", "cldyno " CLDYNO_VERSION);
  toml.put("source", code.source_name);
  toml.put("source_hash", code.source_hash);
  toml.put("options", code.options);
  toml.put("denormals", code.flush_denormals ? "flush" : "keep");
  toml.put("device", code.device);
  toml.put("platform", code.platform);
  toml.put("driver", code.driver);
  toml.put("variants", code.variants);
  toml.put("define", code.defines);
  toml.put("variable", code.variables);
  write_header(kernel, "header", folder, toml);
  toml.table("[flags]");
  write_launch(kernel.flags, "flags", folder, toml);
  for (const Entry& entry : code.signature) write_wrapped_entry(entry, toml);

  std::string bytes(wrapper_magic);
  add_little_endian(bytes, wrapper_version, 4);
  add_little_endian(bytes, toml.text().size(), 4);
  add_little_endian(bytes, code.payload.size(), 8);
  bytes += toml.text() + code.payload;
  add_little_endian(bytes, hash(bytes), checksum_bytes);
  return bytes;
}

}  // namespace cldyno
