#include "verify/compare/differences.hpp"

#include <cfloat>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "support/text.hpp"
#include "worker/device/scan.hpp"

namespace cldyno {
namespace {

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

// Widens the box to hold the position.
void include(const Shape& position, Differences& found) {
  if (found.low.empty()) found.low = found.high = position;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    found.low[axis] = std::min(found.low[axis], position[axis]);
    found.high[axis] = std::max(found.high[axis], position[axis]);
  }
}

class ErrorTally {
 public:
  ErrorTally(const Buffer& buffer, const Expected& expected, const Bound& bound)
      : buffer_(&buffer),
        expected_(&expected),
        bound_(&bound),
        type_(buffer.type.scalar),
        sentinel_(sentinel_magnitude(type_)),
        each_(bound.each.memory.as<double>()),
        of_structs_(!buffer.record.empty() && is_real(type_)),
        wider_than_double_(type_ == Scalar::i64 || type_ == Scalar::u64) {}

  void add(const ScalarRun& stretch) {
    if (stretch.index < 0) return add_outside(stretch);
    std::array<double, ScalarRun::longest> wanted;
    const Array& values = expected_->values;
    load(values.scalar, values.at(stretch.index), 1, {wanted.data(), stretch.values.size()});
    found.compared += std::ssize(stretch.values);
    for (std::size_t i = 0; i < stretch.values.size(); ++i) {
      if (!agrees(stretch, i, wanted[i])) add_mismatch(stretch, i, wanted[i]);
    }
    end_stretch();
  }

  void merge(const ErrorTally& tally) {
    const Differences& other = tally.found;
    if (other.mismatches != 0) {
      found.spacing = std::gcd(std::gcd(found.spacing, other.spacing),
                               found.mismatches != 0 ? other.first.offset - found.first.offset : 0);
      if (other.first.offset < found.first.offset) found.first = other.first;
      include(other.low, found);
      include(other.high, found);
    }
    using D = Differences;
    for (const auto count : {&D::compared, &D::mismatches, &D::differing, &D::not_finite,
                             &D::not_zero, &D::below_bound, &D::overflowed, &D::not_numbers})
      found.*count += other.*count;
    for (const auto largest : {&D::max_error, &D::max_allowed, &D::max_ulp, &D::max_relative})
      found.*largest = std::max(found.*largest, other.*largest);
    found.last_differing = std::max(found.last_differing, other.last_differing);
    found.error_squares += other.error_squares;
    found.expected_squares += other.expected_squares;
  }

  Differences found;

 private:
  // A halo must stay 0. Without one, the padding is the kernel's to use, since whole vectors may
  // overhang a row.
  void add_outside(const ScalarRun& stretch) {
    for (std::size_t i = 0; buffer_->layout.halo > 0 && i < stretch.values.size(); ++i) {
      if (stretch.values[i] != 0) add_mismatch(stretch, i, 0);
    }
    end_stretch();
  }

  [[nodiscard]] double allowed(std::int64_t index, double wanted) const {
    const double size = std::abs(wanted);
    const double own = each_ != nullptr ? each_[index] : 0;
    return std::max(bound_->absolute + bound_->relative * size + own,
                    size >= sentinel_ ? bound_->of_sentinels * size : 0);
  }

