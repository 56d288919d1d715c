#include "workload/kernel_file.hpp"

#include "model/build_options.hpp"
#include "source/source_text.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"
#include "workload/precompiled.hpp"

namespace cldyno {
namespace {

// Parses the comment that opens with the word cldyno alone on its line. The node is absent if there
// is no such comment.
Node find_header(const std::string& source, const std::string& path) {
  const auto header = header_comment(source, "cldyno");
  if (!header) return {};
  if (!header->closed)
    fail_at(fmt::format("{}:{}", path, header->line),
            "the cldyno header never ends; close it with */");
  return parse_document(as_utf8(header->body), path, header->line);
}

Kernel read_kernel(const Node& table, const std::string& own_key,
                   const std::filesystem::path& folder) {
  Kernel kernel;
  kernel.launch =
      read_launch(table, {"description", "positional", "type", "image", own_key}, folder);
  kernel.description = table["description"].string();
  read_formats(table, kernel);
  const auto tunables = names_of(kernel.launch.tunables);
  kernel.positional = table["positional"] ? table["positional"].strings() : tunables;
  for (const std::string& name : kernel.positional) {
    if (!contains(tunables, name)) {
      fail_at(table["positional"].where, "'{}' is not one of the kernel's tune.* parameters{}",
              name, suggestion(name, tunables));
    }
  }
  return kernel;
}

}  // namespace

ElementType element_type(const TypeChoice& choice) {
  if (const auto type = parse_element_type(choice.name)) return *type;
  fail_at(choice.origin, "unknown type '{}'; use OpenCL C's, such as float, uchar or int4",
          choice.name);
}

TypeChoice read_type(const Node& name) { return {name.value().spelling(), name.where}; }

ImageFormat read_image_format(const Node& text) {
  return located(text.where, [&] { return ImageFormat::parse(text.string()); });
}

void read_formats(const Node& table, Kernel& kernel) {
  for (const Node& type : table["type"].members()) kernel.types[type.name] = read_type(type);
  for (const Node& image : table["image"].members())
    kernel.images[image.name] = read_image_format(image);
}

void write_formats(const Kernel& kernel, TomlWriter& toml) {
  std::map<std::string, std::string> types;
  for (const auto& [buffer, choice] : kernel.types) types[buffer] = choice.name;
  toml.put("type", types);
  std::map<std::string, std::string> images;
  for (const auto& [buffer, format] : kernel.images) images[buffer] = format.text();
  toml.put("image", images);
}

Kernel read_header(const Node& table, const std::filesystem::path& folder) {
  Kernel kernel = read_kernel(table, "workload", folder);
  kernel.workload = table["workload"].string();
  return kernel;
}

void write_header(const Kernel& kernel, const std::string& name,
                  const std::filesystem::path& folder, TomlWriter& toml) {
  toml.table("[" + name + "]");
  toml.put("workload", kernel.workload);
  toml.put("function", kernel.function);
  toml.put("description", kernel.description);
  toml.put("positional", kernel.positional);
  write_formats(kernel, toml);
  write_launch(kernel.launch, name, folder, toml);
}

Kernel parse_kernel(const std::string& source, const std::string& path) {
  if (trimmed(source).starts_with('{'))
    fail_at(
        path,
        "this is JSON, and no OpenCL C. cldyno does not read the T1 format of auto-tuners; name "
        "the kernel's .cl file, and give its parameters with -D and its conditions with --require");
  Kernel kernel = read_header(find_header(source, path), std::filesystem::path(path).parent_path());
  kernel.source = source;
  std::string& options = kernel.launch.build_options;
  if (path.ends_with(".clcpp") && language_of(options).empty())
    options = trimmed("-cl-std=CLC++ " + options);
  return kernel;
}

Kernel load_kernel(const std::string& path) {
  const MappedFile file = map_file(path);
  Kernel kernel = is_precompiled(file.bytes, path) ? parse_precompiled(file.bytes, path)
                                                   : parse_kernel(read_kernel_source(path), path);
  kernel.name = std::filesystem::path(path).stem().string();
  kernel.path = path;
  return kernel;
}

Kernel read_openmp_kernel(const Node& table) {
  if (table["fold"])
    fail_at(table["fold"].where, "a built-in function has a layout of its own; remove 'fold'");
  Kernel kernel = read_kernel(table, "function", {});
  kernel.name = table.name;
  kernel.function = table.required("function").value().spelling();
  return kernel;
}

}  // namespace cldyno
