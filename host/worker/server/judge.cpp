#include "worker/server/judge.hpp"

#include "support/text.hpp"
#include "worker/server/by_field.hpp"
#include "worker/server/checker.hpp"
#include "worker/server/matching.hpp"
#include "worker/server/output_ruling.hpp"

namespace cldyno {
namespace {

// What other plans expect is kept only within these limits, since no memory estimate counts it.
constexpr std::size_t most_kept_checks = 16;
constexpr std::int64_t most_kept_bytes = 8 << 20;
constexpr std::size_t most_kept_rulings = 256;

// Returns what decides a ruling, besides the outputs and the values that are expected.
std::string bounds_text(const Plan& plan) {
  std::string text =
      fmt::format("{} {} {}", plan.tolerance.value_or(-1), plan.ulp, plan.own_reference);
  for (const Check& check : plan.checks) text += " " + name_of(check.kind);
  for (const auto& [name, criterion] : plan.criteria)
    text +=
        fmt::format(" {} {} {}", name, criterion.rtol.value_or(-1), criterion.atol.value_or(-1));
  return text;
}

std::int64_t bytes_of(const ExpectedOutputs& outputs) {
  std::int64_t bytes = 0;
  for (const auto& [name, expected] : outputs) bytes += std::ssize(expected.values.memory.bytes());
  return bytes;
}

// The check is blind only if that of every output is. Otherwise those that are get a notice.
Ruling combined(const std::vector<OutputRuling>& outputs) {
  Ruling all;
  const bool any_proof = std::ranges::any_of(outputs, [](const OutputRuling& output) {
    return output.blind.empty() && output.doubt.empty();
  });
  for (const OutputRuling& output : outputs) {
    if (all.error.empty()) all.error = output.error;
    if (all.doubt.empty()) all.doubt = output.doubt;
    if (!any_proof && (all.blind.empty() || !output.untouched)) all.blind = output.blind;
    if (any_proof && !output.blind.empty() && !output.untouched)
      all.notices.push_back(output.blind);
    append(all.notices, output.notices);
  }
  return all;
}

}  // namespace

void Judge::prepare(const Plan& plan) {
  std::vector<std::string> needed;
  needed.reserve(plan.checks.size());
  for (const Check& check : plan.checks) needed.push_back(reference_key(plan, check));
  known_.remove_if([&](const Known& known) {
    return !contains(needed, known.key) && bytes_of(known.plain) > most_kept_bytes;
  });
  for (const Check& check : plan.checks) {
    if (check.kind != Check::Kind::checker && find(plan, check) == nullptr) compute(plan, check);
  }
}

Judge::Known* Judge::find(const Plan& plan, const Check& check) {
  const auto found = std::ranges::find(known_, reference_key(plan, check), &Known::key);
  if (found == known_.end()) return nullptr;
  known_.splice(known_.begin(), known_, found);
  return &known_.front();
}

Judge::Known& Judge::compute(const Plan& plan, const Check& check) {
  // The reference's arrays and the device's buffers are never in memory together.
  stepper_.inputs.release();
  Known known{reference_key(plan, check), {}};
  monitor_.whole_phase("reference", [&] {
    const auto buffers = with_field_buffers(check.buffers);
    for (const auto& [name, exact] : reference_result(plan, check)) {
      const Match match = criterion_of(plan, name).match;
      const Buffer& buffer = buffer_named(buffers, name);
      known.plain[name] = make_expected(plan, check, compared_buffer(match, buffer),
                                        compared_array(match, buffer, exact));
    }
  });
  if (known_.size() == most_kept_checks) known_.pop_back();
  return known_.emplace_front(std::move(known));
}

void Judge::with_resident(const Plan& plan, const std::function<void(Stepper&)>& work) {
  if (!plan.placement.end_to_end || !plan.placement.opencl) return work(stepper_);
  Stepper resident(resident_(), monitor_);
  work(resident);
}

Arrays Judge::reference_result(const Plan& plan, const Check& check) {
  if (!check.expected.empty()) return load_expected(plan, check);
  if (plan.reference_launches.empty())
    return reference_(plan, check, monitor_.progress(check.steps));
  Arrays arrays;
  try {
    with_resident(plan, [&](Stepper& stepper) {
      arrays = outputs_after(stepper, reference_plan(plan, check), check.steps);
    });
  } catch (const Error& error) {
    // A reference's fault says nothing of the kernel under test.
    fail(error.code() == Exit::wrong ? Exit::usage : error.code(), "in the reference {}: {}",
         plan.reference, error.what());
  }
  return arrays;
}

Ruling Judge::rule(const Plan& plan, const Check& check, const std::string& occasion,
                   BufferReader& outputs, std::uint64_t print, Verdict& verdict) {
  if (check.kind == Check::Kind::checker)
    return {
        monitor_.whole_phase("checker", [&] { return run_checker(plan, check, outputs, verdict); }),
        {},
        {},
        {}};
  bool copied = false;
  const auto free_device = [&] {
    if (!std::exchange(copied, true))
      outputs = monitor_.whole_phase("verification", [&] { return host_copy(outputs, plan); });
  };
  Known* known = find(plan, check);
  if (known == nullptr) {
    free_device();
    prepare(plan);
    known = find(plan, check);
    if (known == nullptr) known = &compute(plan, check);
  }
  const std::string judged = fmt::format("{} {} {}", print, occasion, bounds_text(plan));
  if (const auto same = known->passed.find(judged); same != known->passed.end()) {
    verdict = same->second.second;
    return same->second.first;
  }
  const auto estimating = [&](const std::function<void(Stepper&)>& work) {
    free_device();
    monitor_.whole_phase(rounding_phase, [&] { with_resident(plan, work); });
  };
  std::optional<std::optional<Arrays>> wide;
  const SecondOpinions opinions{
      [&](const std::string& name) -> const Rounding* {
        if (plan.sources.empty()) return nullptr;
        // An estimate for files comes from the kernel under test, and holds for no other.
        const std::string subject =
            check.expected.empty() ? known->key : run_key(plan, check.steps);
        if (known->rounding_of != subject) {
          estimating([&](Stepper& stepper) {
            known->rounding = estimate_rounding(stepper, plan, check, known->plain);
          });
          known->rounding_of = subject;
        }
        return known->rounding.contains(name) ? &known->rounding.at(name) : nullptr;
      },
      [&](const std::string& name) -> const Array* {
        if (!wide)
          estimating([&](Stepper& stepper) {
            wide = wide_outputs(stepper, tested_plan(plan, check), check.steps);
          });
        return *wide ? &(*wide)->at(name) : nullptr;
      }};
  std::vector<OutputRuling> rulings;
  const auto buffers = with_field_buffers(check.buffers);
  const BufferReader fills = initial_reader(check.buffers);
  const BufferReader actual = field_reader(plan, buffers, outputs);
  const BufferReader initial = field_reader(plan, buffers, fills);
  monitor_.phase("verification", [&] {
    for (const auto& [name, expected] : known->plain)
      rulings.push_back(rule_on_output({plan, check, buffers, occasion, actual, initial, opinions},
                                       name, expected, verdict));
  });
  Ruling ruling = combined(rulings);
  if (plan.own_reference && check.expected.empty())
    ruling.blind =
        "the kernel is its own reference; name another kernel, as in --reference FILE.cl:ENTRY";
  if (ruling.error.empty() && ruling.doubt.empty() && known->passed.size() < most_kept_rulings)
    known->passed[judged] = {ruling, verdict};
  return ruling;
}

}  // namespace cldyno
