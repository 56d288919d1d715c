#include "data/fill_source.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "expr/operations.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"
#include "support/vectorised.hpp"

namespace cldyno {
namespace {

// This is SplitMix64's finaliser.
std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// This is MurmurHash3's finaliser, with a key added half way. Its 32-bit products vectorise, unlike
// 64-bit ones.
CLDYNO_VECTORISED void coarse(std::uint64_t key, std::uint32_t first, std::span<double> values) {
  std::uint32_t counter = first + static_cast<std::uint32_t>(key);
  for (double& value : values) {
    std::uint32_t bits = counter++ * 0x9E3779B9;
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6B + static_cast<std::uint32_t>(key >> 32);
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35;
    value = static_cast<std::int32_t>((bits ^ (bits >> 16)) >> 1) * 0x1p-31;
  }
}

using Values = std::array<double, longest_run>;

struct Term {
  Source source;
  bool integer = false;
  bool varies = true;  // along x

  // A term that is constant along the run is computed once.
  void compute(const Run& run, std::int64_t lane, double* values) const {
    Run part = run;
    if (!varies) part.count = 1;
    source(part, lane, values);
    std::fill(values + part.count, values + run.count, values[0]);
  }
};

CLDYNO_VECTORISED void truncate(std::span<double> values) {
  for (double& value : values) value = std::trunc(value);
}

CLDYNO_VECTORISED void choose(std::span<double> conditions, const Values& yes, const Values& no) {
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const double first = yes[i];
    const double second = no[i];
    conditions[i] = conditions[i] != 0 ? first : second;
  }
}

// Maps values from [0, 1) to [low, high).
CLDYNO_VECTORISED void stretch(std::span<double> values, double low, double high, bool integer) {
  for (double& value : values) {
    const double rise = value * (high - low);
    value = low + (integer ? std::trunc(rise) : rise);
  }
}

class FillCompiler {
 public:
  FillCompiler(const std::vector<Buffer>& buffers, const Buffer& buffer)
      : buffers_(buffers), buffer_(buffer), seed_(hash(buffer.name)) {}

  Term compile(const Expression& expression) {
    if (expression.kind == Expression::Kind::number) {
      const double value = expression.number.real();
      return {[value](const Run&, std::int64_t, double* values) { *values = value; },
              expression.number.is_integer(), false};
    }
    if (expression.kind == Expression::Kind::name) return named(expression.name);
    if (expression.is_call("argmin"))
      fail(Exit::usage, "argmin() gives one number, so it cannot use a buffer, index or random()");
    const auto terms =
        transformed(expression.arguments, [&](const Expression& each) { return compile(each); });
    if (expression.kind == Expression::Kind::tuple) return tuple(terms);
    if (expression.is_call("if")) return choice(terms);
    if (expression.is_call("random")) return random(terms.front(), terms.back());
    return operation(*find_operation(expression.name), terms.front(), terms.back());
  }

 private:
  static Term coordinate(std::int64_t Run::*first, bool varies) {
    return {[first](const Run& run, std::int64_t, double* values) {
              for (int i = 0; i < run.count; ++i) values[i] = static_cast<double>(run.*first) + i;
            },
            true, varies};
  }

  [[nodiscard]] Term named(const std::string& name) const {
    if (name == "index") return coordinate(&Run::index, true);
    if (name == "index.x") return coordinate(&Run::x, true);
    if (name == "index.y") return coordinate(&Run::y, false);
    if (name == "index.z") return coordinate(&Run::z, false);
    const Buffer& other = buffer_named(buffers_, name);
    const Source source = compile_fill(buffers_, other);
    if (other.type.scalar != Scalar::f32) return {source, !is_real(other.type.scalar)};
    return {[source](const Run& run, std::int64_t lane, double* values) {
      source(run, lane, values);
      for (int i = 0; i < run.count; ++i) values[i] = static_cast<float>(values[i]);
    }};
  }

