#include "verify/runs/judge.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// What other plans expect is kept only within these limits, since no memory estimate counts it.
constexpr std::size_t most_kept_runs = 48;
constexpr std::int64_t most_kept_bytes = 128 << 20;  // for all of them
constexpr std::size_t most_kept_judgements = 256;

// Returns what decides a judgement, besides the outputs and the values that are expected.
std::string bounds_text(const Plan& plan) {
  std::string text = fmt::format("{} {} {} {}", plan.tolerance.value_or(-1), plan.ulp,
                                 plan.own_reference, plan.reference_may_err);
  for (const VerificationRun& run : plan.verifications) text += " " + name_of(run.kind);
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

// An output that could not have failed does not spoil another's proof, but it gets a notice.
Judgement of_all_outputs(std::vector<Judgement> outputs) {
  const bool any_proof = std::ranges::count(outputs, Grade::proven, &Judgement::grade) != 0;
  for (Judgement& output : outputs) {
    if (any_proof && output.grade == Grade::blind)
      output.notices.insert(output.notices.begin(), output.message);
  }
  return overall(outputs);
}

}  // namespace

double Judge::prepare(const Plan& plan) {
  std::vector<std::string> needed;
  needed.reserve(plan.verifications.size());
  for (const VerificationRun& run : plan.verifications) needed.push_back(reference_key(plan, run));
  std::int64_t kept = 0;
  known_.remove_if([&](const Known& known) {
    if (contains(needed, known.key)) return false;
    const bool fits = kept + bytes_of(known.plain) <= most_kept_bytes &&
                      8 * bytes_of(known.plain) <= most_kept_bytes;
    kept += fits ? bytes_of(known.plain) : 0;
    return !fits;
  });
  double step_seconds = 0;
  for (const VerificationRun& run : plan.verifications) {
    if (run.kind != VerificationRun::Kind::checker)
      step_seconds = std::max(step_seconds, find_or_compute(plan, run).step_seconds);
  }
  return step_seconds;
}

double Judge::expect(const Plan& plan, const VerificationRun& run) {
  if (!run.is_tentative()) return find_or_compute(plan, run).step_seconds;
  prepare(plan);
  const ExpectedOutputs usual = find_or_compute(plan, plan.verifications.front()).plain;
  Known& known = find_or_compute(plan, run);
  for (auto& [name, expected] : known.plain)
    expected.usual = usual.contains(name) ? usual.at(name).typical : 0;
  return known.step_seconds;
}

bool Judge::expects_alike(const Plan& plan, const VerificationRun& one,
                          const VerificationRun& other, const std::optional<Mismatch>& place) {
  prepare(plan);
  const ExpectedOutputs ones = find_or_compute(plan, one).plain;
  const ExpectedOutputs& others = find_or_compute(plan, other).plain;
  if (place) {
    const Buffer form =
        compared_buffer(criterion_of(plan, place->buffer).match,
                        buffer_named(with_field_buffers(one.buffers), place->buffer));
    const Shape shape = form.file_shape();
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const Shape& margin = form.layout.spans_margin ? form.layout.before : Shape();
      index = index * shape[axis] + place->position.at(axis) +
              (axis < margin.size() ? margin[axis] : 0);
    }
    const Array& values = others.at(place->buffer).values;
    if (index < 0 || index >= count_of(values.shape)) return false;
    double usual = 0;
    load(values.scalar, values.at(index), 1, {&usual, 1});
    return usual == place->expected;
  }
  return std::ranges::all_of(ones, [&](const auto& output) {
    return others.contains(output.first) &&
           std::ranges::equal(output.second.values.memory.bytes(),
                              others.at(output.first).values.memory.bytes());
  });
}

Judge::Known& Judge::find_or_compute(const Plan& plan, const VerificationRun& run) {
  Known* known = find(plan, run);
  return known != nullptr ? *known : compute(plan, run);
}

Judge::Known* Judge::find(const Plan& plan, const VerificationRun& run) {
  const auto found = std::ranges::find(known_, reference_key(plan, run), &Known::key);
  if (found == known_.end()) return nullptr;
  known_.splice(known_.begin(), known_, found);
  return &known_.front();
}

Judge::Known& Judge::compute(const Plan& plan, const VerificationRun& run) {
  // The reference's arrays and the device's buffers are never in memory together.
  stepper_.inputs.make_room();
  Known known{reference_key(plan, run), {}};
  monitor_.whole_phase(WorkerPhase::reference, [&] {
    const auto buffers = with_field_buffers(run.buffers);
    const Computed computed = reference_result(plan, run);
    known.step_seconds = computed.step_seconds;
    for (const auto& [name, exact] : computed.outputs) {
      const Match match = criterion_of(plan, name).match;
      const Buffer& buffer = buffer_named(buffers, name);
      known.plain[name] = make_expected(plan, run, compared_buffer(match, buffer),
                                        compared_array(match, buffer, exact));
    }
  });
  if (known_.size() == most_kept_runs) known_.pop_back();
  return known_.emplace_front(std::move(known));
}

