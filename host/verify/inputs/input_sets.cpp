#include "verify/inputs/input_sets.hpp"

#include <cmath>

#include "data/fill.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/problem.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A Role says how far a buffer's values are cldyno's to choose.
enum class Role {
  stated,
  free,    // it has the plain fill `random`
  index,   // so has this one, but its values only index other buffers
  padded,  // the same, but the reference tests them first, as if some were no indices
  small,   // and this one's may be other indices or loop bounds, so they stay below 128
  summed,  // it has the user's range, which includes 0, and very many values for each result
  blank,   // it is an output that starts from a constant
};

// In a fill, {last} is the buffer's last index, and {row} the likely length of a sum. Every
// {period}th value falls in another place of a tile. {far} is the end of a range that is further
// from 0, {limit} bounds an index, and {part} numbers the eighths of the buffer from 0 to 3.
struct FillRule {
  std::vector<Role> roles;
  std::string types, fill;
};

struct Recipe {
  std::string name;
  std::vector<FillRule> rules;
  bool for_sums = false;  // it singles out some places of a buffer, which must have enough
  bool always = false;
  Question question = Question::agreement;
  bool only_doubts = false;
};

// exp() overflows at 89 in a float and at 710 in a double, and underflows a little further out.
const std::vector<Recipe>& recipes() {
  using enum Role;
  const std::string reals = "half float double";
  const std::string integers = "char uchar short ushort int uint long ulong";
  static const std::vector<Recipe> table{
      // An int still fits mad24.
      {.name = "integers",
       .rules = {{{free}, "short", "random(-32768,32768)"},
                 {{free}, "ushort", "random(0,65536)"},
                 {{free}, "int", "random(-1048576,1048576)"},
                 {{free}, "uint", "random(0,4294967296)"},
                 {{free}, "long", "random(-1099511627776,1099511627776)"},
                 {{free}, "ulong", "random(0,4503599627370496)"}},
       .always = true},
      {"large",
       {{{free}, "half float", "random(-100,100)"}, {{free}, "double", "random(-1000,1000)"}}},
      // A row's first value is its least, and its last the greatest.
      {"sparse",
       {{{free},
         reals,
         "if(index%{row}==0,-8,if((index+1)%{row}==0,16,(index%{period}==0)*random(14,15)))"},
        {{free, small}, integers, "if(index%{row}==0,0,if((index+1)%{row}==0,127,random(1,100)))"},
        {{summed},
         reals,
         "{far}*if((index+1)%{row}<2||index%{period}==0,random(0.9,0.99),random(0,1e-15))"}},
       true},
      {"negative",
       {{{free}, "half float", "random(-170,-110)"}, {{free}, "double", "random(-1700,-1100)"}}},
      {"ties", {{{free}, reals, "floor(random(-8,8))/2.0"}}},
      {"tiny", {{{free}, reals, "random(-0.001,0.001)"}}},
      {.name = "outputs",
       .rules = {{{blank}, reals, "random(1000,2000)"}, {{blank}, integers, "random(1,64)"}},
       .question = Question::reliance},
      // Each buffer has its zeros and its constant stretch in other eighths than the next one.
      {"runs",
       {{{free}, reals, "if({part}==0,0,if({part}==1,3,random(-1,1)))"},
        {{free, small}, integers, "if({part}==0,0,if({part}==1,3,random(0,128)))"}},
       true},
      {"outliers",
       {{{free}, "float double", "random(-1,1)*if(random(0,1)<0.03,1000,1)"},
        {{free}, "half", "random(-1,1)*if(random(0,1)<0.03,100,1)"}}},
      {"large-integers", {{{free}, "int", "random(-67108864,67108864)"}}},
      {"all-integers", {{{free}, "int", "random(-2147483647,2147483648)"}}},
      {"top-integers",
       {{{free}, "int", "random(536870912,536871112)"},
        {{free}, "char", "random(120,128)"},
        {{free}, "uchar", "random(248,256)"},
        {{free}, "short", "random(32000,32768)"},
        {{free}, "ushort", "random(65000,65536)"},
        {{free}, "uint", "random(4294967000,4294967296)"}}},
      {"indices",
       {{{padded}, "short int long", "if(index%16==5,-1,random(0,{limit}))"},
        {{index, padded}, "short ushort int uint long ulong", "random(0,{limit})"}}},
      {"positive", {{{free}, reals, "random(40,80)"}}},
      {"ends",
       {{{free}, reals, "if(index==0,16,if(index=={last},-24,0))"},
        {{free, small}, integers, "if(index==0,127,if(index=={last},0,random(1,100)))"}},
       true},
      {"fractions", {{{free}, reals, "floor(random(-64,64))/if(random(0,1)<0.5,16.0,512.0)"}}},
      {"edge-integers",
       {{{free}, "char", "255*random(0,2)-128"},
        {{free}, "uchar", "255*random(0,2)"},
        {{free}, "short", "65535*random(0,2)-32768"},
        {{free}, "ushort", "65535*random(0,2)"}}},
      {"powers",
       {{{free}, "uchar", "floor(pow(2,floor(random(0,8))))+random(-1,2)"},
        {{free}, "short ushort", "floor(pow(2,floor(random(0,15))))+random(-1,2)"},
        {{free}, "int uint", "floor(pow(2,floor(random(0,31))))+random(-1,2)"},
        {{free}, "ulong", "floor(pow(2,floor(random(0,53))))+random(-1,2)"}}},
      {.name = "offset",
       .rules = {{{free}, "float", "random(3000,3002)"}, {{free}, "double", "1e8+random(0,2)"}},
       .only_doubts = true},
      {"negative-integers", {{{free}, "char short int long", "random(-128,-1)"}}},
  };
  return table;
}

