#include "verify/compare/tolerance.hpp"

#include <array>
#include <cmath>
#include <mutex>

#include "data/fill.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Below this scale, what flushing denormals loses exceeds rounding. Halves are never flushed.
double least_scale(Scalar type) {
  const Precision precision = precision_of(type);
  return std::scalbn(1.0,
                     precision.least_exponent - 2 + (type == Scalar::f16 ? 0 : precision.digits));
}

// A sample is enough. Its stride is odd, so that it meets every lane of a vector.
double typical_magnitude(const Array& values, double sentinel, bool rough) {
  const std::int64_t count = count_of(values.shape);
  const std::int64_t stride = count >> (rough ? 12 : 16) | 1;
  std::vector<double> sample(static_cast<std::size_t>((count + stride - 1) / stride));
  load(values.scalar, values.at(0), stride, sample);
  for (double& value : sample) value = std::abs(value);
  std::erase_if(sample,
                [&](double size) { return std::isnan(size) || size == 0 || size >= sentinel; });
  if (sample.empty()) return 0;
  // Where results cross 0 by cancellation, magnitudes near 0 are evenly spread, so every quantile
  // gives about the median. Many more small values than that are small in their own right.
  double least = HUGE_VAL;
  auto end = sample.end();
  for (const std::ptrdiff_t part : {2, 10, 100, 1000}) {
    const auto quantile = sample.begin() + (std::ssize(sample) - 1) / part;
    std::nth_element(sample.begin(), quantile, std::exchange(end, quantile + 1));
    least = std::min(least, *quantile * static_cast<double>(part) / 2);
  }
  return least;
}

// An application's buffer can hold junk where the kernel does not write. Such values must not set
// the scale of the tolerance, so this returns the magnitude from which they dwarf all that was
// written.
double junk_magnitude(const Plan& plan, const VerificationRun& run, const Buffer& output,
                      const Array& exact) {
  constexpr double dwarfing = 1000;
  const Buffer* buffer = find_named(run.buffers, output.name);
  if (run.kind != VerificationRun::Kind::expect || buffer == nullptr || buffer->fill.path.empty() ||
      !is_real(exact.scalar) || !plan.swap.empty() ||
      criterion_of(plan, output.name).match != Match::each)
    return HUGE_VAL;
  const Array initial = fill_dense(run.buffers, output.name, exact.scalar);
  const std::int64_t count = count_of(exact.shape);
  if (count_of(initial.shape) != count) return HUGE_VAL;
  double largest_written = 0;
  for (std::int64_t at = 0; at < count; ++at) {
    if (std::equal(exact.at(at), exact.at(at + 1), initial.at(at))) continue;
    double value = 0;
    load(exact.scalar, exact.at(at), 1, {&value, 1});
    largest_written = std::max(largest_written, std::abs(value));
  }
  return largest_written > 0 ? dwarfing * largest_written : HUGE_VAL;
}

// An error of this fraction is no rounding, except in a computation that is very sensitive. In a
// double it shows a step that was taken in single precision.
double gross_fraction(Scalar type) {
  return type == Scalar::f64 ? 1e-9 : std::max(1e-3, 8 * precision_of(type).tolerance);
}

}  // namespace

double sentinel_magnitude(Scalar type) { return type == Scalar::f16 ? Half::max : 1e30; }

Expected make_expected(const Plan& plan, const VerificationRun& run, const Buffer& output,
                       const Array& exact) {
  const bool converts =
      exact.scalar != output.type.scalar && (plan.ulp == 0 || !is_real(output.type.scalar));
  Expected expected{converts ? Array(output.type.scalar, exact.shape) : exact};
  expected.users_own = run.kind == VerificationRun::Kind::expect || !run.expected.empty() ||
                       !plan.reference_launches.empty();
  expected.tentative = run.is_tentative();
  // A result can be small by cancellation, while its error follows the values that went in.
  for (const std::string& name :
       contains(plan.swap, output.name) && plan.ulp == 0 ? plan.swap : std::vector<std::string>()) {
    const auto [low, high] = extremes(run.buffers, name);
    expected.scale = std::max({expected.scale, -low, high});
  }
  const double sentinel =
      std::min(sentinel_magnitude(exact.scalar), junk_magnitude(plan, run, output, exact));
  std::mutex mutex;
  const auto convert = [&](std::int64_t begin, std::int64_t end) {
    constexpr std::int64_t block = 512;
    std::array<double, block> storage;
    double peak = 0;
    for (std::int64_t at = begin; at < end; at += block) {
      const std::span values(storage.data(), static_cast<std::size_t>(std::min(block, end - at)));
      load(exact.scalar, exact.at(at), 1, values);
      for (const double value : values) {
        if (std::abs(value) < sentinel) peak = std::max(peak, std::abs(value));
      }
      if (converts) store(expected.values.scalar, values, expected.values.at(at), 1);
    }
    const std::lock_guard lock(mutex);
    expected.scale = std::max(expected.scale, peak);
  };
  located("the reference's " + output.name,
          [&] { parallel_for(count_of(exact.shape), 1 << 20, convert); });
  expected.typical = typical_magnitude(expected.values, sentinel, expected.tentative);
  return expected;
}