  bool agrees(const ScalarRun& stretch, std::size_t i, double wanted) {
    const double actual = stretch.values[i];
    const std::int64_t index = stretch.index + static_cast<std::int64_t>(i);
    const auto same_bytes = [&] {
      const auto size = static_cast<std::size_t>(size_of(type_));
      return std::memcmp(stretch.bytes + i * size, expected_->values.at(index), size) == 0;
    };
    const auto counted = [&](bool same) {
      found.differing += static_cast<int>(!same);
      if (!same) found.last_differing = index;
      return same;
    };
    // Small integers in a struct look like floats that are denormal or NaN.
    if (of_structs_ &&
        (std::isnan(wanted) || std::max(std::abs(wanted), std::abs(actual)) < FLT_MIN))
      return counted(same_bytes());
    if (!std::isfinite(wanted)) {
      ++found.not_finite;
      if (expected_->tentative) return true;
      found.overflowed += static_cast<int>(std::isinf(wanted) && std::isfinite(actual));
      return counted(expected_->users_own &&
                     (std::isnan(wanted) ? std::isnan(actual) : actual == wanted));
    }
    const double error = std::abs(actual - wanted);
    const double most = allowed(index, wanted);
    const bool same = counted(wider_than_double_ ? same_bytes() : error == 0);
    found.max_error = std::max(found.max_error, error);
    found.error_squares += error * error;
    if (std::abs(wanted) < sentinel_) {
      found.max_allowed = std::max(found.max_allowed, most);
      found.expected_squares += wanted * wanted;
    }
    found.not_zero += static_cast<int>(wanted != 0);
    found.below_bound += static_cast<int>(wanted != 0 && std::abs(wanted) <= most);
    if (bound_->ulp == 0) return same || (most > 0 && error <= most);  // false for NaN
    const double ulp = ulp_error(actual, expected_->values, index, type_);
    found.max_ulp = std::max(found.max_ulp, ulp);
    return ulp <= bound_->ulp;
  }

  void add_mismatch(const ScalarRun& stretch, std::size_t i, double wanted) {
    const auto at = static_cast<std::int64_t>(i);
    const std::int64_t offset = stretch.offset + at;
    const bool outside = stretch.index < 0;
    if (found.mismatches++ == 0) {
      const Array& values = expected_->values;
      found.first = {offset,
                     wanted,
                     stretch.values[i],
                     outside ? 0 : allowed(stretch.index + at, wanted),
                     outside,
                     outside ? "0" : value_text(values.scalar, values.at(stretch.index + at)),
                     value_text(type_, stretch.bytes + at * size_of(type_))};
    }
    found.not_numbers += static_cast<int>(std::isnan(stretch.values[i]));
    if (found.spacing != 1) found.spacing = std::gcd(found.spacing, offset - found.first.offset);
    found.max_relative = std::max(found.max_relative, std::abs(stretch.values[i] / wanted - 1));
    // A position is slow to compute, so each lane notes only its two ends in a stretch.
    auto& [low, high] = ends_.at(static_cast<std::size_t>(offset % buffer_->type.lanes));
    if (high == 0) low = offset;
    high = offset + 1;
    any_in_stretch_ = true;
  }

  void end_stretch() {
    if (!std::exchange(any_in_stretch_, false)) return;
    for (const auto& [low, high] : std::exchange(ends_, {})) {
      if (high == 0) continue;
      include(buffer_->position_of(low), found);
      include(buffer_->position_of(high - 1), found);
    }
  }

  const Buffer* buffer_;
  const Expected* expected_;
  const Bound* bound_;
  Scalar type_;
  double sentinel_;
  const double* each_;
  bool of_structs_, wider_than_double_;
  std::array<std::pair<std::int64_t, std::int64_t>, 16> ends_{};
  bool any_in_stretch_ = false;
};

}  // namespace

Differences compare_output(const BufferReader& read, const Buffer& buffer, const Expected& expected,
                           const Bound& bound) {
  ErrorTally tally(buffer, expected, bound);
  read(buffer, scanner(buffer, tally, tally));
  tally.found.allowed_ulp = bound.ulp;
  tally.found.bound_varies = bound.relative != 0;
  return tally.found;
}

void add_to_summary(const Buffer& buffer, const Differences& found, ErrorSummary& errors) {
  errors.compared += found.compared;
  errors.mismatches += found.mismatches;
  errors.not_finite += found.not_finite;
  errors.max_ulp = std::max(errors.max_ulp, found.max_ulp);
  errors.allowed_ulp = std::max(errors.allowed_ulp, found.allowed_ulp);
  errors.max_error = std::max(errors.max_error, found.max_error);
  errors.allowed_error = std::max(errors.allowed_error, found.max_allowed);
  if (found.error_squares != 0) {
    // This order keeps a NaN.
    errors.relative_l2_error =
        std::max(std::sqrt(found.error_squares / found.expected_squares), errors.relative_l2_error);
  }
  if (found.mismatches == 0 || errors.first_mismatch) return;
  errors.first_mismatch = {buffer.name, buffer.position_of(found.first.offset),
                           found.first.expected, found.first.actual};
}

}  // namespace cldyno