// A sum of fewer terms shows each of them on any inputs.
constexpr std::int64_t long_sum = 1 << 14;

bool is_constant(const Fill& fill) {
  return fill.path.empty() && fill.fields.empty() &&
         fill.expression.kind == Expression::Kind::number;
}

// Returns the end further from 0 of random(LOW, HIGH), if that range includes 0.
std::optional<Number> far_end(const Expression& fill) {
  const auto is_number = [](const Expression& e) { return e.kind == Expression::Kind::number; };
  if (!fill.is_call("random") || !std::ranges::all_of(fill.arguments, is_number)) return {};
  const Number low = fill.arguments.front().number;
  const Number high = fill.arguments.back().number;
  if (low.real() > 0 || high.real() < 0) return {};
  return -low.real() > high.real() ? low : high;
}

// The count of FILL:COUNT is a part of the binding.
Value binding(const std::string& fill, const Value& stated) {
  const auto count = stated.count();
  return {fill + (count ? ":" + count->spelling() : ""), "an input set"};
}

// Returns a struct's fill by field. The integers of a random struct may be anything, so they get
// small values.
std::vector<std::pair<std::string, Value>> field_fills(const Buffer& buffer, const Value& fill) {
  if (const auto items = fill.braced()) return *items;
  return transformed(buffer.fields, [](const Field& field) {
    return std::pair(field.name, Value(is_real(field.type.scalar) ? "random" : "random(0,64)", {}));
  });
}

class SetMaker {
 public:
  SetMaker(const Configuration& configuration, const Plan& plan)
      : plan_(plan), stated_(all_bindings(configuration)) {
    for (const std::string& name : compared_outputs(plan))
      results_ = std::min(results_, buffer_named(plan.buffers, name).item_count());
  }

  std::vector<InputSet> make(const FindUse& find_use, Notices& notices) {
    for (const Buffer& buffer : plan_.buffers) roles_[buffer.name] = role_of(buffer);
    restrict_integers(find_use, notices);
    std::vector<Recipe> chosen = recipes();
    const auto is_reduced = [&](const Buffer& buffer) {
      return buffer.on_device && buffer.item_count() >= 64 * results_;
    };
    if (std::ranges::any_of(plan_.buffers, is_reduced))
      std::stable_partition(chosen.begin(), chosen.end(), [](const Recipe& recipe) {
        return recipe.always || recipe.name == "sparse";
      });
    std::vector<InputSet> sets;
    for (const Recipe& recipe : chosen) {
      if (InputSet set = from_recipe(recipe); !set.fills.empty()) sets.push_back(std::move(set));
    }
    return sets;
  }

