// The decision on an output, as a table: what the evidence would show, and what must follow.
#include "verify/decision.hpp"

#include <cmath>

#include "helpers/scratch.hpp"
#include "verify/wording.hpp"

namespace cldyno {
namespace {

using EvidenceEdit = std::function<void(OutputEvidence&)>;
using Asked = Request::Kind;

// 100 values of about 1, of which so many are off by `error` and beyond the bound.
Differences off_by(double error, std::int64_t mismatches, double allowed = 1e-5) {
  Differences found{.compared = 100, .mismatches = mismatches, .not_zero = 100};
  found.differing = error == 0 ? 0 : 100;
  found.last_differing = found.differing - 1;
  found.max_error = error;
  found.max_allowed = allowed;
  found.error_squares = 100 * error * error;
  found.expected_squares = 100;
  found.first = {0, 1, 1 + error, allowed};
  return found;
}

// All that could be found out about a float output that equals its reference kernel's.
OutputEvidence right_output() {
  OutputEvidence all{.derives_bound = true, .users_own = true, .by_reference_kernel = true};
  all.outputs[BoundKind::first] = off_by(0, 0);
  all.initial_start = all.initial = off_by(1, 100);
  all.rematched = {{Match::unordered, off_by(1, 100)}, {Match::sum, off_by(1, 1)}};
  all.casts_to_floats = false;
  return all;
}

// The output is beyond the first bound by `error`, and within those that `passed` names.
EvidenceEdit beyond(double error, const std::set<BoundKind>& passed, InDoublePrecision in_double,
                    double reference_error = 0) {
  return [=](OutputEvidence& all) {
    using enum BoundKind;
    for (const BoundKind bound : {first, estimated, exact, coarse, none})
      all.outputs[bound] = off_by(error, passed.contains(bound) ? 0 : 100);
    all.outputs[widened] = off_by(error, 0);
    all.rounding = {true, true, reference_error, 1};
    all.in_double = in_double;
  };
}

// The kernel should move each value by `change`, which the bound allows anyway.
EvidenceEdit small_change(double change, double error) {
  return [=](OutputEvidence& all) {
    all.outputs = {{BoundKind::first, off_by(error, 0)}, {BoundKind::none, off_by(error, 100)}};
    all.initial = off_by(change, 0);
  };
}

// The reference in wider types moves so many values, and the kernel differs from it in so many.
EvidenceEdit in_wider_types(std::int64_t moved, std::int64_t mismatches) {
  return [=](OutputEvidence& all) {
    all.reference_may_err = true;
    all.wide = {true, moved};
    all.outputs[BoundKind::wide] = off_by(0, mismatches);
  };
}

// Each value should change by 1e-3, and some are off by a tenth of that.
EvidenceEdit update(InDoublePrecision in_double) {
  return [=](OutputEvidence& all) {
    all.judges_updates = true;
    all.outputs = {{BoundKind::first, off_by(1e-6, 0)}, {BoundKind::of_change, off_by(1e-4, 4)}};
    all.initial = off_by(1e-3, 100);
    all.rounding = {true, true, 0, 1};
    all.change_in_double = in_double;
  };
}

// Answers the requests from `all`, and lists them.
Decision decide_with(const OutputEvidence& all, std::vector<Asked>& asked) {
  OutputEvidence known = all;
  known.outputs = {};
  known.rematched = {};
  known.rounding.reset();
  known.in_double = known.change_in_double = std::nullopt;
  known.wide.reset();
  known.casts_to_floats.reset();
  known.initial = known.initial_start = std::nullopt;
  for (; asked.size() < 20;) {
    const auto answer = decide(known);
    if (const auto* decision = std::get_if<Decision>(&answer)) return *decision;
    const auto [kind, bound, match] = std::get<Request>(answer);
    asked.push_back(kind);
    if (kind == Asked::outputs) known.outputs[bound] = all.outputs.at(bound);
    if (kind == Asked::rounding) known.rounding = all.rounding;
    if (kind == Asked::in_double) known.in_double = all.in_double;
    if (kind == Asked::change_in_double) known.change_in_double = all.change_in_double;
    if (kind == Asked::wide) known.wide = all.wide;
    if (kind == Asked::initial_start) known.initial_start = all.initial_start;
    if (kind == Asked::initial) known.initial = all.initial;
    if (kind == Asked::rematched) known.rematched[match] = all.rematched.at(match);
    if (kind == Asked::casts) known.casts_to_floats = all.casts_to_floats;
  }
  FAIL("the decision keeps asking");
  return {};
}

struct DecisionRow {
  const char* situation;
  std::vector<EvidenceEdit> edits;
  Decision expected;
};

std::vector<DecisionRow> decision_table() {
  using enum Conclusion;
  const auto cannot_run = InDoublePrecision::cannot_run;
  const auto within_estimate = InDoublePrecision::within_estimate;
  const auto within_exact = InDoublePrecision::within_exact;
  using B = BoundKind;
  using All = OutputEvidence;
  const auto other_formula = InDoublePrecision::differs;
  const EvidenceEdit far_off = beyond(1, {}, other_formula);
  const EvidenceEdit stated = [](All& all) { all.derives_bound = false; };
  const auto reference_writes = [](std::int64_t count) {
    return [=](All& all) { all.initial->last_differing = count - 1; };
  };
  const EvidenceEdit sums_agree = [](All& all) { all.rematched[Match::sum] = off_by(0, 0); };
  const EvidenceEdit in_set = [](All& all) {
    all.run = VerificationRun::Kind::set;
    all.tentative = true;
  };
  const EvidenceEdit integers = [](All& all) {
    all.scalar = Scalar::i32;
    all.derives_bound = false;
  };
  return {
      {"equal values", {}, {agrees}},
      {"within the estimate of rounding",
       {beyond(1e-4, {B::estimated, B::exact}, cannot_run)},
       {agrees, B::estimated}},
      {"a long sum, exact in double precision",
       {beyond(1e-3, {B::estimated}, within_exact)},
       {agrees, B::estimated}},
      {"a long sum that lacks a term",
       {beyond(1e-2, {B::estimated}, within_estimate)},
       {differs, B::exact}},
      {"code that depends on sizeof(float)",
       {beyond(1e-3, {B::estimated}, other_formula)},
       {agrees, B::estimated}},
      {"as accurate as the reference", {beyond(1e-2, {}, within_exact, 0.1)}, {agrees, B::widened}},
      {"small, and only rounding", {beyond(1e-4, {B::coarse}, within_exact)}, {agrees, B::coarse}},
      {"small, and another formula",
       {beyond(1e-4, {B::coarse}, other_formula)},
       {differs, B::estimated}},
      {"small, with no double precision",
       {beyond(1e-4, {B::coarse}, cannot_run)},
       {maybe_rounding, B::coarse}},
      {"small, with no source",
       {beyond(1e-4, {B::coarse}, cannot_run), [](All& all) { all.rounding.emplace(); }},
       {maybe_rounding, B::coarse}},
      {"large, and only rounding",
       {beyond(1e-2, {}, within_exact)},
       {differs, B::estimated, Cause::rounding}},
      {"a reference that is all rounding error",
       {beyond(1, {}, cannot_run, 20)},
       {swamped, B::widened}},
      {"far off", {far_off}, {differs, B::estimated}},
      {"NaN", {beyond(NAN, {}, within_exact, 20)}, {differs, B::estimated}},
      {"a write into the halo",
       {beyond(1e-4, {B::estimated}, within_exact),
        [](All& all) { all.outputs[B::first].first.in_halo = true; }},
       {differs}},
      {"just beyond a stated tolerance",
       {beyond(1e-4, {B::estimated}, within_exact), stated},
       {differs, B::first, Cause::slight}},

      {"an output that nothing changes",
       {[](All& all) { all.initial = off_by(0, 0); }},
       {untouched}},
      {"only NaN expected",
       {[](All& all) { all.outputs[B::first].not_finite = 100; }},
       {not_finite}},
      {"the kernel as its own reference",
       {[](All& all) { all.own_reference = true; }},
       {own_reference}},
      {"and then different",
       {far_off, [](All& all) { all.own_reference = true; }},
       {differs, B::estimated}},
      {"a small change, made", {small_change(5e-6, 0)}, {agrees}},
      {"a small change, skipped", {small_change(5e-6, 5e-6)}, {change_missed, B::none}},
      {"the same, within a stated tolerance", {small_change(5e-6, 5e-6), stated}, {change_hidden}},
      {"a change no larger than rounding", {small_change(1e-7, 1e-7)}, {swamped}},

      {"an update that is off",
       {update(other_formula)},
       {differs, B::of_change, Cause::small_change}},
      {"the same, by rounding", {update(within_exact)}, {agrees}},
      {"the same, with no double precision",
       {update(cannot_run)},
       {maybe_rounding, B::of_change, Cause::small_change}},

      {"more accurate than the reference",
       {beyond(1e-3, {}, other_formula), in_wider_types(100, 0)},
       {.bound = B::wide, .caveats = {Caveat::beats_reference}}},
      {"unlike the reference in any type",
       {far_off, in_wider_types(100, 100)},
       {differs, B::estimated}},
      {"finite where the reference overflows",
       {far_off, in_wider_types(100, 1),
        [](All& all) { all.outputs[B::estimated].overflowed = 100; }},
       {reference_inexact, B::estimated}},
      {"integers that the reference rounds either way",
       {far_off, integers, in_wider_types(50, 50)},
       {reference_inexact}},
      {"integers that it does not",
       {far_off, integers, in_wider_types(0, 100)},
       {differs, B::first, Cause::slight}},

      {"far off in a set", {far_off, in_set, in_wider_types(0, 100)}, {differs, B::estimated}},
      {"a set that the reference is unsure of",
       {far_off, in_set, in_wider_types(50, 50)},
       {reference_inexact}},
      {"rounding in a set", {beyond(1e-2, {}, within_exact), in_set}, {agrees, B::widened}},
      {"an overflow in a set", {beyond(NAN, {}, within_exact), in_set}, {differs, B::estimated}},

      {"some NaN expected",
       {[](All& all) { all.outputs[B::first].not_finite = 1; }},
       {.caveats = {Caveat::some_not_finite}}},
      {"a half that nothing writes", {reference_writes(50)}, {.caveats = {Caveat::some_unchanged}}},
      {"a half that 0 would pass for",
       {[](All& all) { all.outputs[B::first].below_bound = 50; }},
       {.caveats = {Caveat::some_below_bound}}},
      {"only zeros expected",
       {[](All& all) { all.outputs[B::first].not_zero = 0; }},
       {.caveats = {Caveat::all_zero}}},

      {"another order",
       {far_off, [](All& all) { all.rematched[Match::unordered].mismatches = 0; }},
       {differs, B::estimated, Cause::other_order}},
      {"partial sums",
       {far_off, sums_agree, reference_writes(1)},
       {differs, B::estimated, Cause::partial_sums, ReferenceGap::wrote_one_value}},
      {"a sum of sentinels",
       {far_off, sums_agree, [](All& all) { all.rematched[Match::sum].expected_squares = 0; }},
       {differs, B::estimated}},
      {"a reference launched too small",
       {far_off, reference_writes(25)},
       {differs, B::estimated, Cause::unknown, ReferenceGap::left_values}},
      {"a struct of unknown fields",
       {far_off, stated, [](All& all) { all.opaque_struct = true; }},
       {differs, B::first, Cause::struct_padding}},
      {"floats in a buffer of bytes",
       {far_off, stated, [](All& all) { all.casts_to_floats = all.plain_bytes = true; }},
       {differs, B::first, Cause::floats_as_bytes}},
  };
}

TEST_CASE("each situation has its decision, and only one that agrees is without a message") {
  for (const DecisionRow& row : decision_table()) {
    INFO(std::string(row.situation));
    OutputEvidence all = right_output();
    for (const EvidenceEdit& edit : row.edits) edit(all);
    std::vector<Asked> asked;
    const Decision decision = decide_with(all, asked);
    CHECK(decision.conclusion == row.expected.conclusion);
    CHECK(decision.bound == row.expected.bound);
    CHECK(decision.cause == row.expected.cause);
    CHECK(decision.gap == row.expected.gap);
    CHECK(decision.caveats == row.expected.caveats);
    const Judgement said =
        put_into_words(decision, all, {"out", {}, make_layout({100}), {}}, "now");
    CHECK(said.message.empty() == (decision.conclusion == Conclusion::agrees));
    CHECK(said.notices.size() == decision.caveats.size());
  }
}

TEST_CASE("a right output costs no further runs") {
  std::vector<Asked> asked;
  OutputEvidence all = right_output();
  decide_with(all, asked);
  CHECK(asked == std::vector{Asked::outputs, Asked::initial});
  asked.clear();
  all.users_own = false;
  decide_with(all, asked);
  CHECK(asked == std::vector{Asked::outputs, Asked::initial_start});
}

TEST_CASE("a doubt outweighs a proof, and a proof outweighs a run that could not fail") {
  const auto grade = [](Conclusion a, Conclusion b) {
    return overall({{grade_of(a)}, {grade_of(b)}}).grade;
  };
  using enum Conclusion;
  CHECK(grade(swamped, agrees) == Grade::proven);
  CHECK(grade(untouched, own_reference) == Grade::blind);
  CHECK(grade(agrees, maybe_rounding) == Grade::doubtful);
  CHECK(grade(change_hidden, agrees) == Grade::doubtful);
  CHECK(grade(change_missed, maybe_rounding) == Grade::wrong);
}

}  // namespace
}  // namespace cldyno
