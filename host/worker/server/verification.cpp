#include "worker/server/verification.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <limits>

#include "data/fill.hpp"
#include "support/text.hpp"
#include "worker/server/scan.hpp"

namespace cldyno {
namespace {

struct Precision {
  int digits, least_exponent;
  double tolerance;  // the default: room for sums in another order
};

Precision precision_of(Scalar type) {
  if (type == Scalar::f16) return {11, -13, 4e-3};
  if (type == Scalar::f32) return {FLT_MANT_DIG, FLT_MIN_EXP, 1e-5};
  return {DBL_MANT_DIG, DBL_MIN_EXP, 1e-13};
}

// Values of at least this size are sentinels, such as FLT_MAX, and say nothing about the scale of
// the others.
double sentinel_magnitude(Scalar type) { return type == Scalar::f16 ? Half::max : 1e30; }

// Counts the values that the reference left as they were, which happens if its global size is too
// small.
std::int64_t count_unchanged(const Plan& plan, const Check& check, const Buffer& buffer,
                             const Array& exact) {
  if (plan.reference_launches.empty() || check.name != "run" ||
      !buffer.fill.expression.is_call("random") || !is_real(exact.scalar))
    return 0;
  const Array initial = fill_dense(check.buffers, buffer.name, exact.scalar);
  const auto size = static_cast<std::size_t>(size_of(exact.scalar));
  std::int64_t count = 0;
  for (std::int64_t i = 0, end = count_of(exact.shape); i < end; ++i)
    count += static_cast<int>(std::memcmp(initial.at(i), exact.at(i), size) == 0);
  // If no value changed, the buffer is an input that is not declared const.
  return count == count_of(exact.shape) ? 0 : count;
}

double allowed_error(const Plan& plan, Scalar type, double scale, std::int64_t step_count) {
  if (!is_real(type)) return 0;
  const Precision precision = precision_of(type);
  const auto steps = static_cast<double>(step_count);
  // Without a stated tolerance nothing is known about the kernel, so its errors are assumed to add
  // up like a random walk.
  const double relative_tolerance =
      plan.tolerance ? *plan.tolerance * steps : precision.tolerance * std::sqrt(steps);
  // Below this scale, what flushing denormals loses exceeds rounding. Halves are never flushed.
  const int flushed = precision.least_exponent - 2 + (type == Scalar::f16 ? 0 : precision.digits);
  return relative_tolerance * std::max(scale, std::scalbn(1.0, flushed));
}

std::string value_text(Scalar scalar, const std::byte* address) {
  return visit_scalar(scalar, [=]<class T>(T item) {
    std::memcpy(&item, address, sizeof item);
    if constexpr (std::is_integral_v<T>) {
      return std::to_string(item);
    } else {
      return fmt::format("{:.{}g}", static_cast<double>(item), sizeof item > 4 ? 17 : 9);
    }
  });
}

// Returns the distance from `exact`, in units in the last place (ULP) of a `type` of that
// magnitude.
double ulp_error(double actual, const Array& exact, std::int64_t index, Scalar type) {
  const long double wanted = visit_scalar(exact.scalar, [&]<class T>(T) {
    return static_cast<long double>(exact.memory.as<T>()[index]);
  });
  const auto [digits, least, tolerance] = precision_of(type);
  const int exponent = std::clamp(std::ilogb(wanted), least - 1, DBL_MAX_EXP);
  return static_cast<double>(std::scalbn(std::abs(actual - wanted), digits - 1 - exponent));
}

struct ErrorTally {
  const Array* expected;
  double allowed, relative_tolerance;
  bool has_halo;
  Scalar type;
  double allowed_ulp;

  bool of_structs;
  bool infinities_agree;  // and NaN with NaN
  std::int64_t mismatches = 0, not_finite = 0, not_zero = 0, below_tolerance = 0;
  double max_error = 0, max_ulp = 0, error_squares = 0, expected_squares = 0;
  std::int64_t first_offset = std::numeric_limits<std::int64_t>::max();
  Mismatch first{};

  void add(const ScalarRun& stretch) {
    const bool outside = stretch.index < 0;
    // Without a halo the padding is the kernel's to use: whole vectors may overhang a row.
    if (outside && !has_halo) return;
    std::array<double, ScalarRun::longest> wanted;
    if (outside) {
      wanted.fill(0);
    } else {
      load(expected->scalar, expected->at(stretch.index), 1,
           {wanted.data(), stretch.values.size()});
    }
    for (std::size_t i = 0; i < stretch.values.size(); ++i) {
      if (agrees(stretch, i, wanted[i]) || mismatches++ > 0) continue;
      const auto at = static_cast<std::int64_t>(i);
      first_offset = stretch.offset + at;
      first = {{},
               {},
               wanted[i],
               stretch.values[i],
               outside,
               outside ? "0" : value_text(expected->scalar, expected->at(stretch.index + at)),
               value_text(type, stretch.bytes + at * size_of(type)),
               allowed};
    }
  }

