#include "features/record/capture_manifest.hpp"

#include <charconv>

#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {
namespace {

Shape sizes_in(const Node& list) {
  Shape sizes = transformed(list.items(), &Node::size);
  if (sizes.size() > 3)
    fail_at(list.where, "it has at most three values; capture the kernel again");
  return sizes;
}

}  // namespace

std::string argument_type(const Parameter& parameter) {
  if (parameter.space == Parameter::Space::local) return "local";
  return parameter.takes_buffer() && !parameter.is_image() ? "pointer" : parameter.type;
}

std::string hexadecimal(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string from_hexadecimal(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    unsigned char byte = 0;
    std::from_chars(digits.data(), digits.data() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

bool is_capture(const std::filesystem::path& folder) {
  std::error_code missing;
  return std::filesystem::is_regular_file(folder / manifest_name, missing);
}

void write_manifest(const CaptureManifest& manifest, const std::filesystem::path& folder) {
  TomlWriter toml;
  toml.count("format", capture_format);
  toml.put("kernel", manifest.kernel);
  toml.put("program", manifest.program);
  toml.put("device", manifest.device);
  toml.put("platform", manifest.platform);
  for (const auto& [key, sizes] : {std::pair("global", manifest.global),
                                   {"local", manifest.local},
                                   {"offset", manifest.offset}})
    toml.raw(key, sizes.empty() ? "" : "[" + join(sizes, ", ") + "]");
  toml.put("contents", manifest.contents);
  toml.put("inputs", manifest.inputs);
  toml.count("launches", manifest.launches);
  toml.put("includes", manifest.includes);
  for (const auto& argument : manifest.arguments) {
    toml.table("[[argument]]");
    toml.put("name", argument.name);
    toml.put("type", argument.type);
    toml.count("extent", argument.extent);
    toml.put("value", argument.value);
  }
  write_file(
      folder / manifest_name,
      "# The application's own launch, by which `cldyno record --replace` knows where this "
      "capture applies.\n# Edit kernel.cl and workload.toml, and leave this file as it is.\n" +
          toml.text());
}

CaptureManifest read_manifest(const std::filesystem::path& folder) {
  if (!is_capture(folder))
    fail(Exit::usage,
         "{} is no capture, since it has no {}; give a kernel's folder from `cldyno record "
         "--capture`, such as captures/KERNEL",
         folder.string(), manifest_name);
  const Node root = read_capture_file(folder / manifest_name);
  CaptureManifest manifest{root.required("kernel").string(),  root.required("program").string(),
                           root["device"].string(),           root["platform"].string(),
                           sizes_in(root.required("global")), sizes_in(root["local"]),
                           sizes_in(root["offset"]),          {},
                           root["includes"].texts(),          root["contents"].string(),
                           root["inputs"].string(),           root["launches"].size()};
  for (const Node& argument : root["argument"].items())
    manifest.arguments.push_back({argument.required("name").string(), argument["type"].string(),
                                  argument["extent"].size(), argument["value"].string()});
  return manifest;
}

std::string folder_hash(const std::filesystem::path& folder, const std::string& left_out) {
  std::map<std::string, std::string> hashes;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    hashes[file.path().lexically_relative(folder)] =
        file.is_regular_file() ? hash_text(map_file(file.path()).bytes) : "";
  }
  hashes.erase(manifest_name);
  hashes.erase(left_out);
  return hash_text(join(assignments(hashes), "\n"));
}

std::optional<std::filesystem::path> original_of(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / original_name / "workload.toml"))
    return folder / original_name;
  if (folder_hash(folder, winners_name) == read_manifest(folder).contents) return folder;
  return std::nullopt;
}

Node read_capture_file(const std::filesystem::path& path) {
  Node root = parse_document(read_text(path), path);
  if (root.required("format").count() != capture_format)
    fail_at(path, "it is from a newer cldyno; use that, or capture the kernel again");
  return root;
}

}  // namespace cldyno
