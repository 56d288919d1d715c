// Making a version of a plan in wider types, which shows what its result would be with next to no
// rounding, and without overflow.
#include "verify/runs/rounding.hpp"

#include "source/source_text.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A driver may have defined any of these names as a macro itself.
std::string redefinition(const std::string& name, const std::string& value) {
  return fmt::format("#undef {}\n#define {} {}\n", name.substr(0, name.find('(')), name, value);
}

std::string integer_macros() {
  std::string text;
  for (const std::string lanes : {"", "2", "3", "4", "8", "16"}) {
    for (const std::string prefix : {"", "u", "convert_", "convert_u"})
      text += redefinition(fmt::format("{}int{}", prefix, lanes),
                           fmt::format("{}long{}", prefix, lanes));
  }
  // With a long and an int literal, a call of the built-in function would be ambiguous.
  for (const auto& [name, value] : {std::pair("min(a, b)", "((b) < (a) ? (b) : (a))"),
                                    {"max(a, b)", "((a) < (b) ? (b) : (a))"},
                                    {"clamp(a, b, c)", "min(max(a, b), c)"},
                                    {"mul24(a, b)", "((a) * (b))"},
                                    {"mad24(a, b, c)", "((a) * (b) + (c))"}})
    text += redefinition(name, value);
  // These depend on the width, so code that calls them must not build.
  for (const std::string& name : words_of("add_sat sub_sat mad_sat mul_hi mad_hi rotate clz ctz "
                                          "popcount upsample"))
    text += redefinition(name, "cldyno_has_no_wider_form");
  return text;
}

Scalar wider(Scalar type, Widening widening) {
  if (widening == Widening::integers && type == Scalar::i32) return Scalar::i64;
  if (widening == Widening::integers && type == Scalar::u32) return Scalar::u64;
  return type == Scalar::f32 ? Scalar::f64 : type;
}

std::string widening_macros() {
  std::string text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  const auto define = [&](const std::string& name, const std::string& value) {
    text += redefinition(name, value);
  };
  for (const std::string lanes : {"", "2", "3", "4", "8", "16"}) {
    define("float" + lanes, "double" + lanes);
    define("convert_float" + lanes, "convert_double" + lanes);
  }
  for (const std::string prefix : {"native_", "half_"}) {
    for (const std::string& name :
         words_of("cos exp exp2 exp10 log log2 log10 powr rsqrt sin sqrt tan"))
      define(prefix + name, name);
    define(prefix + "divide", "CLDYNO_DIVIDE");
    define(prefix + "recip", "CLDYNO_RECIP");
  }
  for (const std::string name : {"length", "distance", "normalize"}) define("fast_" + name, name);
  for (const std::string& name : words_of("M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 "
                                          "M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2"))
    define(name + "_F", name);
  for (const auto& [name, value] : {std::pair("FLT_MAX", "0x1.fffffep127"),
                                    {"MAXFLOAT", "FLT_MAX"},
                                    {"FLT_MIN", "0x1p-126"},
                                    {"FLT_EPSILON", "0x1p-23"},
                                    {"INFINITY", "HUGE_VAL"},
                                    {"HUGE_VALF", "HUGE_VAL"}})
    define(name, value);
  return text + "#define CLDYNO_DIVIDE(a, b) ((a) / (b))\n#define CLDYNO_RECIP(a) (1 / (a))\n";
}

void widen_bytes(std::vector<std::uint8_t>& bytes, Scalar from, Scalar to) {
  std::vector<double> values(bytes.size() / static_cast<std::size_t>(size_of(from)));
  load(from, reinterpret_cast<const std::byte*>(bytes.data()), 1, values);
  bytes.resize(values.size() * static_cast<std::size_t>(size_of(to)));
  store(to, values, reinterpret_cast<std::byte*>(bytes.data()), 1);
}

