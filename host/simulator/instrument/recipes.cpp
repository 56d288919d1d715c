#include "simulator/instrument/recipes.hpp"

#include <regex>

#include "model/trace.hpp"
#include "simulator/instrument/calling.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The queries are in the order of ItemQuery. W and UW are wide enough for any product. REACH tests
// for an order that releases, and for the scope of a device. Only the
// checker is told of fences.
constexpr const char* common_prelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
enum { GLOBAL_ID, LOCAL_ID, GROUP_ID, GLOBAL_SIZE, LOCAL_SIZE, GROUP_COUNT, AXES, GLOBAL_OFFSET,
       ENQUEUED_SIZE, SUB_GROUP_SIZE };
ulong ask(uint query, uint axis) __asm__("cldyno_ask");
__private ulong* cldyno_meet(uint how, ulong value);
void cldyno_fence(uint flags);
ulong cldyno_copy_later(ulong to, ulong from, ulong count, ulong to_stride, ulong from_stride,
                        ulong bytes, ulong event);
void cldyno_await(ulong event);
uint cldyno_space(ulong pointer);
typedef _ExtInt(128) W;
typedef unsigned _ExtInt(128) UW;
#define BITS (8 * (int)sizeof(T))
#define AS(type, value) __builtin_astype(value, type)
#define EACH for (int i = 0; i < N; ++i)
#define AT(x) ((T*)&x)[i]
#define TRUTH(test) ((test) ? (N == 1 ? 1 : -1) : 0)
#define TOP ((W)(~0UL >> (64 - 8 * sizeof(R) + ((R)-1 < 0))))
#define SATURATED(v) ((v) > TOP ? TOP : (v) < (R)~TOP ? (R)~TOP : (v))
#define LINEAR_ID(id, size) ((ask(id, 2) * ask(size, 1) + ask(id, 1)) * ask(size, 0) + ask(id, 0))
#define NORM(x) ({ double s = 0; EACH s += (double)AT(x) * AT(x); __builtin_sqrt(s); })
#define STEPPED(type, value, step) \
  ({ ulong w = 0; *(type*)&w = value; w += step; *(type*)&w; })
#define ROUNDED(type, v, outwards) ({ \
  const type near = v; \
  double excess = __builtin_fabs((double)near) - __builtin_fabs((double)v); \
  if (excess == 0 && (T)0.5 == 0) excess = (v < 0 ? -1 : 1) * (double)((W)near - (W)v); \
  STEPPED(type, near, ((outwards) ? excess < 0 : -(excess > 0))); })
#define WORD ((SPACE0 U*)x0)
#define UPDATE(value) \
  T t; \
  do t = AS(T, __sync_fetch_and_or(WORD, 0)); \
  while (AS(U, (T)(value)) != AS(U, t) && \
         !__sync_bool_compare_and_swap(WORD, AS(U, t), AS(U, (T)(value)))); \
  return t;
#define REACH(order, scope) (order >= 3 && (scope == 2 || scope == 3) ? 0 : WITHIN_GROUP)
#if FOR_CHECKER
#define FENCE(flags) cldyno_fence(flags);
#define COPY(to_stride, from_stride) \
  return cldyno_copy_later((ulong)x0, (ulong)x1, x2, to_stride, from_stride, sizeof(P0), LAST);
#define AWAIT for (int i = 0; i < x0; ++i) cldyno_await(x1[i]);
#else
#define FENCE(flags) ;
#define COPY(to_stride, from_stride) \
  for (ulong i = ITEM; i < x2; i += ITEMS(LOCAL_SIZE)) x0[i * (to_stride)] = x1[i * (from_stride)]; \
  return LAST;
#define AWAIT
#endif
)";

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
    {"fma", 2, "sizeof(T) == 8 ? __builtin_fma(a, b, c) : (double)a * b + c"},
    {"mad", 2, "(double)a * b + c"},
    {"clamp", 2, "__builtin_fmin(__builtin_fmax(a, b), c)"},
    {"mix", 3, "a + (b - a) * c"},
    {"step", 0, "b >= a"},
    {"smoothstep", 9,
     "(c = __builtin_fmin(__builtin_fmax((c - a) / (b - a), 0), 1), c * c * (3 - 2 * c))"},
    {"sign", 0, "(a > 0) - (a < 0)"},
    {"degrees", 1, "a * 180 / M_PI"},
    {"radians", 1, "a * M_PI / 180"},
    {"fract", 0, "__builtin_fmin(a - (b = __builtin_floor(a)), STEPPED(T, 1, -1))"},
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
    {"mad_sat", 0, "(T)-1 > 0 && (UW)a * b >> 64 ? TOP : SATURATED((W)a * b + c)"},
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