void Judge::with_resident(const Plan& plan, const std::function<void(Stepper&)>& work) {
  if (!plan.placement.end_to_end || !plan.placement.opencl) return work(stepper_);
  Stepper resident(resident_(), monitor_);
  work(resident);
}

Computed Judge::reference_result(const Plan& plan, const VerificationRun& run) {
  if (!run.expected.empty()) return {load_expected(plan, run)};
  if (plan.reference_launches.empty()) {
    const double start = now_seconds();
    Arrays outputs = reference_(plan, run, monitor_.progress(run.steps));
    return {std::move(outputs), (now_seconds() - start) / static_cast<double>(run.steps)};
  }
  Computed computed;
  try {
    with_resident(plan, [&](Stepper& stepper) {
      computed = outputs_after(stepper, reference_plan(plan, run), run);
    });
  } catch (const Error& error) {
    // A reference's fault says nothing of the kernel under test.
    fail(error.code() == Exit::wrong ? Exit::usage : error.code(), "in the reference {}: {}",
         plan.reference, error.what());
  }
  return computed;
}

Judgement Judge::judge(const Plan& plan, const VerificationRun& run, const std::string& occasion,
                       BufferReader& outputs, std::uint64_t print, ErrorSummary& errors) {
  if (run.kind == VerificationRun::Kind::checker)
    return monitor_.whole_phase(WorkerPhase::checker,
                                [&] { return run_checker(plan, run, outputs, errors); });
  bool copied = false;
  const auto free_device = [&] {
    if (!std::exchange(copied, true))
      outputs =
          monitor_.whole_phase(WorkerPhase::verification, [&] { return host_copy(outputs, plan); });
  };
  Known* known = find(plan, run);
  if (known == nullptr) {
    free_device();
    prepare(plan);
    known = &find_or_compute(plan, run);
  }
  const std::string judged = fmt::format("{} {} {}", print, occasion, bounds_text(plan));
  if (const auto same = known->passed.find(judged); same != known->passed.end()) {
    errors = same->second.second;
    return same->second.first;
  }
  const auto estimating = [&](const std::function<void(Stepper&)>& work) {
    free_device();
    monitor_.whole_phase(WorkerPhase::rounding, [&] { with_resident(plan, work); });
  };
  std::optional<std::optional<Arrays>> wide;
  std::optional<WideReference> wide_reference;
  const auto buffers = with_field_buffers(run.buffers);
  const BufferReader fills = initial_reader(run.buffers);
  const BufferReader actual = field_reader(plan, buffers, outputs);
  const BufferReader initial = field_reader(plan, buffers, fills);
  const BufferReader initial_start = initial_reader(run.buffers, 1);
  const FinishedRun finished{
      plan,
      run,
      buffers,
      occasion,
      actual,
      initial,
      initial_start,
      [&](const std::string& name) -> const Rounding* {
        if (plan.sources.empty()) return nullptr;
        // An estimate for files comes from the kernel under test, and holds for no other.
        const std::string subject = run.expected.empty() ? known->key : run_key(plan, run.steps);
        if (known->rounding_of != subject) {
          estimating([&](Stepper& stepper) {
            known->rounding = estimate_rounding(stepper, plan, run, known->plain);
          });
          known->rounding_of = subject;
        }
        return known->rounding.contains(name) ? &known->rounding.at(name) : nullptr;
      },
      [&](const std::string& name) -> const Array* {
        if (!wide)
          estimating([&](Stepper& stepper) {
            wide = wide_outputs(stepper, tested_plan(plan, run), run, Widening::reals);
          });
        return *wide ? &(*wide)->at(name) : nullptr;
      },
      [&]() -> const WideReference& {
        if (!wide_reference)
          estimating(
              [&](Stepper& stepper) { wide_reference = run_wide_reference(stepper, plan, run); });
        return *wide_reference;
      }};
  std::vector<Judgement> parts;
  monitor_.phase(WorkerPhase::verification, [&] {
    for (const auto& [name, expected] : known->plain)
      parts.push_back(judge_output(finished, name, expected, errors));
  });
  Judgement judgement = of_all_outputs(parts);
  if (judgement.grade <= Grade::proven && known->passed.size() < most_kept_judgements)
    known->passed[judged] = {judgement, errors};
  return judgement;
}

}  // namespace cldyno
