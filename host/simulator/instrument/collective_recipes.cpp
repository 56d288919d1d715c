// The functions in which the work-items of a work-group or a sub-group take part together.
#include "simulator/instrument/recipes.hpp"

#include <map>
#include <regex>

#include "support/format.hpp"
#include "support/text.hpp"

namespace cldyno {

// A function defines HOW for cldyno_meet. `s` then has a slot for each of the COUNT work-items, of
// which this is number ME. The first that is present runs first, so it can prepare the slots for
// the others.
const char* const collective_prelude = R"(
#define WIDTH ask(SUB_GROUP_SIZE, 0)
#define ITEMS(size) (ask(size, 0) * ask(size, 1) * ask(size, 2))
#define ITEM LINEAR_ID(LOCAL_ID, LOCAL_SIZE)
#define SUB_GROUP_ITEMS \
  (ITEM / WIDTH < ITEMS(LOCAL_SIZE) / WIDTH ? WIDTH : ITEMS(LOCAL_SIZE) % WIDTH)
#define PARTY(how) \
  enum { HOW = how }; \
  const ulong ME = HOW & SUB_GROUP ? ITEM % WIDTH : ITEM; \
  const ulong COUNT = HOW & SUB_GROUP ? SUB_GROUP_ITEMS : ITEMS(LOCAL_SIZE); \
  __private ulong* s; \
  ulong first;
#define SLOT(j) (*(__private T*)&s[2 * (j)])
#define PRESENT(j) s[2 * (j) + 1]
#define MEET(value) \
  { ulong word = 0; *(__private T*)&word = value; s = cldyno_meet(HOW, word); } \
  for (first = 0; !PRESENT(first);) ++first;
#define SCAN(value, combined, cluster) \
  MEET(value) \
  for (ulong j = first + 1; ME == first && j < COUNT; ++j) { \
    if (j % (cluster) == 0 || !PRESENT(j - 1)) continue; \
    const T a = SLOT(j - 1), b = SLOT(j); \
    SLOT(j) = PRESENT(j) ? (T)(combined) : a; \
    PRESENT(j) |= 2; \
  }
#define FROM(value, lane) \
  Result r; \
  EACH { MEET(AT(value)) ((R*)&r)[i] = (ulong)(lane) < COUNT ? SLOT(lane) : 0; }
#define BIT(mask, j) (mask[(j) / 32 % 4] >> (j) % 32 & 1)
#define BITS_SET(mask, end) ({ uint n = 0; for (uint j = 0; j < (end); ++j) n += BIT(mask, j); n; })
#define MASK(test) \
  Result r = 0; \
  for (uint j = 0; j < COUNT && j < 128; ++j) r[j / 32] |= (uint)(test) << j % 32; \
  return r;
)";