const std::vector<TableRow> bodies{
    {"get_global_id", 0, "return ask(GLOBAL_ID, x0);"},
    {"get_local_id", 0, "return ask(LOCAL_ID, x0);"},
    {"get_group_id", 0, "return ask(GROUP_ID, x0);"},
    {"get_global_size", 0, "return ask(GLOBAL_SIZE, x0);"},
    {"get_local_size", 0, "return ask(LOCAL_SIZE, x0);"},
    {"get_enqueued_local_size", 0, "return ask(ENQUEUED_SIZE, x0);"},
    {"get_num_groups", 0, "return ask(GROUP_COUNT, x0);"},
    {"get_work_dim", 0, "return ask(AXES, 0);"},
    {"get_global_offset", 0, "return ask(GLOBAL_OFFSET, x0);"},
    {"get_global_linear_id", 0,
     "return LINEAR_ID(GLOBAL_ID, GLOBAL_SIZE) - LINEAR_ID(GLOBAL_OFFSET, GLOBAL_SIZE);"},
    {"get_local_linear_id", 0, "return ITEM;"},
    {"barrier", 0, "cldyno_meet(BARRIER | (x0 & 7), 0);"},
    {"wait_group_events", 0, "AWAIT cldyno_meet(BARRIER | 3, 0);"},
    {"mem_fence read_mem_fence write_mem_fence", 0, "FENCE(x0)"},
    {"atomic_work_item_fence", 0, "FENCE(x0 | REACH(x1, x2))"},
    {"prefetch", 0, ";"},
    {"get_fence", 0, "return cldyno_space((ulong)x0) == 3 ? 1 : 2;"},
    {"async_work_group_copy", 0, "COPY(1, 1)"},
    {"async_work_group_strided_copy", 0, "COPY(TO_LOCAL ? 1 : x3, TO_LOCAL ? x3 : 1)"},
    {"dot", 2, "T s = 0; EACH s += AT(x0) * AT(x1); return s;"},
    {"length", 2, "return NORM(x0);"},
    {"distance", 3, "x0 -= x1; return NORM(x0);"},
    {"normalize", 3, "const double n = NORM(x0); EACH AT(x0) /= n == 0 ? 1 : n; return x0;"},
    {"cross", 3, "Result r = 0; r.xyz = x0.yzx * x1.zxy - x0.zxy * x1.yzx; return r;"},
    {"any", 0, "EACH if (AT(x0) < 0) return 1; return 0;"},
    {"all", 0, "EACH if (AT(x0) >= 0) return 0; return 1;"},
    {"shuffle", 0,
     "Result r; for (int i = 0; i < vec_step(r); ++i) r[i] = x0[x1[i] % vec_step(x0)]; return r;"},
    {"shuffle2", 0,
     "Result r; for (int i = 0; i < vec_step(r); ++i) r[i] = (x2[i] & vec_step(x0) ? x1 : "
     "x0)[x2[i] % vec_step(x0)]; return r;"}};

// These names follow the prefix `atomic_`, `atom_` or `atomic_fetch_`. In UPDATE the read is an
// atomic too, so that a call counts as one even if it changes nothing. SPIR has no instruction for
// an atomic load, so a volatile one stands for it.
const std::vector<TableRow> atomic_bodies{
    {"add sub and or xor", 0, "return __sync_fetch_and_@(x0, x1);"},
    {"min", 0, "UPDATE(x1 < t ? x1 : t)"},
    {"max", 0, "UPDATE(x1 > t ? x1 : t)"},
    {"inc", 0, "return __sync_fetch_and_add(x0, 1);"},
    {"dec", 0, "return __sync_fetch_and_sub(x0, 1);"},
    {"xchg exchange", 0, "return AS(T, __sync_swap(WORD, AS(U, x1)));"},
    {"cmpxchg", 0, "return __sync_val_compare_and_swap(x0, x1, x2);"},
    {"compare_exchange_strong compare_exchange_weak", 0,
     "const U wanted = AS(U, *x1), found = __sync_val_compare_and_swap(WORD, wanted, AS(U, x2)); "
     "if (found != wanted) *x1 = AS(T, found); return found == wanted;"},
    {"flag_test_and_set", 0, "return __sync_swap(WORD, 1) != 0;"},
    {"flag_clear", 0, "__sync_swap(WORD, 0);"},
    {"load", 0, "return *(volatile SPACE0 T*)x0;"},
    {"store", 0, "__sync_swap(WORD, AS(U, x1));"},
    {"init", 0, "*x0 = x1;"}};

const std::vector<TableRow> real_atomic_bodies{{"add", 1, "UPDATE(t + x1)"},
                                               {"sub", 1, "UPDATE(t - x1)"}};

BuiltinRecipe look_up(const std::vector<TableRow>& table, const std::string& name,
                      std::string BuiltinRecipe::*part) {
  BuiltinRecipe recipe;
  for (const TableRow& row : table) {
    if (!mentions(row.names, name)) continue;
    recipe.flops = row.flops;
    recipe.*part = std::regex_replace(row.code, std::regex("@"), name);
  }
  return recipe;
}

// Returns the expression that converts `value` to a real type, in the mode that the name ends with.
std::string rounded(const std::string& name, const std::string& type, const std::string& value) {
  const std::map<std::string, std::string> outwards{
      {"_rtz", "0"}, {"_rtp", value + " > 0"}, {"_rtn", value + " < 0"}};
  const auto mode = outwards.find(name.substr(name.size() - 4));
  return mode == outwards.end() ? value
                                : fmt::format("ROUNDED({}, {}, {})", type, value, mode->second);
}

