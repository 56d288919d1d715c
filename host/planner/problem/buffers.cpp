#include "planner/problem/buffers.hpp"

#include <filesystem>

#include "data/array_file.hpp"
#include "planner/problem/input_files.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::int64_t margin_width(const Value& width, Scope& scope) {
  const Number number = scope.evaluate(width);
  if (number.whole().value_or(-1) < 0)
    fail(Exit::usage, "{} is {}, but a margin must be a whole number of at least 0",
         width.spelling(), number.text());
  return number.integer();
}

Layout resolve_layout(const BufferSpec& spec, Scope& scope) {
  Shape shape;
  Shape before(spec.shape.size());
  Shape after(spec.shape.size());
  auto bytes = static_cast<double>(spec.type.bytes());
  for (std::size_t axis = 0; axis < spec.shape.size(); ++axis) {
    shape.push_back(scope.count(spec.shape[axis], "a size"));
    if (!spec.margin.empty()) {
      before[axis] = margin_width(spec.margin[2 * axis], scope);
      after[axis] = margin_width(spec.margin[2 * axis + 1], scope);
    }
    double length = 0;
    for (const std::int64_t part : {shape[axis], before[axis], after[axis], 2 * spec.halo})
      length += static_cast<double>(part);
    bytes *= length;
  }
  // This is well below where offsets overflow. Smaller sizes are checked against the real device.
  constexpr double beyond_any_device = 0x1p50;
  if (bytes > beyond_any_device) {
    fail(Exit::device, "{} in shape {} needs {}, and no device has {}; use smaller sizes",
         spec.name, to_text(shape), format_bytes(bytes), format_bytes(beyond_any_device));
  }
  return make_layout(shape, spec.halo,
                     std::max<std::int64_t>(1, spec.align_bytes / spec.type.bytes()), before,
                     after);
}

// The count of FILL:COUNT sizes a standalone kernel's buffer. Here it only has to agree.
void check_count(const Value& fill, const Value& count, const Buffer& buffer, Scope& scope) {
  const std::string& word = fill.spelling();
  if (is_identifier(word) && !fill.generator() && !scope.has(word) && !scope.has(word + ".count") &&
      word != "index") {
    fail(Exit::usage, "{} cannot be filled with '{}'{}", buffer.name, word,
         suggestion(word, {"iota", "random", "zeros"}));
  }
  std::int64_t given = 1;
  for (const Value& length : lengths_in(count)) {
    if (__builtin_mul_overflow(given, scope.count(length, "a count"), &given)) given = INT64_MAX;
  }
  const std::int64_t elements = buffer.item_count();
  if (given != elements) {
    fail(Exit::usage,
         "the workload gives {0} {1}, not {2}; write {0}={3}, or change the shape of [buffers.{0}] "
         "in the workload's file",
         buffer.name, counted(elements, "element"), given, word);
  }
}

Expression fill_expression(const Value& fill, const Buffer& buffer) {
  const auto generator = fill.generator();
  if (generator == Generator::zeros) return {};
  if (generator == Generator::iota) return {Expression::Kind::name, {}, "index", {}};
  if (generator == Generator::random)
    return random_fill(buffer.type, !buffer.record.empty(), buffer.format);
  return fill.expression();
}

void check_lists(const Expression& expression, const Buffer& buffer) {
  const std::int64_t length = buffer.file_shape().back();
  if (expression.kind == Expression::Kind::tuple && std::ssize(expression.arguments) != length) {
    fail(Exit::usage, "a list for {} needs {} values, not {}", buffer.name, length,
         expression.arguments.size());
  }
  for (const Expression& argument : expression.arguments) check_lists(argument, buffer);
}

// A fill that names a buffer computes that one's fill again, so chains of them could multiply.
void check_fill_depth(const std::vector<Buffer>& buffers, const Expression& expression,
                      std::vector<std::string>& path, int& budget) {
  const Nesting nesting;
  if (--budget < 0)
    fail(Exit::usage,
         "the fill of {} has over 10000 terms, with those of the buffers that it names; use a file",
         path.front());
  for (const Expression& argument : expression.arguments)
    check_fill_depth(buffers, argument, path, budget);
  if (expression.kind != Expression::Kind::name || expression.name.starts_with("index.") ||
      expression.name == "index")
    return;
  const Buffer& other = buffer_named(buffers, expression.name);
  if (contains(path, other.name))
    fail(Exit::usage, "the fill of {} depends on itself; give it values of its own", other.name);
  if (!other.fill.path.empty()) return;
  path.push_back(other.name);
  check_fill_depth(buffers, other.fill.expression, path, budget);
  path.pop_back();
}

}  // namespace