  // A list gives the values along the last axis: a vector's lanes, or else x.
  [[nodiscard]] Term tuple(const std::vector<Term>& terms) const {
    const bool integer = std::ranges::all_of(terms, &Term::integer);
    if (buffer_.type.lanes > 1) {
      return {[terms](const Run& run, std::int64_t lane, double* values) {
                terms.at(static_cast<std::size_t>(lane)).compute(run, lane, values);
              },
              integer};
    }
    return {[terms](const Run& run, std::int64_t lane, double* values) {
              for (std::int64_t i = 0; i < run.count; ++i) {
                const Run point{run.offset + i, run.index + i, run.x + i, run.y, run.z, 1};
                terms.at(static_cast<std::size_t>(point.x)).compute(point, lane, values + i);
              }
            },
            integer};
  }

  static Term choice(const std::vector<Term>& terms) {
    return {[terms](const Run& run, std::int64_t lane, double* values) {
              Values yes;
              Values no;
              terms[0].compute(run, lane, values);
              terms[1].compute(run, lane, yes.data());
              terms[2].compute(run, lane, no.data());
              choose({values, static_cast<std::size_t>(run.count)}, yes, no);
            },
            terms[1].integer && terms[2].integer, std::ranges::any_of(terms, &Term::varies)};
  }

  Term random(const Term& low, const Term& high) {
    const bool integer = !is_real(buffer_.type.scalar);
    const std::uint64_t seed = seed_ = hash(std::to_string(seed_));  // each call has its own stream
    const bool fine = size_of(buffer_.type.scalar) == 8;
    return {[=](const Run& run, std::int64_t lane, double* values) {
              const std::span fractions(values, static_cast<std::size_t>(run.count));
              uniform(seed + static_cast<std::uint64_t>(lane), run.index, fine, fractions);
              Values lows;
              Values highs;
              const bool varies = low.varies || high.varies;
              Run bounds = run;
              if (!varies) bounds.count = 1;
              low.compute(bounds, lane, lows.data());
              high.compute(bounds, lane, highs.data());
              for (std::size_t i = 0; i < static_cast<std::size_t>(bounds.count); ++i) {
                stretch(varies ? fractions.subspan(i, 1) : fractions, lows[i], highs[i], integer);
              }
            },
            integer};
  }

  static Term operation(const Operation& operation, const Term& left, const Term& right) {
    const bool integer = operation.yields_integer(left.integer && right.integer);
    const bool truncates = integer && operation.name == "/";
    return {[=, &operation](const Run& run, std::int64_t lane, double* values) {
              Values others;
              left.compute(run, lane, values);
              if (operation.arity == 2) right.compute(run, lane, others.data());
              operation.on_reals(values, others.data(), static_cast<std::size_t>(run.count));
              if (truncates) truncate({values, static_cast<std::size_t>(run.count)});
            },
            integer, left.varies || right.varies};
  }

  const std::vector<Buffer>& buffers_;
  const Buffer& buffer_;
  std::uint64_t seed_;
};

}  // namespace

Source compile_fill(const std::vector<Buffer>& buffers, const Buffer& buffer) {
  if (!buffer.fill.path.empty()) return file_source(buffer);
  const Term term = FillCompiler(buffers, buffer).compile(buffer.fill.expression);
  return [term](const Run& run, std::int64_t lane, double* values) {
    term.compute(run, lane, values);
  };
}

void uniform(std::uint64_t seed, std::int64_t first, bool fine, std::span<double> values) {
  auto position = static_cast<std::uint64_t>(first);
  const std::uint64_t key = mix(seed);
  if (fine) {
    for (double& value : values) {
      value = static_cast<double>(mix(key + position++ * 0x9E3779B97F4A7C15) >> 11) * 0x1p-53;
    }
    return;
  }
  // The key changes every 2^32 positions, so that the sequence does not repeat.
  const std::size_t before_wrap =
      std::min<std::size_t>(values.size(), (~position & 0xFFFFFFFF) + 1);
  coarse(mix(key + (position >> 32)), static_cast<std::uint32_t>(position),
         values.first(before_wrap));
  if (before_wrap < values.size())
    coarse(mix(key + (position >> 32) + 1), 0, values.subspan(before_wrap));
}

}  // namespace cldyno