std::vector<std::uint8_t> widened_struct(const Parameter& narrow, const Parameter& wide,
                                         const std::vector<std::uint8_t>& bytes) {
  std::vector<std::uint8_t> result(static_cast<std::size_t>(wide.struct_bytes));
  for (std::size_t i = 0; i < narrow.fields.size(); ++i) {
    const Scalar type = narrow.fields[i].type.scalar;
    const Shape from = narrow.fields[i].offsets();
    const Shape to = wide.fields[i].offsets();
    for (std::size_t k = 0; k < from.size(); ++k) {
      std::vector value(bytes.begin() + from[k], bytes.begin() + from[k] + size_of(type));
      if (const Scalar other = wide.fields[i].type.scalar; other != type)
        widen_bytes(value, type, other);
      std::ranges::copy(value, result.begin() + to[k]);
    }
  }
  return result;
}

// Converts one argument for its parameter's wide type, and returns whether that is possible.
bool widen_argument(const Parameter& narrow, const Parameter& wide, const Plan& plan,
                    Widening widening, Argument& argument) {
  const auto before = parse_element_type(narrow.type);
  const auto after = parse_element_type(wide.type);
  const bool grew = before && after && before->scalar != after->scalar &&
                    after->scalar == wider(before->scalar, widening);
  const bool same_struct = narrow.struct_bytes == wide.struct_bytes && narrow.fields == wide.fields;
  if (auto* passed = std::get_if<Argument::BufferName>(&argument.content)) {
    if (grew) passed->offset_bytes *= 2;
    const Scalar type = buffer_named(plan.buffers, passed->name).type.scalar;
    return same_struct && grew == (wider(type, widening) != type);
  }
  if (auto* local = std::get_if<Argument::LocalMemory>(&argument.content)) {
    if (grew || narrow.struct_bytes != wide.struct_bytes) local->bytes *= 2;
    return true;
  }
  const auto alike = [&](const Field& a, const Field& b) {
    return a.declarator == b.declarator && a.type.lanes == b.type.lanes &&
           (a.type == b.type || b.type.scalar == wider(a.type.scalar, widening));
  };
  if (auto* fixed = std::get_if<Argument::Bytes>(&argument.content);
      fixed != nullptr && !narrow.fields.empty() &&
      std::ranges::equal(narrow.fields, wide.fields, alike)) {
    fixed->bytes = widened_struct(narrow, wide, fixed->bytes);
    return true;
  }
  if (!grew) return same_struct || std::holds_alternative<Argument::NullPointer>(argument.content);
  if (auto* fixed = std::get_if<Argument::Bytes>(&argument.content))
    widen_bytes(fixed->bytes, before->scalar, after->scalar);
  if (auto* changing = std::get_if<Argument::PerStep>(&argument.content)) changing->type = *after;
  return true;
}

// Returns the program with `double` in place of `float`, in its types, literals and functions.
// A call such as fmax(x, 0.0f) would be ambiguous, so literals are widened wherever they stand.
Program in_wider_types(Program program, Widening widening) {
  program = with_double_literals(std::move(program));
  program.prelude = widening_macros() + (widening == Widening::integers ? integer_macros() : "") +
                    program.prelude;
  program.signature.clear();
  return program;
}

}  // namespace

std::optional<Plan> widened(Stepper& stepper, const Plan& plan, Widening widening) {
  Plan wide = plan;
  // Integer outputs may depend on the precision of literals alone.
  bool gains = false;
  for (Buffer& buffer : wide.buffers) {
    const Scalar type = buffer.type.scalar;
    gains = gains || wider(type, widening) != type ||
            (!is_real(type) && buffer.record.empty() && contains(plan.outputs, buffer.name));
    if (wider(type, widening) != type) buffer = converted_to(buffer, wider(type, widening));
  }
  if (!gains) return std::nullopt;
  for (Launch& launch : wide.launches) {
    const Program& source = plan.sources.at(launch.program);
    if (source.source.empty() || source.route != Route::source) return std::nullopt;
    wide.programs[launch.program] = in_wider_types(source, widening);
    const Signature before = stepper.build(plan.programs[launch.program]);
    const Signature after = stepper.build(wide.programs[launch.program]);
    const Entry* narrow_entry = find_named(before, launch.entry);
    const Entry* wide_entry = find_named(after, launch.entry);
    if (narrow_entry == nullptr || wide_entry == nullptr) return std::nullopt;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      if (!widen_argument(narrow_entry->parameters.at(i), wide_entry->parameters.at(i), plan,
                          widening, launch.arguments[i]))
        return std::nullopt;
    }
  }
  return wide;
}

}  // namespace cldyno