 private:
  [[nodiscard]] Role role_of(const Buffer& buffer) const {
    if (!buffer.on_device || buffer.format) return Role::stated;
    const bool is_output = contains(compared_outputs(plan_), buffer.name);
    if (is_output && is_constant(buffer.fill) && !contains(plan_.swap, buffer.name))
      return Role::blank;
    if (buffer.write_only) return Role::stated;
    const Value fill = stated_.at(buffer.name).without_count();
    if (fill.generator() == Generator::random || fill.braced()) return Role::free;
    const bool is_summed = buffer.record.empty() && buffer.fill.path.empty() &&
                           far_end(buffer.fill.expression) &&
                           buffer.item_count() >= long_sum * results_;
    return is_summed ? Role::summed : Role::stated;
  }

  // Bytes have their whole range already, so they are safe as indices.
  void restrict_integers(const FindUse& find_use, Notices& notices) {
    std::vector<std::string> wide;
    for (const Buffer& buffer : plan_.buffers) {
      const Scalar type = buffer.type.scalar;
      if (roles_.at(buffer.name) == Role::free && !is_real(type) && size_of(type) > 1 &&
          buffer.record.empty())
        wide.push_back(buffer.name);
    }
    const auto use = wide.empty() ? std::nullopt : find_use();
    std::vector<std::string> kept;
    for (const std::string& name : wide) {
      if (use && !use->read.contains(name)) {
        roles_[name] = Role::stated;
      } else if (use && use->index_limits.contains(name) && use->index_limits.at(name) > 128) {
        roles_[name] = use->tested.contains(name) ? Role::padded : Role::index;
        limits_[name] = use->index_limits.at(name);
      } else if (!use || use->indices.contains(name)) {
        roles_[name] = Role::small;
        kept.push_back(name);
      }
    }
    if (kept.empty()) return;
    notices.push_back(
        fmt::format("negative and large values were not tried in {}, since {}; a range such as "
                    "'{}=random(0,1000)' chooses others",
                    join(kept),
                    use ? "its values serve as indices or loop bounds"
                        : "without clang and a source that it accepts, its values may be indices",
                    kept.front()));
  }

  // Returns the recipe's fill for values of this type in the buffer, or an empty string.
  [[nodiscard]] std::string fill_for(const Recipe& recipe, const Buffer& buffer,
                                     Scalar type) const {
    const auto rule = std::ranges::find_if(recipe.rules, [&](const FillRule& each) {
      return contains(each.roles, roles_.at(buffer.name)) &&
             contains(words_of(each.types), name_of(type));
    });
    const std::int64_t count = buffer.item_count();
    if (rule == recipe.rules.end() || (recipe.for_sums && count < 4)) return {};
    std::int64_t row = count % results_ == 0 && count >= 8 * results_ ? count / results_ : count;
    if (buffer.record.empty() && buffer.layout.shape.size() > 1 && buffer.layout.nx >= 8)
      row = buffer.layout.nx;
    const auto largest = static_cast<std::int64_t>(std::min(full_scale(type), 0x1p53));
    const auto limit = limits_.find(buffer.name);
    return fmt::format(
        fmt::runtime(rule->fill), fmt::arg("last", count - 1), fmt::arg("row", row),
        fmt::arg("part", fmt::format("(index/{}+{})%4", (count + 7) / 8,
                                     (&buffer - plan_.buffers.data()) % 4)),
        fmt::arg("period", std::max<std::int64_t>(row / 6, 6) | 1),
        fmt::arg("far", far_end(buffer.fill.expression).value_or(Number(1)).text()),
        fmt::arg("limit", limit != limits_.end() ? std::min(limit->second, largest) : 0));
  }

