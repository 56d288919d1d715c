#include "worker/server/output_ruling.hpp"

#include <cmath>

#include "source/program_code.hpp"
#include "support/text.hpp"
#include "worker/server/matching.hpp"
#include "worker/server/verdict_text.hpp"
#include "worker/server/verification.hpp"

namespace cldyno {
namespace {

// A comparison that would notice under 1 in this many of the values hardly tests anything.
constexpr std::int64_t hardly_any = 20;
// An error of this fraction of the output's L2 norm may still be rounding, in a long sum.
constexpr double largest_rounding_error = 0.1;
// Sorting a larger output takes too long for a hint.
constexpr std::int64_t most_sorted_values = 1 << 22;

class OutputTrial {
 public:
  OutputTrial(const CheckedRun& run, const std::string& name, const Expected& expected)
      : run_(run),
        plan_(run.plan),
        steps_(run.check.steps),
        buffer_(buffer_named(run.buffers, name)),
        match_(criterion_of(plan_, name).match),
        form_(compared_buffer(match_, buffer_)),
        plain_(expected),
        derives_(derives_bound(plan_, form_, expected)),
        expected_(expected),
        bound_(first_bound(form_, expected)) {}

  OutputRuling rule(Verdict& verdict) {
    found_ = compare(expected_, bound_);
    if (found_.mismatches != 0 && derives_ && !found_.first.in_halo) allow_for_rounding();
    if (found_.mismatches != 0) {
      ruling_.error = describe(found_, bound_) + likely_cause();
    } else if (ruling_.doubt.empty() && ruling_.blind.empty()) {
      test_power();
    }
    add_to_verdict(form_, found_, bound_, verdict);
    return ruling_;
  }

 private:
  // Returns the bound that needs no further runs.
  [[nodiscard]] Bound first_bound(const Buffer& form, const Expected& expected) const {
    return derives_
               ? relative_bound(form, expected, precision_of(form.type.scalar).tolerance, steps_)
               : stated_bound(plan_, form, expected, steps_);
  }

  [[nodiscard]] Differences compare(const Expected& expected, const Bound& bound) const {
    return compare_output(compared_reader(match_, buffer_, run_.outputs), form_, expected, bound);
  }

  [[nodiscard]] std::string describe(const Differences& found, const Bound& bound) const {
    return describe_mismatches(form_, match_, found, bound, run_.occasion);
  }

  void allow_for_rounding() {
    const Rounding* rounding = run_.opinions.rounding(buffer_.name);
    if (rounding != nullptr) {
      measured_ = true;
      expected_ = rounding->expected;
      bound_ = rounding->bound;
      found_ = compare(expected_, bound_);
      if (is_swamped(*rounding)) {
        accept_all();
        ruling_.blind = swamped_text();
      } else if (found_.mismatches == 0 && computes_otherwise(*rounding)) {
        return reject(*rounding);
      }
      if (found_.mismatches == 0) return;
    }
    // Rounding errors that are small beside the largest value are accepted, if that is what they
    // are.
    const Bound coarse = stated_bound(plan_, form_, plain_, steps_);
    const Differences coarsely = compare(plain_, coarse);
    const double error = std::sqrt(found_.error_squares);
    const bool as_accurate = rounding != nullptr && error <= 4 * rounding->reference_error;
    const bool small = coarsely.mismatches == 0;
    std::optional<bool> same_formula;
    if (rounding != nullptr &&
        (small || as_accurate ||
         error < largest_rounding_error * std::sqrt(found_.expected_squares)))
      same_formula = agrees_in_double_precision(*rounding, bound_);
    only_rounding_ = same_formula.value_or(false);
    if (only_rounding_ && computes_otherwise(*rounding)) return reject(*rounding);
    if (only_rounding_ && as_accurate) return accept_all();
    not_rounding_ = same_formula == false && rounding->precise;
    if (!small || not_rounding_) return;
    if (!only_rounding_) {
      ruling_.doubt = describe(found_, bound_) +
                      "; that is small beside the largest value, and may be rounding, but it could "
                      "not be checked in double precision, so give --rtol and --atol";
    }
    expected_ = plain_;
    bound_ = coarse;
    found_ = coarsely;
  }

