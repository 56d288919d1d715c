#include "measure/verification.hpp"

#include <cfloat>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "fills/fill.hpp"
#include "measure/scan.hpp"

namespace cldyno {
namespace {

// The distance from `exact`, in units of the last place that a `type` of that size has.
double ulp_error(double actual, const Array& exact, std::int64_t index, Scalar type) {
  const long double wanted = visit_scalar(exact.scalar, [&]<class T>(T) {
    return static_cast<long double>(exact.memory.as<T>()[index]);
  });
  const int digits = type == Scalar::f32 ? FLT_MANT_DIG : DBL_MANT_DIG;
  const int least = type == Scalar::f32 ? FLT_MIN_EXP : DBL_MIN_EXP;
  const int exponent = std::clamp(std::ilogb(wanted), least - 1, DBL_MAX_EXP);
  return static_cast<double>(std::scalbn(std::abs(actual - wanted), digits - 1 - exponent));
}

struct ErrorTally {
  const Array* expected;
  double allowed;
  bool has_halo;
  Scalar type;
  double allowed_ulp;

  std::int64_t mismatches = 0;
  double max_error = 0, max_ulp = 0, error_squares = 0, expected_squares = 0;
  std::int64_t first_offset = std::numeric_limits<std::int64_t>::max();
  Mismatch first{};

  void add(const Stretch& stretch) {
    const bool outside = stretch.index < 0;
    // Without a halo the padding is the kernel's to use: whole vectors may overhang a row.
    if (outside && !has_halo) return;
    std::array<double, Stretch::longest> wanted;
    if (outside) {
      wanted.fill(0);
    } else {
      load(expected->scalar, expected->at(stretch.index), 1,
           {wanted.data(), stretch.values.size()});
    }
    const double limit = outside ? 0 : allowed;
    for (std::size_t i = 0; i < stretch.values.size(); ++i) {
      const double error = std::abs(stretch.values[i] - wanted[i]);
      max_error = std::max(max_error, error);
      error_squares += error * error;
      expected_squares += wanted[i] * wanted[i];
      bool agrees = error <= limit;  // false for NaN
      if (allowed_ulp != 0 && !outside) {
        const double ulp = ulp_error(stretch.values[i], *expected,
                                     stretch.index + static_cast<std::int64_t>(i), type);
        max_ulp = std::max(max_ulp, ulp);
        agrees = ulp <= allowed_ulp;
      }
      if (agrees) continue;
      if (mismatches++ > 0) continue;
      first_offset = stretch.offset + static_cast<std::int64_t>(i);
      first = {{}, {}, wanted[i], stretch.values[i], outside};
    }
  }

