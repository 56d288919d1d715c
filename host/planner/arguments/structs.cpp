#include "planner/arguments/structs.hpp"

#include <cstring>

#include "data/array_file.hpp"
#include "data/fill.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/input_files.hpp"
#include "planner/problem/problem.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

void need_fields(const std::string& type, const std::vector<Field>& fields) {
  if (!fields.empty()) return;
  fail(Exit::usage,
       "the fields of {} are not known, since the preprocessor may add to them, or the kernel is "
       "precompiled without them; give its bytes in a .raw file",
       type);
}

bool holds_field(const RecordField& offered, const Field& field) {
  // PyOpenCL has a field for each lane of a vector.
  return offered.name == field.name ||
         (field.type.lanes > 1 && offered.name.starts_with(field.name + "."));
}

// Returns where each of the field's scalars is in a record, or nothing if the file lacks it.
Shape offsets_in_record(const ArrayView& view, const Field& field, const std::string& path) {
  Shape offsets;
  for (const RecordField& offered : view.fields) {
    if (holds_field(offered, field)) append(offsets, offered.offsets());
  }
  std::ranges::sort(offsets);
  const std::int64_t count = count_of(field.shape());
  if (field.type.lanes == 3 && std::ssize(offsets) == count / 3 * 4) {
    for (std::int64_t vector = count / 3; vector-- > 0;)
      offsets.erase(offsets.begin() + 4 * vector + 3);
  }
  if (offsets.empty() || std::ssize(offsets) == count) return offsets;
  fail(Exit::usage, "the field {} has {} in {}, but {} in the struct; give it the shape {}",
       field.name, counted(offsets.size(), "value"), path, count, to_text(field.shape()));
}

Fill record_fill(const Buffer& buffer, const std::string& path) {
  const ArrayView& view = open_array(path);
  if (view.shape.front() != buffer.item_count())
    fail(Exit::usage, "{} has {} records, but {} has {}; correct the sizes or the file", path,
         view.shape.front(), buffer.name, buffer.item_count());
  for (const RecordField& offered : view.fields) {
    if (std::ranges::none_of(buffer.fields, std::bind_front(holds_field, offered)))
      fail(Exit::usage, "{} has a field '{}', and {} has none{}", path, offered.name, buffer.record,
           suggestion(offered.name, names_of(buffer.fields)));
  }
  Fill fill{{}, path};
  for (const Field& field : buffer.fields) {
    Fill& own = fill.fields.emplace_back();
    own.field = field.name;
    own.record_offsets = offsets_in_record(view, field, path);
    own.inherited = own.record_offsets.empty();
    if (own.inherited) continue;
    own.path = path;
    own.file_shape = field_buffer(buffer, field).layout.shape;
  }
  return fill;
}

std::vector<std::string> fields_not_in_file(const Fill& fill) {
  std::vector<std::string> names;
  for (const Fill& own : fill.fields) {
    if (own.inherited && fill.file_shape.empty()) names.push_back(own.field);
  }
  return names;
}

Expression expression_for(const Field& field, const Value& value) {
  return is_real(field.type.scalar) ? with_real_division(value.expression()) : value.expression();
}

Fill braced_fill(const Buffer& buffer, const Value& braced, Scope& scope) {
  const FieldValues values = assign_fields(buffer.record, buffer.fields, braced);
  Fill fill;
  for (const Field& field : buffer.fields) {
    if (!values.contains(field.name)) {
      fill.fields.push_back({.field = field.name, .inherited = true});
      continue;
    }
    const auto& given = values.at(field.name);
    Expression list{Expression::Kind::tuple, {}, {}, {}};
    for (const Value& value : given) list.arguments.push_back(expression_for(field, value));
    const Value whole(given.size() > 1 ? list : list.arguments.front(), braced.origin());
    fill.fields.push_back(resolve_expression(whole, field_buffer(buffer, field), {}, scope));
    fill.fields.back().field = field.name;
  }
  return fill;
}

std::vector<std::uint8_t> braced_bytes(const Parameter& parameter, const Value& braced,
                                       Scope& scope) {
  const FieldValues values = assign_fields(parameter.type, parameter.fields, braced);
  std::vector<std::uint8_t> bytes(static_cast<std::size_t>(parameter.struct_bytes));
  for (const Field& field : parameter.fields) {
    if (!values.contains(field.name)) continue;
    const auto& given = values.at(field.name);
    const Shape offsets = field.offsets();
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      const Value& value = given[i % given.size()];
      if (const auto large = value.large_unsigned(); large && field.type.scalar == Scalar::u64) {
        std::memcpy(bytes.data() + offsets[i], &*large, sizeof *large);
        continue;
      }
      const Number number = scope.evaluate(expression_for(field, value), value.origin());
      std::ranges::copy(
          located("field " + field.name, [&] { return encode(field.type.scalar, number); }),
          bytes.begin() + offsets[i]);
    }
  }
  return bytes;
}

// A struct's name is the same in every kernel that takes it, with or without `struct`.
const Parameter* parameter_for(const Buffer& buffer, const std::vector<Entry>& entries) {
  const Parameter* found = nullptr;
  for (const Entry& entry : entries) {
    for (const Parameter& parameter : entry.parameters) {
      if (parameter.struct_bytes == 0) continue;
      if (parameter.name == buffer.name) return &parameter;
      if (found == nullptr &&
          words_of(parameter.type).back() == words_of("struct " + buffer.record).back())
        found = &parameter;
    }
  }
  return found;
}

}  // namespace