Fill resolve_expression(const Value& fill, const Buffer& buffer, const std::vector<Buffer>& buffers,
                        Scope& scope) {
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
      contains(fill.spelling(), '.') && std::filesystem::exists(fill.spelling(), ignored)) {
    fail(Exit::usage, "a file needs an @ before it: {}=@{}", buffer.name, fill.spelling());
  }
  if (const auto count = fill.count()) check_count(fill.without_count(), *count, buffer, scope);
  if (fill.is_null() || fill.alias())
    fail(Exit::usage,
         "{} is one of the workload's buffers, so it cannot be {}; make it a variable with that "
         "value",
         buffer.name, fill.spelling());
  if (fill.without_count().braced()) {
    if (buffer.record.empty())
      fail(Exit::usage,
           "{} holds no structs, so it has no fields; write a list of values in parentheses",
           buffer.name);
    return {};
  }
  const Expression folded = fold(fill_expression(fill.without_count(), buffer), lookup);
  check_lists(folded, buffer);
  if (folded.kind == Expression::Kind::number) encode(buffer.type.scalar, folded.number);
  return {folded};
}

std::vector<Value> lengths_in(const Value& count) {
  const Expression& expression = count.expression();
  if (expression.kind != Expression::Kind::tuple) return {count};
  std::vector<Value> lengths;
  for (const Expression& length : expression.arguments)
    lengths.emplace(lengths.begin(), length, count.origin());
  return lengths;
}

bool fills_by_field(const Value& fill) {
  return fill.without_count().braced() ||
         (fill.file() != nullptr && !open_array(*fill.file()).fields.empty());
}

Expression random_fill(ElementType type, bool of_structs,
                       const std::optional<ImageFormat>& format) {
  const auto between = [](std::int64_t low, std::int64_t high) {
    using Kind = Expression::Kind;
    return Expression{
        Kind::call, {}, "random", {{Kind::number, low, {}, {}}, {Kind::number, high, {}, {}}}};
  };
  if (is_real(type.scalar)) return between(format ? 0 : -1, 1);
  if (format && format->is_normalised()) {
    const auto most = static_cast<std::int64_t>(full_scale(type.scalar));
    return between(format->type.starts_with('s') ? -most : 0, most + 1);
  }
  // Whatever floats lie in such bytes are finite, and below 1.
  if (of_structs) return between(0, 64);
  if (type.scalar == Scalar::i8) return between(-128, 128);
  // Wider integers are often indices or counts, which must stay small.
  return between(0, type.scalar == Scalar::u8 ? 256 : 128);
}

void define_layout_names(const BufferSpec& spec, Scope& scope) {
  const auto define = [&](const std::string& attribute, auto member) {
    scope.define(spec.name + "." + attribute, [spec, member](Scope& names) -> Number {
      return std::invoke(member, resolve_layout(spec, names).with_margin());
    });
  };
  define("origin", &Layout::origin);
  define("stride_y", &Layout::stride_y);
  define("stride_z", &Layout::stride_z);
  define("count", &Layout::count);
  define("width", &Layout::nx);
  define("height", &Layout::ny);
  define("depth", &Layout::nz);
  scope.set(spec.name + ".element_bytes", spec.type.bytes());
}

std::vector<Buffer> resolve_buffers(const std::vector<BufferSpec>& specs, const Bindings& fills,
                                    Scope& scope, std::vector<std::string>& notices) {
  std::vector<Buffer> buffers = transformed(specs, [&](const BufferSpec& spec) {
    return Buffer{spec.name,
                  spec.type,
                  resolve_layout(spec, scope),
                  {},
                  false,
                  false,
                  spec.write_only,
                  spec.scratch,
                  spec.record,
                  spec.format ? spec.format->packed_channels() : std::vector<Field>(),
                  spec.format};
  });
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const Value& fill = fills.at(specs[i].name);
    if (const std::string* path = fill.file()) {
      buffers[i].fill = specs[i].sized_by_kernel ? Fill{{}, *path}
                                                 : fit_file(specs[i], buffers[i], *path, notices);
    } else {
      buffers[i].fill = located(
          fill.origin(), [&] { return resolve_expression(fill, buffers[i], buffers, scope); });
    }
  }
  for (const Buffer& buffer : buffers) {
    if (!buffer.fill.path.empty()) continue;
    for (const std::string& name : names_in(buffer.fill.expression)) {
      if (find_named(buffers, name) != nullptr && fills_by_field(fills.at(name)))
        fail_at(fills.at(buffer.name).origin(),
                "{} is filled by field, so it cannot fill {}; repeat its value", name, buffer.name);
    }
  }
  check_fills(buffers, fills);
  return buffers;
}

void check_fills(const std::vector<Buffer>& buffers, const Bindings& fills) {
  for (const Buffer& buffer : buffers) {
    if (!buffer.fill.path.empty() || !fills.contains(buffer.name)) continue;
    std::vector<std::string> path{buffer.name};
    int budget = 10000;
    located(fills.at(buffer.name).origin(),
            [&] { check_fill_depth(buffers, buffer.fill.expression, path, budget); });
  }
}

}  // namespace cldyno