  void merge(const ErrorTally& other) {
    mismatches += other.mismatches;
    max_ulp = std::max(max_ulp, other.max_ulp);
    max_error = std::max(max_error, other.max_error);
    error_squares += other.error_squares;
    expected_squares += other.expected_squares;
    if (other.first_offset >= first_offset) return;
    first_offset = other.first_offset;
    first = other.first;
  }
};

}  // namespace

Expected make_expected(const Plan& plan, const Check& check, const Buffer& buffer,
                       const Array& exact) {
  if (plan.ulp != 0) return {exact, 0};
  Expected expected{Array(buffer.type.scalar, exact.shape), 0};
  // A result can be small by cancellation, while its error follows the values that went in.
  for (const std::string& name : plan.swap) {
    const auto [low, high] = extremes(check.buffers, name);
    expected.scale = std::max({expected.scale, -low, high});
  }
  std::mutex mutex;
  const auto convert = [&](std::int64_t begin, std::int64_t end) {
    std::array<double, Stretch::longest> storage;
    double peak = 0;
    for (std::int64_t at = begin; at < end; at += Stretch::longest) {
      const std::span values(storage.data(),
                             static_cast<std::size_t>(std::min(Stretch::longest, end - at)));
      load(exact.scalar, exact.at(at), 1, values);
      for (const double value : values) {
        if (std::isfinite(value)) peak = std::max(peak, std::abs(value));
      }
      store(expected.values.scalar, values, expected.values.at(at), 1);
    }
    const std::lock_guard lock(mutex);
    expected.scale = std::max(expected.scale, peak);
  };
  located("the reference's " + buffer.name,
          [&] { parallel_for(count_of(exact.shape), 1 << 20, convert); });
  return expected;
}

void compare_output(Executor& executor, const Plan& plan, const Buffer& buffer,
                    const Expected& expected, Verdict& verdict) {
  const double share =
      is_real(buffer.type.scalar) ? plan.tolerance * static_cast<double>(verdict.steps) : 0;
  // Below this scale, what flushing denormals loses exceeds rounding.
  const double least =
      buffer.type.scalar == Scalar::f32 ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;
  const ErrorTally blank{&expected.values, share * std::max(expected.scale, least),
                         buffer.layout.halo > 0, buffer.type.scalar,
                         is_real(buffer.type.scalar) ? plan.ulp : 0};
  ErrorTally tally = blank;
  executor.read(buffer.name, scanner(buffer, blank, tally));

  verdict.compared += count_of(expected.values.shape);
  verdict.mismatches += tally.mismatches;
  verdict.max_ulp = std::max(verdict.max_ulp, tally.max_ulp);
  verdict.allowed_ulp = std::max(verdict.allowed_ulp, tally.allowed_ulp);
  verdict.max_error = std::max(verdict.max_error, tally.max_error);
  verdict.allowed_error = std::max(verdict.allowed_error, tally.allowed);
  if (tally.error_squares != 0) {
    // This order keeps a NaN.
    verdict.relative_l2_error = std::max(std::sqrt(tally.error_squares / tally.expected_squares),
                                         verdict.relative_l2_error);
  }
  if (tally.mismatches == 0 || verdict.first_mismatch) return;
  tally.first.buffer = buffer.name;
  tally.first.position = position_of(buffer, tally.first_offset);
  verdict.first_mismatch = tally.first;
}

void check_inputs_kept(Executor& executor, const Plan& plan, const Check& check) {
  for (const Buffer& buffer : check.buffers) {
    if (!buffer.written || buffer.write_only || contains(plan.outputs, buffer.name) ||
        contains(plan.swap, buffer.name))
      continue;
    const Executor::Visitor fill = filler(check.buffers, buffer.name);
    executor.read(buffer.name, [&](std::int64_t offset, std::span<std::byte> piece) {
      const Pages initial(piece.size());
      fill(offset, initial.bytes());
      const auto changed = std::ranges::mismatch(piece, initial.bytes()).in1;
      if (changed == piece.end()) return;
      const std::int64_t scalar =
          (offset + (changed - piece.begin())) / size_of(buffer.type.scalar);
      fail(Exit::wrong, "the kernel changed {}[{}], which is an input; declare it const",
           buffer.name, fmt::join(position_of(buffer, scalar), ", "));
    });
  }
}

std::string describe_mismatch(const Verdict& verdict, const Mismatch& first) {
  const std::string when =
      verdict.name == "probe" ? "in the probe, a step from inputs that make every term count"
                              : "after " + counted(static_cast<std::size_t>(verdict.steps), "step");
  const std::string place = fmt::format("{}[{}]", first.buffer, fmt::join(first.position, ", "));
  if (first.in_halo) {
    return fmt::format(
        "{} is {:.9g}, expected 0, {}: it lies outside the interior, where nothing may be written",
        place, first.actual, when);
  }
  return fmt::format(
      "{} is {:.9g}, expected {:.9g}, {}; {} of {} values are off by more than {}", place,
      first.actual, first.expected, when, verdict.mismatches, verdict.compared,
      verdict.allowed_ulp != 0
          ? fmt::format("{:g} ULP, and the worst by {:.3g}", verdict.allowed_ulp, verdict.max_ulp)
          : fmt::format("{:.2g}", verdict.allowed_error));
}

}  // namespace cldyno