BuiltinRecipe conversion(const std::string& name, bool real) {
  const bool to_real = std::regex_search(name, std::regex("_(half|float|double)"));
  if (to_real) return {0, rounded(name, "R", "a")};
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
BuiltinRecipe vector_access(const std::smatch& parts) {
  const bool loads = parts[1] == "load";
  const int count = parts[4].length() == 0 ? 1 : std::stoi(parts[4]);
  if (parts[3].matched) {
    const std::string half = rounded(parts[0], "half", "AT(x0)");
    if (parts[2].matched && count % 2 == 0)
      return {0, "",
              fmt::format(
                  fmt::runtime(
                      loads ? "ushort{0} v = ((SPACE1 ushort{0}*)x1)[x0]; Result r; EACH r[i] = "
                              "__builtin_load_halff((half*)&v + i); return r;"
                            : "ushort{0} v; EACH __builtin_store_half({1}, (half*)&v + i); "
                              "((SPACE2 ushort{0}*)x2)[x1] = v;"),
                  count, half)};
    const int step = count == 3 && parts[2].matched ? 4 : count;
    return {0, "",
            loads ? fmt::format("Result r; EACH ((float*)&r)[i] = __builtin_load_halff(x1 + x0 * "
                                "{} + i); return r;",
                                step)
                  : fmt::format("EACH __builtin_store_half({}, x2 + x1 * {} + i);", half, step)};
  }
  if (count == 3)
    return {0, "",
            loads ? "x1 += 3 * x0; return (Result)(x1[0], x1[1], x1[2]);"
                  : "x2 += 3 * x1; x2[0] = x0.x; x2[1] = x0.y; x2[2] = x0.z;"};
  return {0, "",
          loads ? "typedef Result __attribute__((aligned(sizeof(P1)))) V; return ((SPACE1 const "
                  "V*)x1)[x0];"
                : "typedef P0 __attribute__((aligned(sizeof(P2)))) V; ((SPACE2 V*)x2)[x1] = x0;"};
}

// A C11 atomic releases, unless its argument for the order is below memory_order_release.
BuiltinRecipe atomic_recipe(const std::string& operation, bool real, bool c11, bool is_explicit) {
  BuiltinRecipe recipe =
      look_up(real_atomic_bodies, real ? operation : "none", &BuiltinRecipe::body);
  if (recipe.empty()) recipe = look_up(atomic_bodies, operation, &BuiltinRecipe::body);
  if (recipe.empty() || !c11 || operation == "load" || operation == "init") return recipe;
  const int order = operation.starts_with("flag") ? 1 : operation.starts_with("compare") ? 3 : 2;
  const int scope = order + (operation.starts_with("compare") ? 2 : 1);
  recipe.body.insert(
      0, is_explicit
             ? fmt::format("if (x{} >= 3) FENCE(7 | REACH(3, (ARGUMENTS > {} ? LAST : 2))) ", order,
                           scope)
             : "FENCE(7) ");
  return recipe;
}

}  // namespace

std::string recipe_prelude(bool for_checker) {
  return fmt::format(
             "#define FOR_CHECKER {:d}\nenum {{ SUB_GROUP = {}, NON_UNIFORM = {}, BARRIER = {}, "
             "WITHIN_GROUP = {}, DIVERGENT = {} }};",
             for_checker, Meeting::sub_group, Meeting::non_uniform, Meeting::barrier,
             Meeting::within_group, Meeting::divergent) +
         common_prelude + collective_prelude;
}

BuiltinRecipe recipe_for(const std::string& name, bool real, bool c11) {
  static const std::regex vector_form("v(load|store)(a)?(_half)?(\\d*)(_rt.)?");
  static const std::regex atomic_form("atom(ic)?_(?!work)(fetch_)?([a-z_]+?)(_explicit)?");
  static const std::regex quick_form("(native|half|fast)_(.*)");
  std::smatch parts;
  if (name.starts_with("convert_")) return conversion(name, real);
  if (std::regex_match(name, parts, vector_form)) return vector_access(parts);
  if (std::regex_match(name, parts, atomic_form))
    return atomic_recipe(parts[3], real, c11, parts[4].matched);
  if (std::regex_match(name, parts, quick_form)) {
    // Hardware does these in one instruction.
    BuiltinRecipe recipe = recipe_for(parts[2], real, c11);
    if (recipe.body.empty()) recipe.flops = 1;
    return recipe;
  }
  for (const auto* table : {real ? &real_lanes : &integer_lanes, &any_lanes}) {
    if (BuiltinRecipe recipe = look_up(*table, name, &BuiltinRecipe::lane); !recipe.empty())
      return recipe;
  }
  BuiltinRecipe recipe = look_up(bodies, name, &BuiltinRecipe::body);
  recipe.meets = mentions(recipe.body, "cldyno_meet");
  return recipe.empty() ? collective_recipe(name, real) : recipe;
}

}  // namespace cldyno
