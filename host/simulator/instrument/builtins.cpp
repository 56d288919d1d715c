#include "simulator/instrument/builtins.hpp"

#include <cxxabi.h>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <regex>

#include "model/element.hpp"
#include "model/trace.hpp"
#include "simulator/instrument/image_functions.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// In each function T is the first argument's scalar type, U the unsigned integer of its size, R the
// result's scalar type and N the most lanes. W and UW are wide enough for any product. P0 and
// SPACE0 describe the first argument, and so on.
constexpr const char* builtin_prelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ulong cldyno_ask(uint what, uint axis);
void cldyno_barrier(void);
typedef _ExtInt(128) W;
typedef unsigned _ExtInt(128) UW;
#define BITS (8 * (int)sizeof(T))
#define AS(type, value) __builtin_astype(value, type)
#define EACH for (int i = 0; i < N; ++i)
#define AT(x) ((T*)&x)[i]
#define TRUTH(test) ((test) ? (N == 1 ? 1 : -1) : 0)
#define TOP ((W)(~0UL >> (64 - 8 * sizeof(R) + ((R)-1 < 0))))
#define SATURATED(v) ((v) > TOP ? TOP : (v) < (R)~TOP ? (R)~TOP : (v))
#define LINEAR_ID(id, size) \
  ((cldyno_ask(id, 2) * cldyno_ask(size, 1) + cldyno_ask(id, 1)) * cldyno_ask(size, 0) + cldyno_ask(id, 0))
#define SHARED_LOOP \
  for (ulong i = LINEAR_ID(1, 4); i < x2; i += cldyno_ask(4, 0) * cldyno_ask(4, 1) * cldyno_ask(4, 2))
)";

struct Recipe {
  double flops = 0;  // per lane
  // A recipe has one of these. `lane` is an expression over one lane of the arguments a, b and c.
  // `body` is statements over the whole arguments x0, x1 and so on. They may use the names of
  // `builtin_prelude`.
  std::string lane{}, body{};
};

struct TableRow {
  const char* names;
  double flops;
  const char* code;  // `@` is the name
};

const std::vector<TableRow> real_lanes{
    {"ceil floor round rint trunc fabs", 0, "__builtin_@(a)"},
    {"sqrt", 1, "__builtin_sqrt(a)"},
    {"acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 lgamma log log10 "
     "log1p log2 sin sinh tan tanh tgamma",
     elementary_flops, "__builtin_@(a)"},
    {"atan2 hypot pow fmod remainder", elementary_flops, "__builtin_@(a, b)"},
    {"pown powr", elementary_flops, "__builtin_pow(a, b)"},
    {"rootn", elementary_flops, "__builtin_copysign(__builtin_pow(__builtin_fabs(a), 1.0 / b), a)"},
    {"exp10", elementary_flops, "__builtin_pow(10, a)"},
    {"sinpi", elementary_flops, "__builtin_sin(a * M_PI)"},
    {"cospi", elementary_flops, "__builtin_cos(a * M_PI)"},
    {"tanpi", elementary_flops, "__builtin_tan(a * M_PI)"},
    {"asinpi", elementary_flops, "__builtin_asin(a) / M_PI"},
    {"acospi", elementary_flops, "__builtin_acos(a) / M_PI"},
    {"atanpi", elementary_flops, "__builtin_atan(a) / M_PI"},
    {"atan2pi", elementary_flops, "__builtin_atan2(a, b) / M_PI"},
    {"fmin fmax fdim", 1, "__builtin_@(a, b)"},
    {"min max", 1, "__builtin_f@(a, b)"},
    {"copysign", 0, "__builtin_copysign(a, b)"},
    {"nextafter", 0, "sizeof(T) == 8 ? __builtin_nextafter(a, b) : __builtin_nextafterf(a, b)"},
    {"ldexp", 1, "__builtin_ldexp(a, b)"},
    {"logb ilogb", 0, "__builtin_@(a)"},
    {"maxmag", 1, "a * a > b * b ? a : b * b > a * a ? b : __builtin_fmax(a, b)"},
    {"minmag", 1, "a * a < b * b ? a : b * b < a * a ? b : __builtin_fmin(a, b)"},
    {"rsqrt", 2, "1 / __builtin_sqrt(a)"},
    {"recip", 1, "1 / a"},
    {"divide", 1, "a / b"},
    {"fma mad", 2, "(double)a * b + c"},
    {"clamp", 2, "__builtin_fmin(__builtin_fmax(a, b), c)"},
    {"mix", 3, "a + (b - a) * c"},
    {"step", 0, "b >= a"},
    {"smoothstep", 9,
     "(c = __builtin_fmin(__builtin_fmax((c - a) / (b - a), 0), 1), c * c * (3 - 2 * c))"},
    {"sign", 0, "(a > 0) - (a < 0)"},
    {"degrees", 1, "a * 180 / M_PI"},
    {"radians", 1, "a * M_PI / 180"},
    {"fract", 0, "a - (b = __builtin_floor(a))"},
    {"modf", 0, "a - (b = __builtin_trunc(a))"},
    {"frexp", 0, "__builtin_ldexp(a, -(b = a == 0 ? 0 : __builtin_ilogb(a) + 1))"},
    {"remquo", 0, "(c = __builtin_rint(a / b), __builtin_remainder(a, b))"},
    {"lgamma_r", 0, "(b = __builtin_tgamma(a) < 0 ? -1 : 1, __builtin_lgamma(a))"},
    {"sincos", 0, "(b = __builtin_cos(a), __builtin_sin(a))"},
    {"isnan isinf isfinite isnormal signbit", 0, "TRUTH(__builtin_@(a))"},
    {"isgreater isgreaterequal isless islessequal islessgreater isunordered", 0,
     "TRUTH(__builtin_@(a, b))"},
    {"isordered", 0, "TRUTH(a == a && b == b)"},
    {"isequal", 0, "TRUTH(a == b)"},
    {"isnotequal", 0, "TRUTH(a != b)"}};