  // The allowance for a long sum's rounding is worth many of its terms. So a kernel that needs it
  // must lose that error in double precision. If it is even further off there, it depends on the
  // size of a float, and nothing is learnt.
  [[nodiscard]] bool computes_otherwise(const Rounding& rounding) const {
    return rounding.precise && compare(expected_, rounding.exact_bound).mismatches != 0 &&
           agrees_in_double_precision(rounding, rounding.exact_bound) == false &&
           agrees_in_double_precision(rounding, rounding.bound) == true;
  }

  void reject(const Rounding& rounding) {
    only_rounding_ = false;
    not_rounding_ = true;
    bound_ = rounding.exact_bound;
    found_ = compare(expected_, bound_);
  }

  void accept_all() {
    bound_.absolute += found_.max_error;
    found_ = compare(expected_, bound_);
  }

  // Returns whether rounding alone moves most values by more than their own size. Then a few of
  // them exceed any estimate by chance.
  [[nodiscard]] bool is_swamped(const Rounding& rounding) const {
    const double error = std::sqrt(found_.error_squares);
    if (rounding.reference_error > std::sqrt(found_.expected_squares))
      return error <= 4 * rounding.reference_error;
    return 3 * found_.below_bound > 2 * found_.not_zero &&
           bound_hides(std::sqrt(found_.expected_squares)) &&
           100 * found_.mismatches <= found_.compared && found_.max_error <= 4 * expected_.scale &&
           !std::isnan(error);
  }

  // Returns whether a good part of a change with this L2 norm could fit within the bound. In a
  // spectrum with a few peaks it cannot, although most values are nothing but rounding error.
  [[nodiscard]] bool bound_hides(double change) const {
    return 4 * found_.max_allowed * std::sqrt(static_cast<double>(found_.compared)) > change;
  }

  [[nodiscard]] std::string swamped_text() const {
    return fmt::format(
        "{}, rounding alone can change {} by as much as the kernel does, so a wrong "
        "result would pass too",
        run_.occasion, buffer_.name);
  }

  [[nodiscard]] std::optional<bool> agrees_in_double_precision(const Rounding& rounding,
                                                               Bound bound) const {
    const Array* wide = run_.opinions.in_double_precision(buffer_.name);
    if (wide == nullptr) return std::nullopt;
    const Array values = compared_array(match_, buffer_, *wide);
    Buffer flat = form_;
    flat.type = {values.scalar};
    flat.layout = make_layout({count_of(values.shape)});
    // Double precision has rounding errors too, which show where the exact result is 0.
    bound.absolute += 1e-6 * rounding.reference_error;
    return compare_output(pages_reader(values.memory), flat, expected_, bound).mismatches == 0;
  }

  // Compares the initial values as if they were the result. For a swapped buffer, those of the
  // closer of the two count.
  [[nodiscard]] Differences unchanged_inputs(std::int64_t max_bytes = INT64_MAX) const {
    std::optional<Differences> closest;
    const std::string owner = owner_of(buffer_.name);
    const BufferReader read =
        owner == buffer_.name ? initial_reader(run_.check.buffers, max_bytes) : run_.initial;
    for (const std::string& name : contains(plan_.swap, owner) ? plan_.swap : std::vector{owner}) {
      const Buffer* source = find_named(run_.buffers, name + buffer_.name.substr(owner.size()));
      if (source == nullptr || source->type != buffer_.type || source->layout != buffer_.layout)
        continue;
      const Differences own = compare_output(compared_reader(match_, *source, read),
                                             compared_buffer(match_, *source), expected_, bound_);
      if (!closest || own.error_squares < closest->error_squares) closest = own;
    }
    return closest.value_or(Differences());
  }

  // A workload's probe has inputs that leave no value small, and none the same by chance.
  [[nodiscard]] bool probed() const {
    return std::ranges::count(plan_.checks, Check::Kind::probe, &Check::kind) != 0;
  }

  // Counts the values that a reference kernel left as they were, as it does if its global size is
  // too small. Only random reals cannot stay the same by chance, so for other fills only those at
  // the end count.
  [[nodiscard]] std::int64_t left_unchanged(const Differences& initial) const {
    if (plan_.reference_launches.empty() || run_.check.kind != Check::Kind::run ||
        match_ != Match::each || !buffer_.record.empty())
      return 0;
    const bool telling = is_real(buffer_.type.scalar) && buffer_.fill.expression.is_call("random");
    if (!telling && probed()) return 0;
    return initial.compared - (telling ? initial.differing : initial.last_differing + 1);
  }