bool states_tolerance(const Plan& plan, const Buffer& output) {
  const Criterion criterion = criterion_of(plan, output.name);
  return plan.tolerance || plan.ulp != 0 || criterion.rtol || criterion.atol;
}

bool derives_bound(const Plan& plan, const Buffer& output, const Expected& expected) {
  return expected.users_own && is_real(output.type.scalar) && output.record.empty() &&
         (expected.tentative || !states_tolerance(plan, output));
}

Bound stated_bound(const Plan& plan, const Buffer& output, const Expected& expected,
                   std::int64_t steps) {
  const Scalar type = output.type.scalar;
  if (const Criterion criterion = criterion_of(plan, output.name); criterion.rtol || criterion.atol)
    return {criterion.atol.value_or(0), criterion.rtol.value_or(0)};
  // Devices round to a normalised format in different ways.
  if (!is_real(type)) return {output.format && output.format->is_normalised() ? 1.0 : 0.0};
  if (plan.ulp != 0) return {.ulp = plan.ulp};
  const auto count = static_cast<double>(steps);
  // Without a stated tolerance nothing is known about the kernel, so its errors are assumed to add
  // up like a random walk.
  const double fraction =
      plan.tolerance ? *plan.tolerance * count : precision_of(type).tolerance * std::sqrt(count);
  return {fraction * std::max(expected.scale, least_scale(type)), 0, fraction};
}

Bound gross_bound(const Plan& plan, const VerificationRun& run, const Buffer& output,
                  const Expected& expected) {
  const Scalar type = output.type.scalar;
  Bound bound = states_tolerance(plan, output) || !is_real(type)
                    ? stated_bound(plan, output, expected, run.steps)
                    : Bound();
  // The user's absolute tolerance was meant for values of the usual size.
  if (criterion_of(plan, output.name).atol && expected.usual > 0)
    bound.absolute *= std::max(1.0, expected.typical / expected.usual);
  if (!is_real(type)) return bound;
  const double rounding = std::scalbn(1.0, -precision_of(type).digits);
  const double fraction = std::max(gross_fraction(type), std::min(100 * run.usual_error, 1e-3));
  // A formula such as (1 + tanh(x)) / 2 keeps its absolute error, however small its result.
  bound.absolute += fraction * std::max(expected.typical, least_scale(type)) +
                    8 * rounding * std::min(expected.usual, 1.0);
  bound.relative += fraction + 2 * rounding * std::exchange(bound.ulp, 0);
  return bound;
}

Bound change_bound(const Buffer& output, const Expected& expected, const Array& initial,
                   double terms) {
  const Scalar type = output.type.scalar;
  const auto count = static_cast<std::size_t>(count_of(initial.shape));
  Array each(Scalar::f64, initial.shape);
  const std::span changes(each.memory.as<double>(), count);
  std::vector<double> after(count);
  load(initial.scalar, initial.at(0), 1, changes);
  load(expected.values.scalar, expected.values.at(0), 1, after);
  const double fraction = std::max(1e-3, gross_fraction(type));
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double change = std::abs(after[i] - changes[i]);
    changes[i] = std::isfinite(change) ? fraction * change : 0;
    squares += changes[i] * changes[i];
  }
  const double roundings = 6 * std::sqrt(terms);
  return {
      .absolute = std::sqrt(squares / static_cast<double>(count)) + least_scale(type) * fraction,
      .relative = std::scalbn(roundings, -precision_of(type).digits),
      .each = each};
}

// A sum of n terms, in any order, is off by about the square root of n roundings.
double rounding_of_sum(Scalar type, double terms) {
  const Precision precision = precision_of(type);
  return std::max(precision.tolerance,
                  std::scalbn(std::sqrt(terms), -std::max(precision.digits, 24)));
}

Bound relative_bound(const Buffer& output, const Expected& expected, double per_step,
                     std::int64_t steps) {
  const double fraction = per_step * std::sqrt(static_cast<double>(steps));
  return {fraction * std::max(expected.typical, least_scale(output.type.scalar)), fraction};
}

}  // namespace cldyno