const std::vector<TableRow> integer_lanes{
    {"min", 0, "a < b ? a : b"},
    {"max", 0, "a > b ? a : b"},
    {"clamp", 0, "a < b ? b : a > c ? c : a"},
    {"abs", 0, "a < 0 ? -(U)a : a"},
    {"abs_diff", 0, "a < b ? (W)b - a : (W)a - b"},
    {"add_sat", 0, "SATURATED((W)a + b)"},
    {"sub_sat", 0, "SATURATED((W)a - b)"},
    {"mad_sat", 0, "SATURATED((W)a * b + c)"},
    {"hadd", 0, "((W)a + b) >> 1"},
    {"rhadd", 0, "((W)a + b + 1) >> 1"},
    {"mul24", 0, "(U)a * b"},
    {"mad24", 0, "(U)a * b + c"},
    {"mul_hi", 0, "(UW)a * b >> BITS"},
    {"mad_hi", 0, "((UW)a * b >> BITS) + c"},
    {"upsample", 0, "(ulong)a << BITS | b"},
    {"rotate", 0, "(U)a << (b & (BITS - 1)) | (U)a >> (-b & (BITS - 1))"},
    {"popcount", 0, "__builtin_popcountl((U)a)"},
    {"clz", 0, "a == 0 ? BITS : __builtin_clzl((U)a) - 64 + BITS"},
    {"ctz", 0, "a == 0 ? BITS : __builtin_ctzl((U)a)"},
    {"nan", 0, "NAN"}};

const std::vector<TableRow> any_lanes{
    {"select", 0, "(N == 1 ? c != 0 : (U)c >> (BITS - 1) != 0) ? b : a"},
    {"bitselect", 0, "AS(T, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c))))"}};

