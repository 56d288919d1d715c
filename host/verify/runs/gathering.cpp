#include "verify/runs/gathering.hpp"

#include "source/program_code.hpp"
#include "support/text.hpp"
#include "verify/compare/differences.hpp"

namespace cldyno {
namespace {

class Gatherer {
 public:
  Gatherer(const FinishedRun& finished, const std::string& name, const Expected& expected)
      : finished_(finished),
        plan_(finished.plan),
        buffer_(buffer_named(finished.buffers, name)),
        plain_(expected),
        form(compared_buffer(criterion_of(plan_, name).match, buffer_)) {
    const auto& runs = plan_.verifications;
    evidence = {
        .run = finished.run.kind,
        .steps = finished.run.steps,
        .scalar = form.type.scalar,
        .match = criterion_of(plan_, name).match,
        .derives_bound = derives_bound(plan_, form, expected),
        .users_own = expected.users_own,
        .by_reference_kernel = !plan_.reference_launches.empty(),
        .own_reference = plan_.own_reference && finished.run.expected.empty(),
        .judges_updates = derives_bound(plan_, form, expected) && !states_tolerance(plan_, form),
        .reference_may_err = plan_.reference_may_err && finished.wide_reference,
        .tentative = finished.run.is_tentative(),
        .usually_finite = finished.run.usually_finite,
        .terms =
            largest_input(finished.buffers) / static_cast<double>(count_of(expected.values.shape)),
        .only_run = runs.size() == 1,
        .probed =
            std::ranges::count(runs, VerificationRun::Kind::probe, &VerificationRun::kind) != 0,
        .starts_random = is_real(buffer_.type.scalar) && buffer_.fill.expression.is_call("random"),
        .opaque_struct = !buffer_.record.empty(),
        .plain_bytes = buffer_.type == ElementType{Scalar::u8} && !buffer_.format};
  }

  void gather(const Request& request) {
    switch (request.kind) {
      case Request::Kind::outputs:
        evidence.outputs[request.bound] = compare(buffer_, finished_.outputs, request.bound);
        break;
      case Request::Kind::rounding: evidence.rounding = estimate(); break;
      case Request::Kind::in_double: evidence.in_double = in_double_precision(); break;
      case Request::Kind::change_in_double: evidence.change_in_double = change_in_double(); break;
      case Request::Kind::wide: evidence.wide = wide_reference(); break;
      case Request::Kind::initial_start:
        evidence.initial_start = initial_values(request.bound, true);
        break;
      case Request::Kind::initial: evidence.initial = initial_values(request.bound, false); break;
      case Request::Kind::rematched:
        evidence.rematched[request.match] = rematch(request.match);
        break;
      case Request::Kind::casts:
        evidence.casts_to_floats =
            !plan_.sources.empty() && ProgramCode(plan_.sources.front()).casts_to_pointer("float");
    }
  }

 private:
  [[nodiscard]] Bound first_bound(const Buffer& compared, const Expected& expected) const {
    // A stated tolerance holds as it is for every step from the plan's own inputs.
    if (evidence.tentative && evidence.run != VerificationRun::Kind::set &&
        states_tolerance(plan_, compared))
      return stated_bound(plan_, compared, expected, evidence.steps);
    if (evidence.tentative) return gross_bound(plan_, finished_.run, compared, expected);
    const double tolerance = precision_of(compared.type.scalar).tolerance;
    return evidence.derives_bound ? relative_bound(compared, expected, tolerance, evidence.steps)
                                  : stated_bound(plan_, compared, expected, evidence.steps);
  }

  [[nodiscard]] Bound estimated_bound() const {
    Bound bound = rounding_->bound;
    const Bound gross = evidence.tentative ? first_bound(form, plain_) : Bound();
    bound.absolute += gross.absolute;
    bound.relative += gross.relative;
    return bound;
  }

  [[nodiscard]] Bound bound_of(BoundKind kind) const {
    switch (kind) {
      case BoundKind::first: return first_bound(form, plain_);
      case BoundKind::estimated: return estimated_bound();
      case BoundKind::wide: return first_bound(form, wide_);
      case BoundKind::of_change:
        return change_bound(form, plain_, download(finished_.initial, *closest_, form.type.lanes),
                            evidence.terms * static_cast<double>(evidence.steps));
      case BoundKind::exact: return rounding_->exact_bound;
      case BoundKind::coarse: return stated_bound(plan_, form, plain_, evidence.steps);
      case BoundKind::none: return {};
      case BoundKind::widened: break;
    }
    Bound bound = estimated_bound();
    bound.absolute += evidence.outputs.at(BoundKind::estimated).max_error;
    return bound;
  }

  // An estimate comes with expected values of its own, from double precision.
  [[nodiscard]] Differences compare(const Buffer& buffer, const BufferReader& read,
                                    BoundKind kind) const {
    const bool is_plain = rounding_ == nullptr || kind == BoundKind::first ||
                          kind == BoundKind::coarse || kind == BoundKind::of_change;
    const Expected& expected = is_plain ? plain_ : rounding_->expected;
    return compare_output(compared_reader(evidence.match, buffer, read),
                          compared_buffer(evidence.match, buffer),
                          kind == BoundKind::wide ? wide_ : expected, bound_of(kind));
  }

  RoundingEvidence estimate() {
    rounding_ = finished_.rounding(buffer_.name);
    if (rounding_ == nullptr) return {};
    return {true, rounding_->precise, rounding_->reference_error, rounding_->expected.scale};
  }