  // Finds whether a kernel that does nothing, or writes only zeros, would have passed too.
  void test_power() {
    // The start of a large buffer is usually enough to see that it would not.
    const bool sampled = !expected_.users_own && match_ == Match::each;
    Differences initial = unchanged_inputs(sampled ? 1 : INT64_MAX);
    const auto inputs_pass = [&] { return hardly_any * initial.mismatches <= initial.differing; };
    if (sampled && inputs_pass()) initial = unchanged_inputs();
    const bool zeros_pass = found_.not_zero > 0 &&
                            hardly_any * (found_.not_zero - found_.below_bound) <= found_.not_zero;
    if (initial.differing == 0) {
      ruling_.untouched = true;
      ruling_.blind = fmt::format(
          "neither kernel changed {}, so one that does nothing would pass too; look at the global "
          "size and the arguments, or give it other initial values",
          buffer_.name);
    } else if (found_.not_finite == found_.compared) {
      ruling_.blind = fmt::format(
          "every expected value of {} is NaN or infinite; give inputs in the kernel's domain, such "
          "as 'a=random(1,2)'",
          buffer_.name);
    } else {
      const double zeros = zeros_pass ? found_.expected_squares : HUGE_VAL;
      if (zeros_pass || inputs_pass())
        judge_change(std::sqrt(std::min(zeros, inputs_pass() ? initial.error_squares : HUGE_VAL)));
      add_coverage_notices(left_unchanged(initial));
    }
  }

  // Returns the L2 norm of what rounding each step's result, and flushing denormals, can change.
  [[nodiscard]] double rounding_noise() const {
    if (!is_real(form_.type.scalar)) return 0;
    const auto [digits, least_exponent, tolerance] = precision_of(form_.type.scalar);
    const double flushed =
        form_.type.scalar == Scalar::f16 ? 0 : std::sqrt(static_cast<double>(found_.compared));
    return std::scalbn(std::sqrt(found_.expected_squares * static_cast<double>(steps_)), -digits) +
           std::scalbn(flushed, least_exponent - 1);
  }

  // `change` is the L2 norm of what sets the expected values apart from a result that would pass.
  void judge_change(double change) {
    const double noise = rounding_noise();
    const double error = std::sqrt(found_.error_squares);
    if ((measured_ && bound_hides(change)) || change < 8 * noise) {
      ruling_.blind = swamped_text();
    } else if (error > std::max(change / 4, 4 * noise)) {
      const std::string text = fmt::format(
          "{}, the error in {} is {:.0f}% of the change that the kernel should make, which is "
          "itself "
          "within the tolerance",
          run_.occasion, buffer_.name, 100 * error / change);
      // A tolerance that the user has given is not overruled.
      (derives_ ? ruling_.error : ruling_.doubt) =
          text + (derives_ ? "" : "; give a smaller one, or --rtol");
      if (derives_) found_ = compare(expected_, bound_ = {});
    }
  }

  void add_coverage_notices(std::int64_t unchanged) {
    auto& notices = ruling_.notices;
    if (found_.not_finite != 0) {
      notices.push_back(fmt::format(
          "{} of the {} expected values of {} are NaN or infinite, and the kernel's are too; give "
          "inputs in the kernel's domain, such as 'a=random(1,2)'",
          found_.not_finite, found_.compared, buffer_.name));
    }
    if (unchanged > found_.compared / 4) {
      notices.push_back(
          fmt::format("{} of the {} values of {} were changed by neither kernel; if they should "
                      "be, look at the global size",
                      unchanged, found_.compared, buffer_.name));
    }
    if (expected_.users_own && !probed() && found_.below_bound > found_.not_zero / 4 &&
        ruling_.blind.empty()) {
      notices.push_back(fmt::format(
          "{} of the {} expected values of {} are smaller than the allowed error, so 0 would pass "
          "there; --rtol or --ulp checks each value relative to its own magnitude",
          found_.below_bound, found_.compared, buffer_.name));
    }
    if (found_.not_zero + found_.not_finite == 0 && expected_.users_own && plan_.checks.size() == 1)
      notices.push_back(fmt::format(
          "every expected value of {} is 0, which proves little; give other inputs", buffer_.name));
  }