// The numbers are the queries of cldyno_ask, which GroupRunner::Answer lists.
const std::vector<TableRow> bodies{
    {"get_global_id", 0, "return cldyno_ask(0, x0);"},
    {"get_local_id", 0, "return cldyno_ask(1, x0);"},
    {"get_group_id", 0, "return cldyno_ask(2, x0);"},
    {"get_global_size", 0, "return cldyno_ask(3, x0);"},
    {"get_local_size get_enqueued_local_size", 0, "return cldyno_ask(4, x0);"},
    {"get_num_groups", 0, "return cldyno_ask(5, x0);"},
    {"get_work_dim", 0, "return cldyno_ask(6, 0);"},
    {"get_global_offset", 0, "return cldyno_ask(7, x0);"},
    {"get_global_linear_id", 0, "return LINEAR_ID(0, 3) - LINEAR_ID(7, 3);"},
    {"get_local_linear_id", 0, "return LINEAR_ID(1, 4);"},
    {"barrier work_group_barrier wait_group_events", 0, "cldyno_barrier();"},
    {"mem_fence read_mem_fence write_mem_fence atomic_work_item_fence prefetch", 0, ";"},
    {"async_work_group_copy", 0, "SHARED_LOOP x0[i] = x1[i]; return x3;"},
    {"async_work_group_strided_copy", 0,
     "SHARED_LOOP x0[TO_LOCAL ? i : i * x3] = x1[TO_LOCAL ? i * x3 : i]; return x4;"},
    {"dot", 2, "T s = 0; EACH s += AT(x0) * AT(x1); return s;"},
    {"length", 2, "T s = 0; EACH s += AT(x0) * AT(x0); return __builtin_sqrt(s);"},
    {"distance", 3, "T s = 0; x0 -= x1; EACH s += AT(x0) * AT(x0); return __builtin_sqrt(s);"},
    {"normalize", 3,
     "T s = 0; EACH s += AT(x0) * AT(x0); return s == 0 ? x0 : x0 / (T)__builtin_sqrt(s);"},
    {"cross", 3, "Result r = 0; r.xyz = x0.yzx * x1.zxy - x0.zxy * x1.yzx; return r;"},
    {"any", 0, "EACH if (AT(x0) < 0) return 1; return 0;"},
    {"all", 0, "EACH if (AT(x0) >= 0) return 0; return 1;"},
    {"shuffle", 0,
     "Result r; for (int i = 0; i < vec_step(r); ++i) r[i] = x0[x1[i] % vec_step(x0)]; return r;"},
    {"shuffle2", 0,
     "Result r; for (int i = 0; i < vec_step(r); ++i) r[i] = (x2[i] & vec_step(x0) ? x1 : "
     "x0)[x2[i] % vec_step(x0)]; return r;"}};

// These names follow the prefix `atomic_`, `atom_` or `atomic_fetch_`.
const std::vector<TableRow> atomic_bodies{
    {"add sub and or xor", 0, "return __sync_fetch_and_@(x0, x1);"},
    // The read is an atomic too, so that a call counts as one even if it changes nothing.
    {"min", 0,
     "T t; do t = __sync_fetch_and_or(x0, 0); while (x1 < t && !__sync_bool_compare_and_swap(x0, "
     "t, x1)); return t;"},
    {"max", 0,
     "T t; do t = __sync_fetch_and_or(x0, 0); while (x1 > t && !__sync_bool_compare_and_swap(x0, "
     "t, x1)); return t;"},
    {"inc", 0, "return __sync_fetch_and_add(x0, 1);"},
    {"dec", 0, "return __sync_fetch_and_sub(x0, 1);"},
    {"xchg exchange", 0, "return AS(T, __sync_swap((SPACE0 U*)x0, AS(U, x1)));"},
    {"cmpxchg", 0, "return __sync_val_compare_and_swap(x0, x1, x2);"},
    {"load", 0, "return *x0;"},
    {"store init", 0, "*x0 = x1;"}};

Recipe look_up(const std::vector<TableRow>& table, const std::string& name,
               std::string Recipe::*part) {
  Recipe recipe;
  for (const TableRow& row : table) {
    if (!mentions(row.names, name)) continue;
    recipe.flops = row.flops;
    recipe.*part = std::regex_replace(row.code, std::regex("@"), name);
  }
  return recipe;
}

Recipe conversion(const std::string& name, bool real) {
  const bool to_real = std::regex_search(name, std::regex("_(half|float|double)"));
  if (to_real) return {0, "a"};
  const bool saturates = name.find("_sat") != std::string::npos;
  if (!real) return {0, saturates ? "SATURATED((W)a)" : "a"};
  const std::map<std::string, std::string> rounding{
      {"rte", "rint"}, {"rtp", "ceil"}, {"rtn", "floor"}};
  const auto mode = rounding.find(name.substr(name.size() - 3));
  return {0, fmt::format("a != a ? 0 : SATURATED((W)__builtin_fmin(__builtin_fmax(__builtin_{}(a), "
                         "-0x1p100), 0x1p100))",
                         mode == rounding.end() ? "trunc" : mode->second)};
}

