#include "spec/buffers.hpp"

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "fills/fill.hpp"
#include "spec/input_files.hpp"

namespace cldyno {
namespace {

Layout resolve_layout(const BufferSpec& spec, Scope& scope) {
  Shape shape;
  auto bytes = static_cast<double>(spec.type.bytes());
  for (const Formula& axis : spec.shape) {
    shape.push_back(scope.count(axis, "a size"));
    bytes *= static_cast<double>(shape.back()) + 2.0 * static_cast<double>(spec.halo);
  }
  // Well before offsets could overflow. Sizes below this are checked against the real device.
  constexpr double beyond_any_device = 0x1p50;
  if (bytes > beyond_any_device) {
    fail(Exit::device, "{} in shape {} needs {}, and no device has {}; use smaller sizes",
         spec.name, to_text(shape), format_bytes(bytes), format_bytes(beyond_any_device));
  }
  return make_layout(shape, spec.halo,
                     std::max<std::int64_t>(1, spec.align_bytes / spec.type.bytes()));
}

// Turns zeros, random and iota, with or without :COUNT, into expressions.
std::string expand_shorthand(const Formula& fill, const Buffer& buffer, Scope& scope) {
  const auto colon = fill.text.find(':');
  const std::string word = trimmed(fill.text.substr(0, colon));
  const std::map<std::string, std::string> shorthands{
      {"zeros", "0"},
      {"iota", "index"},
      {"random", is_real(buffer.type.scalar) ? "random(-1, 1)" : "random(0, 128)"}};
  if (colon == std::string::npos)
    return shorthands.contains(word) ? shorthands.at(word) : fill.text;
  if (!shorthands.contains(word)) {
    fail(Exit::usage, "unknown fill '{}'{}", word, suggestion(word, keys_of(shorthands)));
  }
  const std::int64_t count = scope.count({fill.text.substr(colon + 1), fill.where}, "a count");
  if (count != buffer.layout.count()) {
    fail(Exit::usage, "the workload gives {} {} elements, not {}; write {}={}", buffer.name,
         buffer.layout.count(), count, buffer.name, word);
  }
  return shorthands.at(word);
}

void check_lists(const Expression& expression, const Buffer& buffer) {
  const std::int64_t length = buffer.file_shape().back();
  if (expression.kind == Expression::Kind::tuple && std::ssize(expression.arguments) != length) {
    fail(Exit::usage, "a list for {} needs {} values, not {}", buffer.name, length,
         expression.arguments.size());
  }
  for (const Expression& argument : expression.arguments) check_lists(argument, buffer);
}

Fill resolve_expression(const Formula& fill, const Buffer& buffer,
                        const std::vector<Buffer>& buffers, Scope& scope) {
  const auto lookup = [&](const std::string& name) -> std::optional<Number> {
    if (name == "index" || name == "index.x" || name == "index.y" || name == "index.z") return {};
    if (const Buffer* other = find_named(buffers, name)) {
      if (other->file_shape() == buffer.file_shape()) return {};
      fail(Exit::usage, "{} has shape {}, so it cannot fill {}, of shape {}", name,
           to_text(other->file_shape()), buffer.name, to_text(buffer.file_shape()));
    }
    return scope.value(name);
  };
  if (std::error_code ignored;
      contains(fill.text, '.') && std::filesystem::exists(fill.text, ignored)) {
    fail(Exit::usage, "a file needs an @ before it: {}=@{}", buffer.name, fill.text);
  }
  const Expression folded = fold(parse_expression(expand_shorthand(fill, buffer, scope)), lookup);
  check_lists(folded, buffer);
  if (folded.kind == Expression::Kind::number) encode(buffer.type.scalar, folded.number);
  return {to_text(folded), {}, {}};
}

void check_acyclic(const std::vector<Buffer>& buffers, const Buffer& buffer,
                   std::vector<std::string> path) {
  if (contains(path, buffer.name)) {
    fail(Exit::usage, "the fill of {} depends on itself; give it values of its own", buffer.name);
  }
  if (!buffer.fill.path.empty()) return;
  path.push_back(buffer.name);
  for (const std::string& name : names_in(parse_expression(buffer.fill.expression))) {
    if (const Buffer* other = find_named(buffers, name)) check_acyclic(buffers, *other, path);
  }
}

}  // namespace

void define_layout_names(const BufferSpec& spec, Scope& scope) {
  const auto define = [&](const std::string& attribute, auto member) {
    scope.define(spec.name + "." + attribute, [spec, member](Scope& names) -> Number {
      return std::invoke(member, resolve_layout(spec, names));
    });
  };
  define("origin", &Layout::origin);
  define("stride_y", &Layout::stride_y);
  define("stride_z", &Layout::stride_z);
  define("count", &Layout::count);
  scope.set(spec.name + ".element_bytes", spec.type.bytes());
}

void define_extremes(const std::vector<Buffer>& buffers, Scope& scope) {
  for (const std::string& name : names_of(buffers)) {
    scope.define(name + ".min", [=](Scope&) -> Number { return extremes(buffers, name).min; });
    scope.define(name + ".max", [=](Scope&) -> Number { return extremes(buffers, name).max; });
  }
}

std::vector<Buffer> resolve_buffers(const std::vector<BufferSpec>& specs, const Bindings& fills,
                                    Scope& scope, std::vector<std::string>& notices) {
  std::vector<Buffer> buffers(specs.size());
  std::ranges::transform(specs, buffers.begin(), [&](const BufferSpec& spec) {
    return Buffer{spec.name, spec.type,      resolve_layout(spec, scope), {}, false,
                  false,     spec.write_only};
  });
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const Formula& fill = fills.at(specs[i].name);
    buffers[i].fill = fill.text.starts_with('@')
                          ? fit_file(specs[i], buffers[i], fill.text.substr(1), notices)
                          : located(fill.where, [&] {
                              return resolve_expression(fill, buffers[i], buffers, scope);
                            });
  }
  for (const Buffer& buffer : buffers) {
    located(fills.at(buffer.name).where, [&] { check_acyclic(buffers, buffer, {}); });
  }
  return buffers;
}

}  // namespace cldyno