  [[nodiscard]] bool agrees_as(Match match) const {
    const Buffer form = compared_buffer(match, buffer_);
    const Expected expected =
        make_expected(plan_, run_.check, form, compared_array(match, buffer_, plain_.values));
    const Differences found = compare_output(compared_reader(match, buffer_, run_.outputs), form,
                                             expected, first_bound(form, expected));
    // Sentinels swamp a sum.
    double total = 0;
    load(expected.values.scalar, expected.values.at(0), 1, {&total, 1});
    if (match == Match::sum && !(std::abs(total) < sentinel_magnitude(form.type.scalar)))
      return false;
    // A sum that is too coarse to show these errors agrees for no good reason.
    return found.mismatches == 0 &&
           (match != Match::sum ||
            found.max_allowed < std::abs(found_.first.actual - found_.first.expected));
  }

  // Returns whether the buffer holds bytes, and the code has a pointer to floats.
  [[nodiscard]] bool may_hold_floats() const {
    if (buffer_.type != ElementType{Scalar::u8} || buffer_.format || !expected_.users_own ||
        plan_.sources.empty())
      return false;
    return found_.compared % 4 == 0 && ProgramCode(plan_.sources.front()).casts_to_pointer("float");
  }

  // Returns the end of the error message.
  [[nodiscard]] std::string likely_cause() const {
    if (found_.first.in_halo) return {};
    if (!buffer_.record.empty()) {
      return "; its fields are not known, so that may be the struct's padding, which is compared "
             "too" +
             (buffer_.type.scalar == Scalar::u8
                  ? fmt::format(", or rounding, which --type {}=float allows for", buffer_.name)
                  : "");
    }
    if (may_hold_floats())
      return fmt::format(
          "; if {0} holds other values than bytes, give their type, as in --type {0}=float",
          buffer_.name);
    if (only_rounding_)
      return fmt::format(
          "; in double precision the kernel agrees, so this is its rounding error, "
          "and {} accepts it",
          passing_option(found_));
    // Values that are within the tolerance in their own order would agree in any.
    const bool may_reorder = expected_.users_own && match_ == Match::each &&
                             found_.mismatches > 1 &&
                             compare(plain_, first_bound(form_, plain_)).mismatches > 1;
    if (may_reorder && found_.compared <= most_sorted_values && agrees_as(Match::unordered))
      return fmt::format(
          "; they are the same values in another order, and --match {}=unordered "
          "accepts that",
          owner_of(buffer_.name));
    std::string of_reference = reference_hint();
    const bool slight = is_real(form_.type.scalar)
                            ? found_.max_error < 100 * found_.first.allowed
                            : found_.max_error == 1 && run_.check.kind != Check::Kind::integers;
    if (may_reorder && !slight && agrees_as(Match::sum))
      return fmt::format("; their sum agrees, and --match {}=sum accepts that",
                         owner_of(buffer_.name)) +
             (of_reference.find("--match") == std::string::npos ? of_reference : "");
    if (!of_reference.empty() || !slight || not_rounding_ || bound_.ulp != 0 ||
        !(found_.error_squares > 0))
      return of_reference;
    return fmt::format(
        "; if the two round differently, as when they sum in different orders, {} "
        "accepts that",
        passing_option(found_));
  }

  [[nodiscard]] std::string reference_hint() const {
    if (plan_.reference_launches.empty()) return {};
    const std::int64_t unchanged = left_unchanged(unchanged_inputs());
    if (2 * unchanged <= found_.mismatches || 2 * found_.mismatches <= unchanged) return {};
    if (unchanged + 1 == found_.compared)
      return fmt::format(
          "; the reference wrote only one value, so if the kernel's are partial sums, give --match "
          "{}=sum",
          owner_of(buffer_.name));
    return fmt::format(
        "; the reference left {} values as they were, so it may need a global size "
        "of its own, in a header",
        unchanged);
  }

  const CheckedRun& run_;
  const Plan& plan_;
  std::int64_t steps_;
  const Buffer& buffer_;
  Match match_;
  Buffer form_;
  const Expected& plain_;
  bool derives_;
  // These are what the output is judged by, and what came of that.
  Expected expected_;
  Bound bound_;
  Differences found_;
  bool measured_ = false;       // the effect of rounding has been estimated
  bool only_rounding_ = false;  // the kernel agrees when it runs in double precision
  bool not_rounding_ = false;   // it differs even then, from a reference that is as precise
  OutputRuling ruling_;
};

}  // namespace

OutputRuling rule_on_output(const CheckedRun& run, const std::string& name,
                            const Expected& expected, Verdict& verdict) {
  return OutputTrial(run, name, expected).rule(verdict);
}

}  // namespace cldyno