// Returns the recipe for a vload or vstore. `parts` are "load" or "store", "a" if it is aligned,
// "_half" if it converts halves, and the number of lanes.
Recipe vector_access(const std::smatch& parts) {
  const bool loads = parts[1] == "load";
  const int count = parts[4].length() == 0 ? 1 : std::stoi(parts[4]);
  if (parts[3].matched) {
    const int step = count == 3 && parts[2].matched ? 4 : count;
    return {0, "",
            loads ? fmt::format("Result r; EACH ((float*)&r)[i] = __builtin_load_halff(x1 + x0 * "
                                "{} + i); return r;",
                                step)
                  : fmt::format("EACH __builtin_store_half(AT(x0), x2 + x1 * {} + i);", step)};
  }
  if (count == 3)
    return {0, "",
            loads ? "x1 += 3 * x0; return (Result)(x1[0], x1[1], x1[2]);"
                  : "x2 += 3 * x1; x2[0] = x0.x; x2[1] = x0.y; x2[2] = x0.z;"};
  return {0, "",
          loads ? "typedef Result __attribute__((aligned(1))) V; return ((SPACE1 const V*)x1)[x0];"
                : "typedef P0 __attribute__((aligned(1))) V; ((SPACE2 V*)x2)[x1] = x0;"};
}

// Returns the function's recipe, which is empty if there is none. `real` says whether the first
// argument has a floating-point type.
Recipe recipe_for(const std::string& name, bool real) {
  std::smatch parts;
  if (name.starts_with("convert_")) return conversion(name, real);
  if (std::regex_match(name, parts, std::regex("v(load|store)(a)?(_half)?(\\d*)(_rt.)?")))
    return vector_access(parts);
  if (std::regex_match(name, parts, std::regex("atom(ic)?_(fetch_)?([a-z]+)(_explicit)?")))
    return look_up(atomic_bodies, parts[3], &Recipe::body);
  if (std::regex_match(name, parts, std::regex("(native|half|fast)_(.*)"))) {
    // Hardware does these in one instruction.
    Recipe recipe = recipe_for(parts[2], real);
    if (recipe.body.empty()) recipe.flops = 1;
    return recipe;
  }
  for (const auto* table : {real ? &real_lanes : &integer_lanes, &any_lanes}) {
    if (Recipe recipe = look_up(*table, name, &Recipe::lane); !recipe.lane.empty()) return recipe;
  }
  return look_up(bodies, name, &Recipe::body);
}

struct ValueType {
  enum class Kind { number, event, nothing };

  ElementType element{Scalar::i32};
  Kind kind = Kind::number;
  std::optional<AddressSpace> space{};  // of a pointer

  [[nodiscard]] std::string name() const {
    if (kind == Kind::number) return element.name();
    return kind == Kind::event ? "event_t" : "void";
  }
  [[nodiscard]] const char* qualifier() const {
    constexpr std::array names{"__private", "__global", "__constant", "__local", "__generic"};
    return space ? names.at(static_cast<std::size_t>(*space)) : "";
  }
};

// Parses a type as the demangler prints it: "unsigned int __vector(4) const AS1*". Enumerations
// become ints.
ValueType demangled_type(const std::string& text) {
  static const std::regex value(R"(^((unsigned |signed )?\w+)( __vector\((\d+)\))?)");
  ValueType type;
  std::smatch match;
  std::regex_search(text, match, value);
  type.element = parse_element_type(match.str(1)).value_or(type.element);
  if (match[4].matched) type.element.lanes = std::stoi(match[4]);
  if (mentions(text, "ocl_event")) type.kind = ValueType::Kind::event;
  if (!contains(text, '*')) return type;
  const auto mark = text.find(" AS");
  type.space = static_cast<AddressSpace>(mark == std::string::npos ? 0 : text[mark + 3] - '0');
  return type;
}

Scalar integer_of(std::int64_t bytes, bool is_unsigned) {
  constexpr std::array integers{Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16,
                                Scalar::i32, Scalar::u32, Scalar::i64, Scalar::u64};
  const auto row = static_cast<std::size_t>(std::countr_zero(static_cast<std::uint64_t>(bytes)));
  return integers.at(2 * row + (is_unsigned ? 1 : 0));
}

// LLVM's integers have no sign, so the sign is inferred from the function's name and first
// argument, and from `zeroext`.
ValueType result_type(const LlvmFunction& function, const std::string& name,
                      const ValueType& first) {
  const LlvmType& type = function.result;
  if (type.kind == LlvmType::Kind::none) return {{}, ValueType::Kind::nothing};
  if (type.kind == LlvmType::Kind::pointer) return {{}, ValueType::Kind::event};
  const std::int64_t bytes = type.bytes / type.lanes;
  if (type.kind == LlvmType::Kind::real)
    return {{bytes == 2 ? Scalar::f16 : bytes == 4 ? Scalar::f32 : Scalar::f64, type.lanes}};
  const bool is_unsigned = name.starts_with("convert_")
                               ? name.starts_with("convert_u")
                               : function.zero_extends_result || first.name().starts_with('u');
  return {{integer_of(bytes, is_unsigned), type.lanes}};
}