  void add_struct(const Recipe& recipe, const Buffer& buffer, InputSet& set) const {
    const Value& stated = stated_.at(buffer.name);
    std::vector<std::string> fills;
    std::vector<std::string> usual;
    bool any = false;
    for (const auto& [name, fill] : field_fills(buffer, stated.without_count())) {
      const Field* field = find_named(buffer.fields, name);
      const bool is_free =
          field != nullptr && is_real(field->type.scalar) && fill.generator() == Generator::random;
      const std::string own = is_free ? fill_for(recipe, buffer, field->type.scalar) : "";
      const std::string label = name.empty() ? "" : name + "=";
      any = any || !own.empty();
      fills.push_back(label + (own.empty() ? fill.spelling() : own));
      usual.push_back(label + (is_free ? "random(-1,1)" : fill.spelling()));
    }
    if (!any) return;
    set.fills[buffer.name] = binding("{" + join(fills, ",") + "}", stated);
    set.domain[buffer.name] = binding("{" + join(usual, ",") + "}", stated);
  }

  [[nodiscard]] InputSet from_recipe(const Recipe& recipe) const {
    InputSet set{.name = recipe.name,
                 .always = recipe.always,
                 .question = recipe.question,
                 .only_doubts = recipe.only_doubts};
    for (const Buffer& buffer : plan_.buffers) {
      if (!buffer.record.empty()) {
        add_struct(recipe, buffer, set);
      } else if (const std::string fill = fill_for(recipe, buffer, buffer.type.scalar);
                 !fill.empty()) {
        const Value& stated = stated_.at(buffer.name);
        set.fills[buffer.name] = binding(fill, stated);
        // A range would not exclude the set from a long sum.
        const bool stays = recipe.name == "sparse" && buffer.item_count() >= long_sum * results_;
        if (stays || !stated.without_count().generator()) continue;
        std::string usual = to_text(random_fill(buffer.type, false));
        std::erase(usual, ' ');
        set.domain[buffer.name] = binding(usual, stated);
      }
    }
    return set;
  }

  const Plan& plan_;
  Bindings stated_;
  std::int64_t results_ = INT64_MAX / long_sum;  // the elements of the shortest output
  std::map<std::string, Role> roles_;
  std::map<std::string, std::int64_t> limits_;
};

// A buffer's first values are usually enough to see that it is not.
bool is_all_zero(const Plan& plan, const Buffer& buffer) {
  if (is_constant(buffer.fill)) return buffer.fill.expression.number.real() == 0;
  constexpr std::int64_t piece_bytes = 1 << 14;
  const Executor::Visitor fill = filler(plan.buffers, buffer.name);
  std::vector<std::byte> piece;
  for (std::int64_t at = 0; at < buffer.bytes(); at += piece_bytes) {
    piece.resize(static_cast<std::size_t>(std::min(piece_bytes, buffer.bytes() - at)));
    fill(at, piece);
    if (std::ranges::count(piece, std::byte{0}) != std::ssize(piece)) return false;
  }
  return true;
}

}  // namespace

std::vector<InputSet> input_sets(const Configuration& configuration, const Plan& plan,
                                 const FindUse& find_use, Notices& notices) {
  return SetMaker(configuration, plan).make(find_use, notices);
}

InputSet probe_set(const Configuration& configuration) {
  return {.name = "probe", .fills = configuration.workload->verify.probe, .always = true};
}

std::vector<InputSet> sets_for_dependence(const Configuration& configuration, const Plan& plan) {
  std::vector<InputSet> sets;
  if (!probe_set(configuration).fills.empty()) return sets;
  bool any_zero = std::ranges::any_of(plan.variables, [](const auto& variable) {
    return !variable.second.is_integer() && variable.second.real() == 0;
  });
  const Bindings stated = all_bindings(configuration);
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.on_device || buffer.scratch || !buffer.record.empty() || buffer.format ||
        contains(compared_outputs(plan), buffer.name) || contains(plan.swap, buffer.name))
      continue;
    any_zero = any_zero || is_all_zero(plan, buffer);
    // A few values, such as flags or limits, could have the same effect by chance.
    if (buffer.item_count() < 16) continue;
    // 0 and 1 are safe as indices, and show a mask.
    const Value other(is_real(buffer.type.scalar) ? "random(-2,2)" : "random(0,2)", buffer.name);
    sets.push_back({buffer.name, {{buffer.name, other}}, {}, true, Question::dependence});
  }
  return any_zero ? sets : std::vector<InputSet>();
}

}  // namespace cldyno