  bool agrees(const ScalarRun& stretch, std::size_t i, double wanted) {
    const double actual = stretch.values[i];
    // Small integers in a struct look like floats that are denormal or NaN.
    if (of_structs && is_real(type) &&
        (std::isnan(wanted) || std::max(std::abs(wanted), std::abs(actual)) < FLT_MIN)) {
      const auto at = static_cast<std::int64_t>(i);
      return std::memcmp(stretch.bytes + at * size_of(type), expected->at(stretch.index + at),
                         static_cast<std::size_t>(size_of(type))) == 0;
    }
    if (!std::isfinite(wanted)) {
      ++not_finite;
      return infinities_agree && (std::isnan(wanted) ? std::isnan(actual) : actual == wanted);
    }
    const double error = std::abs(actual - wanted);
    max_error = std::max(max_error, error);
    error_squares += error * error;
    expected_squares += wanted * wanted;
    not_zero += static_cast<int>(wanted != 0);
    below_tolerance += static_cast<int>(wanted != 0 && std::abs(wanted) <= allowed);
    if (stretch.index < 0) return error == 0;
    const std::int64_t index = stretch.index + static_cast<std::int64_t>(i);
    // These are compared as bytes, because a double cannot hold a 64-bit integer's low bits.
    if (type == Scalar::i64 || type == Scalar::u64)
      return std::memcmp(stretch.bytes + 8 * i, expected->at(index), 8) == 0;
    if (allowed_ulp == 0 && std::abs(wanted) >= sentinel_magnitude(type))
      return error <= relative_tolerance * std::abs(wanted);
    if (allowed_ulp == 0) return error <= allowed;  // false for NaN
    const double ulp = ulp_error(actual, *expected, index, type);
    max_ulp = std::max(max_ulp, ulp);
    return ulp <= allowed_ulp;
  }

  void merge(const ErrorTally& other) {
    mismatches += other.mismatches;
    not_finite += other.not_finite;
    not_zero += other.not_zero;
    below_tolerance += other.below_tolerance;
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
  const bool converts = exact.scalar != buffer.type.scalar;
  if (plan.ulp != 0 && is_real(buffer.type.scalar))
    return {exact, count_unchanged(plan, check, buffer, exact)};
  Expected expected{converts ? Array(buffer.type.scalar, exact.shape) : exact,
                    count_unchanged(plan, check, buffer, exact)};
  // A result can be small by cancellation, while its error follows the values that went in.
  for (const std::string& name :
       contains(plan.swap, buffer.name) ? plan.swap : std::vector<std::string>()) {
    const auto [low, high] = extremes(check.buffers, name);
    expected.scale = std::max({expected.scale, -low, high});
  }
  std::mutex mutex;
  const auto convert = [&](std::int64_t begin, std::int64_t end) {
    std::array<double, ScalarRun::longest> storage;
    double peak = 0;
    for (std::int64_t at = begin; at < end; at += ScalarRun::longest) {
      const std::span values(storage.data(),
                             static_cast<std::size_t>(std::min(ScalarRun::longest, end - at)));
      load(exact.scalar, exact.at(at), 1, values);
      for (const double value : values) {
        if (std::abs(value) < sentinel_magnitude(exact.scalar))
          peak = std::max(peak, std::abs(value));
      }
      if (converts) store(expected.values.scalar, values, expected.values.at(at), 1);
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
  const Scalar type = buffer.type.scalar;
  // A built-in reference never gives NaN on purpose, so there a NaN means that the problem has
  // diverged.
  const bool users_own = verdict.name == "expect" || !plan.reference_launches.empty();
  const ErrorTally blank{&expected.values,
                         allowed_error(plan, type, expected.scale, verdict.steps),
                         allowed_error(plan, type, 1, verdict.steps),
                         buffer.layout.halo > 0,
                         type,
                         is_real(type) ? plan.ulp : 0,
                         !buffer.record.empty(),
                         users_own};
  ErrorTally tally = blank;
  executor.read(buffer.name, scanner(buffer, blank, tally));

  verdict.compared += count_of(expected.values.shape);
  verdict.mismatches += tally.mismatches;
  verdict.not_finite += tally.not_finite;
  verdict.not_zero += tally.not_zero;
  verdict.below_tolerance += tally.below_tolerance;
  if (buffer.record.empty()) verdict.unchanged += expected.unchanged;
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

void check_inputs_kept(Executor& executor, const Plan& plan, const std::vector<Buffer>& buffers,
                       bool declared_const) {
  Pages initial;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device || buffer.written == declared_const || buffer.write_only ||
        buffer.scratch || contains(plan.outputs, buffer.name) || contains(plan.swap, buffer.name))
      continue;
    const Executor::Visitor fill = filler(buffers, buffer.name);
    executor.read(buffer.name, [&](std::int64_t offset, std::span<std::byte> piece) {
      if (initial.bytes().size() < piece.size()) initial = Pages(piece.size());
      fill(offset, initial.bytes().first(piece.size()));
      if (std::memcmp(piece.data(), initial.bytes().data(), piece.size()) == 0) return;
      const auto changed = std::ranges::mismatch(piece, initial.bytes()).in1;
      const std::int64_t slot = (offset + (changed - piece.begin())) / size_of(buffer.type.scalar);
      const auto [element, lane] = std::lldiv(slot, buffer.type.slots());
      fail(Exit::wrong, "the kernel changed {}[{}], which is an input; {}", buffer.name,
           join(position_of(buffer, element * buffer.type.lanes + lane), ", "),
           declared_const ? "look for a cast that drops its const" : "declare it const");
    });
  }
}

}  // namespace cldyno