std::string lane_by_lane(const std::string& expression, const std::vector<ValueType>& parameters) {
  std::string before;
  std::string take;
  std::string give;
  std::string after;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ValueType& type = parameters[i];
    const std::string scalar = name_of(type.element.scalar);
    const char letter = static_cast<char>('a' + i);
    if (!type.space) {
      take += fmt::format("{0} {1} = (({0}*)&x{2})[{3}]; ", scalar, letter, i,
                          type.element.lanes > 1 ? "i" : "0");
      continue;
    }
    before = fmt::format("P{} out; ", i);
    take += fmt::format("{} {}; ", scalar, letter);
    give = fmt::format("(({}*)&out)[i] = {}; ", scalar, letter);
    after = fmt::format("*x{} = out; ", i);
  }
  return fmt::format("Result r; {}EACH {{ {}((R*)&r)[i] = (R)({}); {}}} {}return r;", before, take,
                     expression, give, after);
}

void add_builtin(const LlvmFunction& function, Builtins& builtins) {
  const std::string& symbol = function.name;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string declaration = plain ? plain.get() : symbol + "()";
  const std::size_t open = declaration.find('(');
  const std::string name = declaration.substr(0, open);
  std::vector<ValueType> parameters;
  for (const std::string& text :
       split_list(declaration.substr(open + 1, declaration.size() - open - 2))) {
    if (!text.empty()) parameters.push_back(demangled_type(text));
  }
  const ValueType first = parameters.empty() ? ValueType() : parameters.front();
  const Recipe recipe = recipe_for(name, is_real(first.element.scalar));
  if (recipe.lane.empty() && recipe.body.empty())
    fail(Exit::device, "it calls {}, which the simulator does not implement", name);

  const ValueType result = result_type(function, name, first);
  Builtin& builtin = builtins.by_symbol[symbol];
  std::int64_t lanes = result.element.lanes;
  std::vector<std::string> declared;
  std::string types;
  std::string& source = builtins.source;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ValueType& type = parameters[i];
    lanes = std::max(lanes, type.element.lanes);
    declared.push_back(
        fmt::format("{} {}{} x{}", type.qualifier(), type.name(), type.space ? "*" : "", i));
    types += fmt::format("typedef {} P{}; ", type.name(), i);
    if (type.space)
      source += fmt::format("#undef SPACE{0}\n#define SPACE{0} {1}\n", i, type.qualifier());
    builtin.inlined = builtin.inlined || (type.space && type.kind == ValueType::Kind::number);
  }
  builtin.flops = recipe.flops * static_cast<double>(lanes);
  builtin.is_double = first.element.scalar == Scalar::f64;
  builtin.is_barrier = mentions(recipe.body, "cldyno_barrier");
  const std::string heading = fmt::format("__attribute__(({})) {} builtin_{}({})",
                                          builtin.inlined ? "always_inline" : "noinline",
                                          result.name(), builtins.by_symbol.size(), join(declared));
  source += fmt::format(
      "{0} __asm__(\"{1}\");\n{0} {{\n  typedef {2} T; typedef {3} U; typedef {4} R; typedef {5} "
      "Result; {6}\n"
      "  enum {{ N = {7}, TO_LOCAL = {8:d} }};\n  {9}\n}}\n",
      heading, symbol, name_of(first.element.scalar),
      name_of(integer_of(size_of(first.element.scalar), true)), name_of(result.element.scalar),
      result.name(), types, lanes, first.space == AddressSpace::local,
      recipe.body.empty() ? lane_by_lane(recipe.lane, parameters) : recipe.body);
}

}  // namespace

Builtins builtins_for(const LlvmModule& module) {
  Builtins builtins{builtin_prelude, {}};
  for (const LlvmFunction& function : module.functions) {
    if (function.body.empty() && function.name.starts_with("_Z") &&
        !is_image_function(function.name))
      add_builtin(function, builtins);
  }
  return builtins;
}

}  // namespace cldyno