std::vector<std::uint8_t> struct_bytes(const Parameter& parameter, const Value& value,
                                       Scope& scope) {
  const auto size = static_cast<std::size_t>(parameter.struct_bytes);
  if (value.generator() == Generator::zeros && size != 0) return std::vector<std::uint8_t>(size);
  const bool is_record = value.file() != nullptr && is_npy(*value.file()) && fills_by_field(value);
  if (value.braced() || is_record) need_fields(parameter.type, parameter.fields);
  if (value.braced()) return braced_bytes(parameter, value, scope);
  if (value.file() == nullptr) {
    fail(Exit::usage,
         "it is a {0}; give its fields as '{1}={{{2}=1,...}}', or its bytes as {1}=@FILE.raw, or "
         "{1}=zeros",
         parameter.type, parameter.name,
         parameter.fields.empty() ? "NAME" : parameter.fields.front().name);
  }
  if (is_record) {
    Buffer one{parameter.name, {Scalar::u8}, make_layout({1, parameter.struct_bytes}), {}};
    one.record = parameter.type;
    one.fields = parameter.fields;
    one.fill = record_fill(one, *value.file());
    return initial_bytes(one);
  }
  const MappedFile file = map_file(*value.file());
  if (size != 0 && file.bytes.size() != size) {
    fail(Exit::usage,
         "{} has {} bytes, but a {} has {} on this device, padding included; write the file with "
         "that layout",
         *value.file(), file.bytes.size(), parameter.type, size);
  }
  return {file.bytes.begin(), file.bytes.end()};
}

Fill struct_fill(const Buffer& buffer, const Value& fill, const std::vector<Buffer>& buffers,
                 Scope& scope, Notices& notices) {
  if (fills_by_field(fill)) {
    need_fields(buffer.record, buffer.fields);
    return fill.file() != nullptr ? record_fill(buffer, *fill.file())
                                  : braced_fill(buffer, fill.without_count(), scope);
  }
  BufferSpec spec;
  spec.name = buffer.name;
  spec.type = buffer.type;
  spec.record = buffer.record;
  spec.shape = as_values(buffer.layout.shape, fill.origin());
  Fill whole = fill.file() != nullptr ? fit_file(spec, buffer, *fill.file(), notices)
                                      : resolve_expression(fill, buffer, buffers, scope);
  for (const Field& field : buffer.fields)
    whole.fields.push_back({.field = field.name, .inherited = true});
  return whole;
}

void adopt_structs(const Configuration& configuration, const std::vector<Entry>& entries,
                   Scope& scope, Plan& plan, Notices& notices) {
  if (std::ranges::all_of(plan.buffers, &std::string::empty, &Buffer::record)) return;
  std::vector<Buffer*> adopted;
  for (Buffer& buffer : plan.buffers) {
    if (buffer.record.empty()) continue;
    const Parameter* parameter = parameter_for(buffer, entries);
    if (find_named(configuration.workload->buffers, buffer.name)->sized_by_kernel) {
      if (parameter == nullptr)
        fail(Exit::usage,
             "no kernel takes a {}, so the size of {} is not known; correct its 'struct', or give "
             "it a 'type'",
             buffer.record, buffer.name);
      set_row_length(buffer, parameter->struct_bytes / buffer.type.bytes());
    }
    const bool dense = buffer.layout.size == buffer.layout.count() && buffer.type.lanes != 3;
    if (parameter != nullptr && dense && parameter->struct_bytes == buffer.item_bytes())
      buffer.fields = parameter->fields;
    adopted.push_back(&buffer);
  }
  const Bindings fills = all_bindings(configuration);
  for (Buffer* buffer : adopted) {
    const Value& fill = fills.at(buffer->name);
    buffer->fill = located(
        fill.origin(), [&] { return struct_fill(*buffer, fill, plan.buffers, scope, notices); });
    if (const auto missing = fields_not_in_file(buffer->fill);
        fill.file() != nullptr && !missing.empty())
      notices.push_back(fmt::format("{} from {}: the file lacks {}, which is left 0", buffer->name,
                                    *fill.file(), join(missing)));
  }
}

Buffer expected_structs(Buffer buffer, const Value& file, Scope& scope, Notices& notices) {
  buffer.fill = struct_fill(buffer, file, {}, scope, notices);
  const auto missing = fields_not_in_file(buffer.fill);
  std::erase_if(buffer.fields, [&](const Field& field) { return contains(missing, field.name); });
  if (!missing.empty())
    notices.push_back(fmt::format("{} lacks {}, so that part of {} is not compared", *file.file(),
                                  join(missing), buffer.name));
  return buffer;
}

bool randomise_real_fields(Buffer& buffer) {
  if (buffer.type.scalar != Scalar::u8 || !buffer.fill.expression.is_call("random")) return false;
  bool any = false;
  for (Fill& fill : buffer.fill.fields) {
    const ElementType type = find_named(buffer.fields, fill.field)->type;
    if (!is_real(type.scalar)) continue;
    fill = {.expression = random_fill(type, false), .field = fill.field};
    any = true;
  }
  return any;
}

void set_row_length(Buffer& buffer, std::int64_t length) {
  Shape shape = buffer.layout.shape;
  shape.back() = length;
  buffer.layout = make_layout(shape);
}

}  // namespace cldyno
