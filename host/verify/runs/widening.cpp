// Making a double-precision version of a single-precision plan, which shows what its result would
// be with next to no rounding.
#include "verify/runs/rounding.hpp"

#include <cstring>

#include "source/source_text.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string widening_macros() {
  std::string text = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  // A driver may have defined any of these names as a macro itself.
  const auto define = [&](const std::string& name, const std::string& value) {
    text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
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

void widen_bytes(std::vector<std::uint8_t>& bytes) {
  std::vector<double> values(bytes.size() / sizeof(float));
  load(Scalar::f32, reinterpret_cast<const std::byte*>(bytes.data()), 1, values);
  bytes.resize(values.size() * sizeof(double));
  std::memcpy(bytes.data(), values.data(), bytes.size());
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
      if (type != wide.fields[i].type.scalar) widen_bytes(value);
      std::ranges::copy(value, result.begin() + to[k]);
    }
  }
  return result;
}

// Converts one argument for its parameter's wide type, and returns whether that is possible.
bool widen_argument(const Parameter& narrow, const Parameter& wide, const Plan& plan,
                    Argument& argument) {
  const auto before = parse_element_type(narrow.type);
  const auto after = parse_element_type(wide.type);
  const bool grew =
      before && after && before->scalar == Scalar::f32 && after->scalar == Scalar::f64;
  const bool same_struct = narrow.struct_bytes == wide.struct_bytes && narrow.fields == wide.fields;
  if (auto* passed = std::get_if<Argument::BufferName>(&argument.content)) {
    if (grew) passed->offset_bytes *= 2;
    return same_struct &&
           grew == (buffer_named(plan.buffers, passed->name).type.scalar == Scalar::f32);
  }
  if (auto* local = std::get_if<Argument::LocalMemory>(&argument.content)) {
    if (grew || narrow.struct_bytes != wide.struct_bytes) local->bytes *= 2;
    return true;
  }
  const auto alike = [](const Field& a, const Field& b) {
    return a.declarator == b.declarator && a.type.lanes == b.type.lanes &&
           (a.type == b.type || (a.type.scalar == Scalar::f32 && b.type.scalar == Scalar::f64));
  };
  if (auto* fixed = std::get_if<Argument::Bytes>(&argument.content);
      fixed != nullptr && !narrow.fields.empty() &&
      std::ranges::equal(narrow.fields, wide.fields, alike)) {
    fixed->bytes = widened_struct(narrow, wide, fixed->bytes);
    return true;
  }
  if (!grew) return same_struct || std::holds_alternative<Argument::NullPointer>(argument.content);
  if (auto* fixed = std::get_if<Argument::Bytes>(&argument.content)) widen_bytes(fixed->bytes);
  if (auto* changing = std::get_if<Argument::PerStep>(&argument.content)) changing->type = *after;
  return true;
}

// Returns the program with `double` in place of `float`, in its types, literals and functions.
// A call such as fmax(x, 0.0f) would be ambiguous, so literals are widened wherever they stand.
Program in_double_precision(Program program) {
  program = with_double_literals(std::move(program));
  program.prelude = widening_macros() + program.prelude;
  program.signature.clear();
  return program;
}

}  // namespace

std::optional<Plan> widened(Stepper& stepper, const Plan& plan) {
  Plan wide = plan;
  for (Launch& launch : wide.launches) {
    const Program& source = plan.sources.at(launch.program);
    if (source.source.empty() || source.route != Route::source) return std::nullopt;
    wide.programs[launch.program] = in_double_precision(source);
    const Signature before = stepper.build(plan.programs[launch.program]);
    const Signature after = stepper.build(wide.programs[launch.program]);
    const Entry* narrow_entry = find_named(before, launch.entry);
    const Entry* wide_entry = find_named(after, launch.entry);
    if (narrow_entry == nullptr || wide_entry == nullptr) return std::nullopt;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      if (!widen_argument(narrow_entry->parameters.at(i), wide_entry->parameters.at(i), plan,
                          launch.arguments[i]))
        return std::nullopt;
    }
  }
  bool any = false;
  for (Buffer& buffer : wide.buffers) {
    if (buffer.type.scalar != Scalar::f32) continue;
    buffer = converted_to(buffer, Scalar::f64);
    any = true;
  }
  return any ? std::optional(wide) : std::nullopt;
}

}  // namespace cldyno