  // `values` are in the compared form, in any type.
  [[nodiscard]] std::int64_t mismatches_of(const Array& values, const Expected& expected,
                                           const Bound& bound) const {
    Buffer flat = form;
    flat.type = {values.scalar};
    flat.layout = make_layout({count_of(values.shape)});
    return compare_output(pages_reader(values.memory), flat, expected, bound).mismatches;
  }

  // The values stay in their own type, since the output's may not hold them.
  [[nodiscard]] Expected expected_from(const Arrays& wide) const {
    const Array values = compared_array(evidence.match, buffer_, wide.at(buffer_.name));
    Buffer wide_form = form;
    wide_form.type.scalar = values.scalar;
    Expected expected = make_expected(plan_, finished_.run, wide_form, values);
    expected.usual = plain_.usual;
    return expected;
  }

  WideEvidence wide_reference() {
    const WideReference& wide = finished_.wide_reference();
    WideEvidence found{.names_infinity = plan_.reference_launches.empty()};
    for (const Launch& launch : plan_.reference_launches) {
      const ProgramCode code(
          (plan_.sources.empty() ? plan_.programs : plan_.sources).at(launch.program));
      for (const char* name : {"INFINITY", "HUGE_VAL", "HUGE_VALF"})
        found.names_infinity = found.names_infinity || code.words().contains(name);
    }
    if (!wide.outputs.contains(buffer_.name)) return found;
    found.ran = true;
    wide_ = expected_from(wide.outputs);
    if (!wide.as_meant.contains(buffer_.name)) return found;
    as_meant_ = expected_from(wide.as_meant);
    found.moved = mismatches_of(plain_.values, as_meant_, first_bound(form, as_meant_));
    return found;
  }

  [[nodiscard]] InDoublePrecision in_double_precision() const {
    const Array* wide = finished_.in_double_precision(buffer_.name);
    if (wide == nullptr) return InDoublePrecision::cannot_run;
    const Array values = compared_array(evidence.match, buffer_, *wide);
    if (!is_real(values.scalar))
      return as_meant_.values.shape == values.shape && mismatches_of(values, as_meant_, {}) == 0
                 ? InDoublePrecision::within_exact
                 : InDoublePrecision::differs;
    const auto meets = [&](Bound bound) {
      // Double precision has rounding errors too, which show where the exact result is 0.
      bound.absolute += 1e-6 * rounding_->reference_error;
      return mismatches_of(values, rounding_->expected, bound) == 0;
    };
    if (!meets(estimated_bound())) return InDoublePrecision::differs;
    return meets(rounding_->exact_bound) ? InDoublePrecision::within_exact
                                         : InDoublePrecision::within_estimate;
  }

  [[nodiscard]] InDoublePrecision change_in_double() const {
    const Array* wide = finished_.in_double_precision(buffer_.name);
    if (wide == nullptr) return InDoublePrecision::cannot_run;
    return mismatches_of(*wide, rounding_->expected, bound_of(BoundKind::of_change)) == 0
               ? InDoublePrecision::within_exact
               : InDoublePrecision::differs;
  }

  // For a swapped buffer, the initial values of the closer of the two count.
  Differences initial_values(BoundKind kind, bool only_start) {
    std::optional<Differences> closest;
    const std::string owner = owner_of(buffer_.name);
    const BufferReader& read =
        owner == buffer_.name && only_start ? finished_.initial_start : finished_.initial;
    for (const std::string& name : contains(plan_.swap, owner) ? plan_.swap : std::vector{owner}) {
      const Buffer* source =
          find_named(finished_.buffers, name + buffer_.name.substr(owner.size()));
      if (source == nullptr || source->type != buffer_.type || source->layout != buffer_.layout)
        continue;
      const Differences own = compare(*source, read, kind);
      if (closest && !(own.error_squares < closest->error_squares)) continue;
      closest = own;
      closest_ = source;
    }
    return closest.value_or(Differences());
  }

  [[nodiscard]] Differences rematch(Match match) const {
    const Buffer other = compared_buffer(match, buffer_);
    const Expected expected =
        make_expected(plan_, finished_.run, other, compared_array(match, buffer_, plain_.values));
    return compare_output(compared_reader(match, buffer_, finished_.outputs), other, expected,
                          first_bound(other, expected));
  }

  const FinishedRun& finished_;
  const Plan& plan_;
  const Buffer& buffer_;
  const Expected& plain_;
  const Rounding* rounding_ = nullptr;
  Expected wide_, as_meant_;          // what the reference gives in wider types
  const Buffer* closest_ = &buffer_;  // whose initial values the output starts from

 public:
  const Buffer form;  // the output as it is compared
  OutputEvidence evidence;
};

}  // namespace

Judgement judge_output(const FinishedRun& finished, const std::string& name,
                       const Expected& expected, ErrorSummary& errors) {
  Gatherer gatherer(finished, name, expected);
  auto answer = decide(gatherer.evidence);
  for (; std::holds_alternative<Request>(answer); answer = decide(gatherer.evidence))
    gatherer.gather(std::get<Request>(answer));
  const Decision& decision = std::get<Decision>(answer);
  add_to_summary(gatherer.form, gatherer.evidence.outputs.at(decision.bound), errors);
  Judgement judgement =
      put_into_words(decision, gatherer.evidence, gatherer.form, finished.occasion);
  judgement.is_about_change = decision.conclusion == Conclusion::change_missed ||
                              decision.conclusion == Conclusion::change_hidden ||
                              decision.cause == Cause::small_change;
  return judgement;
}

}  // namespace cldyno