namespace {

// These follow "sub_group_" or "work_group_". `ALL` marks the functions that every work-item must
// call.
const std::map<std::string, std::string> collective_bodies{
    {"all", "ALL SCAN(x0 != 0, a && b, COUNT) return SLOT(COUNT - 1);"},
    {"any", "ALL SCAN(x0 != 0, a || b, COUNT) return SLOT(COUNT - 1);"},
    {"all_equal",
     "MEET(x0) for (ulong j = first; j < COUNT; ++j) if (PRESENT(j) && SLOT(j) != x0) return 0; "
     "return 1;"},
    {"broadcast",
     "ALL const ulong lane = ARGUMENTS == 2 ? x1 : x1 + ask(LOCAL_SIZE, 0) * (ARGUMENTS == 3 ? "
     "LAST : THIRD + ask(LOCAL_SIZE, 1) * LAST); FROM(x0, lane) return r;"},
    {"broadcast_first", "FROM(x0, first) return r;"},
    {"elect", "MEET(0) return ME == first;"},
    {"ballot", "MEET(x0) MASK(PRESENT(j) && SLOT(j) != 0)"},
    {"shuffle", "FROM(x0, x1) return r;"},
    {"shuffle_xor", "FROM(x0, ME ^ x1) return r;"},
    {"shuffle_up", "FROM(x0, ME - x1) return r;"},
    {"shuffle_down", "FROM(x0, ME + x1) return r;"},
    {"rotate", "FROM(x0, (ME + x1) % WIDTH) return r;"},
    {"clustered_rotate", "FROM(x0, ME / x2 * x2 + (ME + x1) % x2) return r;"},
    {"intel_shuffle_down",
     "const ulong lane = ME + x2; Result low; { FROM(x0, lane) low = r; } FROM(x1, lane - WIDTH) "
     "return lane < WIDTH ? low : r;"},
    {"intel_shuffle_up",
     "const ulong lane = ME - x2; Result low; { FROM(x0, lane + WIDTH) low = r; } FROM(x1, lane) "
     "return x2 > ME ? low : r;"},
    {"inverse_ballot", "return BIT(x0, ME);"},
    {"ballot_bit_extract", "return BIT(x0, x1);"},
    {"ballot_bit_count", "return BITS_SET(x0, COUNT);"},
    {"ballot_inclusive_scan", "return BITS_SET(x0, ME + 1);"},
    {"ballot_exclusive_scan", "return BITS_SET(x0, ME);"},
    {"ballot_find_lsb", "uint j = 0; while (j < COUNT && !BIT(x0, j)) ++j; return j;"},
    {"ballot_find_msb", "uint j = COUNT - 1; while (j > 0 && !BIT(x0, j)) --j; return j;"}};

const std::map<std::string, std::string> sub_group_queries{
    {"get_sub_group_size", "return COUNT;"},
    {"get_max_sub_group_size", "return WIDTH;"},
    {"get_num_sub_groups", "return (ITEMS(LOCAL_SIZE) + WIDTH - 1) / WIDTH;"},
    {"get_enqueued_num_sub_groups", "return (ITEMS(ENQUEUED_SIZE) + WIDTH - 1) / WIDTH;"},
    {"get_sub_group_id", "return ITEM / WIDTH;"},
    {"get_sub_group_local_id", "return ME;"},
    {"get_sub_group_eq_mask", "MASK(j == ME)"},
    {"get_sub_group_ge_mask", "MASK(j >= ME)"},
    {"get_sub_group_gt_mask", "MASK(j > ME)"},
    {"get_sub_group_le_mask", "MASK(j <= ME)"},
    {"get_sub_group_lt_mask", "MASK(j < ME)"}};

// Returns the body of a reduction or a scan, or nothing for any other function.
std::string combining_body(const std::string& operation, bool real) {
  struct Operator {
    const char *combined, *identity;
  };
  const std::map<std::string, Operator> operators{
      {"add", {"a + b", "0"}},
      {"mul", {"a * b", "1"}},
      {"min",
       real ? Operator{"__builtin_fmin(a, b)", "INFINITY"} : Operator{"a < b ? a : b", "TOP"}},
      {"max",
       real ? Operator{"__builtin_fmax(a, b)", "-INFINITY"} : Operator{"a > b ? a : b", "~TOP"}},
      {"and", {"a & b", "-1"}},
      {"or", {"a | b", "0"}},
      {"xor", {"a ^ b", "0"}},
      {"logical_and", {"a && b", "1"}},
      {"logical_or", {"a || b", "0"}},
      {"logical_xor", {"!a != !b", "0"}}};
  static const std::regex form("(clustered_reduce|reduce|scan_inclusive|scan_exclusive)_(.*)");
  std::smatch parts;
  if (!std::regex_match(operation, parts, form) || !operators.contains(parts[2])) return {};
  const std::map<std::string, std::string> results{
      {"reduce", "SLOT(COUNT - 1)"},
      {"clustered_reduce", "SLOT((ME | (x1 - 1)) < COUNT ? ME | (x1 - 1) : COUNT - 1)"},
      {"scan_inclusive", "SLOT(ME)"},
      {"scan_exclusive", "ME == first ? (T)(IDENTITY) : SLOT(ME - 1)"}};
  const bool is_clustered = parts[1] == "clustered_reduce";
  const Operator& chosen = operators.at(parts[2]);
  return fmt::format(
      "{}SCAN(x0, {}, {}) return {};", is_clustered ? "" : "ALL ", chosen.combined,
      is_clustered ? "x1" : "COUNT",
      std::regex_replace(results.at(parts[1]), std::regex("IDENTITY"), chosen.identity));
}

}  // namespace

BuiltinRecipe collective_recipe(const std::string& name, bool real) {
  if (sub_group_queries.contains(name))
    return {0, "", "PARTY(SUB_GROUP) " + sub_group_queries.at(name)};
  static const std::regex form("(intel_)?(work|sub)_group_(non_uniform_)?(.*)");
  std::smatch parts;
  if (!std::regex_match(name, parts, form)) return {};
  const std::string operation = parts[4];
  const std::string scope = parts[2] == "sub" ? "SUB_GROUP" : "0";
  if (operation == "barrier")
    return {0, "", "cldyno_meet(BARRIER | (x0 & 7) | " + scope + ", 0);", true};
  if (operation.starts_with("block_read"))
    return {0, "", "PARTY(SUB_GROUP) Result r; EACH ((R*)&r)[i] = x0[ME + i * WIDTH]; return r;"};
  if (operation.starts_with("block_write"))
    return {0, "", "PARTY(SUB_GROUP) EACH x0[ME + i * WIDTH] = AT(x1);"};
  std::string body = combining_body(operation, real);
  for (const std::string& key : {operation, parts.str(1) + operation}) {
    if (collective_bodies.contains(key)) body = collective_bodies.at(key);
  }
  if (body.empty()) return {};
  const bool is_marked = body.starts_with("ALL ");
  return {0, "",
          fmt::format("PARTY({} | {}) {}", scope,
                      parts[3].matched || operation == "elect" ? "NON_UNIFORM | DIVERGENT"
                      : is_marked                              ? "0"
                                                               : "NON_UNIFORM",
                      body.substr(is_marked ? 4 : 0)),
          mentions(body, "MEET") || mentions(body, "SCAN") || mentions(body, "FROM")};
}

}  // namespace cldyno
