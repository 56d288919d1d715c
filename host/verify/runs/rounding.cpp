#include "verify/runs/rounding.hpp"

#include <cmath>

#include "support/text.hpp"

namespace cldyno {
namespace {

// Each pair of nudges has opposite signs, so that a value near a threshold is sure to cross it.
constexpr std::uint64_t nudge_pairs = 3;
constexpr double sensitivity_margin = 4;
constexpr double reference_error_margin = 2;
// A double-precision result that is further than this from the plain one computes something else,
// as when the code depends on sizeof(float).
constexpr double most_reference_error = 0.25;

// Returns the result of `work`, or nothing if the altered code fails. After a crash the device
// cannot be used, so that is the caller's to deal with.
template <class Work>
auto if_it_runs(Stepper& stepper, const Work& work) -> decltype(std::optional{work()}) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() == Exit::crashed) throw;
    stepper.inputs.release();  // its guard zones may have been written
    return std::nullopt;
  }
}

std::vector<double> doubles_of(const Array& array) {
  std::vector<double> values(static_cast<std::size_t>(count_of(array.shape)));
  load(array.scalar, array.at(0), 1, values);
  return values;
}

class RoundingEstimate {
 public:
  RoundingEstimate(Stepper& stepper, const Plan& plan, const VerificationRun& run,
                   const ExpectedOutputs& plain)
      : stepper_(stepper),
        plan_(plan),
        run_(run),
        buffers_(with_field_buffers(run.buffers)),
        from_file_(!run.expected.empty()),
        subject_(from_file_ ? tested_plan(plan, run) : reference_plan(plan, run)) {
    for (const auto& [name, expected] : plain) {
      const Buffer form = form_of(name);
      if (!derives_bound(plan, form, expected)) continue;
      outputs_[name].expected = expected;
      outputs_[name].bound.each = Array(Scalar::f64, expected.values.shape);
      terms_ = std::max(
          terms_, largest_input(buffers_) / static_cast<double>(count_of(expected.values.shape)));
    }
  }

  std::map<std::string, Rounding> make() {
    // A file cannot be run, so the kernel under test shows how sensitive the outputs are.
    const auto wide = from_file_ ? std::nullopt : if_it_runs(stepper_, [&] {
      return widened(stepper_, subject_, Widening::reals);
    });
    Arrays centre = wide ? rerun(*wide).value_or(Arrays()) : Arrays();
    const bool precise = !centre.empty() && std::ranges::all_of(outputs_, [&](const auto& output) {
      return is_plausible(output.first, centre);
    });
    if (wide && precise) subject_ = *wide;
    if (!precise) centre = rerun(subject_).value_or(Arrays());
    for (std::uint64_t nudge = 0; !centre.empty() && nudge < 2 * nudge_pairs; ++nudge) {
      if (const auto moved = rerun(nudged(nudge))) add_movement(centre, *moved);
    }
    for (auto& [name, output] : outputs_) {
      output.precise = precise || in_double_already(name);
      keep_exact_bound(name, output);
      if (precise) adopt(name, centre.at(name), output);
      finish_bound(name, output);
    }
    return outputs_;
  }

 private:
  [[nodiscard]] Buffer form_of(const std::string& name) const {
    return compared_buffer(criterion_of(plan_, name).match, buffer_named(buffers_, name));
  }

  [[nodiscard]] bool in_double_already(const std::string& name) const {
    const auto type = plan_.reference_types.find(name);
    return !from_file_ && type != plan_.reference_types.end() && type->second == Scalar::f64;
  }

  std::optional<Arrays> rerun(const Plan& plan) {
    auto arrays = if_it_runs(stepper_, [&] { return outputs_after(stepper_, plan, run_).outputs; });
    if (!arrays) return arrays;
    for (auto& [name, array] : *arrays)
      array = compared_array(criterion_of(plan_, name).match, buffer_named(buffers_, name), array);
    return arrays;
  }

  [[nodiscard]] Plan nudged(std::uint64_t number) const {
    Plan plan = subject_;
    const auto nudge = [&](Fill& fill, Scalar type) {
      if (!is_real(type)) return;
      fill.nudge =
          (number % 2 == 0 ? 1 : -1) * rounding_of_sum(fill.computed_as.value_or(type), terms_);
      fill.nudge_seed = number / 2;
    };
    for (Buffer& buffer : plan.buffers) {
      if (buffer.record.empty()) nudge(buffer.fill, buffer.type.scalar);
      for (Fill& fill : buffer.fill.fields)
        nudge(fill, find_named(buffer.fields, fill.field)->type.scalar);
    }
    return plan;
  }

  [[nodiscard]] bool is_plausible(const std::string& name, const Arrays& wide) const {
    const auto plain = doubles_of(outputs_.at(name).expected.values);
    const auto precise = doubles_of(wide.at(name));
    double errors = 0;
    double plains = 0;
    double precises = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (!std::isfinite(plain[i] - precise[i])) continue;
      errors += std::pow(plain[i] - precise[i], 2);
      plains += plain[i] * plain[i];
      precises += precise[i] * precise[i];
    }
    // A result that is nothing but rounding error vanishes in double precision.
    return std::sqrt(errors) <= most_reference_error * std::sqrt(precises) ||
           std::sqrt(precises) < 1e-6 * std::sqrt(plains);
  }

  void add_movement(const Arrays& centre, const Arrays& moved) {
    for (auto& [name, output] : outputs_) {
      const auto from = doubles_of(centre.at(name));
      const auto to = doubles_of(moved.at(name));
      auto* each = output.bound.each.memory.as<double>();
      for (std::size_t i = 0; i < from.size(); ++i) {
        if (std::isfinite(to[i] - from[i]))
          each[i] = std::max(each[i], sensitivity_margin * std::abs(to[i] - from[i]));
      }
    }
  }

  // So far the bound of each value holds only its sensitivity to the inputs.
  void keep_exact_bound(const std::string& name, Rounding& output) const {
    const Buffer form = form_of(name);
    const Array& each = output.bound.each;
    output.exact_bound =
        relative_bound(form, output.expected, precision_of(form.type.scalar).tolerance, run_.steps);
    output.exact_bound.each = Array(Scalar::f64, each.shape);
    std::copy(each.at(0), each.at(count_of(each.shape)), output.exact_bound.each.at(0));
  }

  // Takes the double-precision values as the expected ones, wherever both are ordinary numbers.
  void adopt(const std::string& name, const Array& wide, Rounding& output) const {
    const Buffer form = form_of(name);
    const auto precise = doubles_of(wide);
    auto values = doubles_of(output.expected.values);
    auto* each = output.bound.each.memory.as<double>();
    const double sentinel = sentinel_magnitude(form.type.scalar);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const bool ordinary = std::abs(values[i]) < sentinel && std::abs(precise[i]) < sentinel;
      if (!ordinary) continue;
      const double error = std::abs(values[i] - precise[i]);
      each[i] += reference_error_margin * error;
      output.reference_error += error * error;
      values[i] = precise[i];
    }
    output.reference_error = std::sqrt(output.reference_error);
    output.expected.values = Array(form.type.scalar, wide.shape);
    store(form.type.scalar, values, output.expected.values.at(0), 1);
  }

  void finish_bound(const std::string& name, Rounding& output) const {
    const Buffer form = form_of(name);
    const Array each = output.bound.each;
    output.bound = relative_bound(form, output.expected, rounding_of_sum(form.type.scalar, terms_),
                                  run_.steps);
    output.bound.each = each;
    if (!from_file_ || run_.is_tentative()) return;
    // A kernel with a race or an unstable formula must not widen its own bound without limit.
    const double most = stated_bound(plan_, form, output.expected, run_.steps).absolute;
    for (double& own :
         std::span(each.memory.as<double>(), static_cast<std::size_t>(count_of(each.shape))))
      own = std::min(own, most);
  }

  Stepper& stepper_;
  const Plan& plan_;
  const VerificationRun& run_;
  std::vector<Buffer> buffers_;  // the run's, and one for each of their fields
  bool from_file_;
  Plan subject_;      // what is run on the nudged inputs
  double terms_ = 1;  // how many input values there are for each output value
  std::map<std::string, Rounding> outputs_;
};

}  // namespace

double largest_input(const std::vector<Buffer>& buffers) {
  std::int64_t count = 0;
  for (const Buffer& buffer : buffers) {
    if (buffer.fields.empty()) count = std::max(count, count_of(buffer.file_shape()));
  }
  return static_cast<double>(count);
}

std::map<std::string, Rounding> estimate_rounding(Stepper& stepper, const Plan& plan,
                                                  const VerificationRun& run,
                                                  const ExpectedOutputs& plain) {
  return RoundingEstimate(stepper, plan, run, plain).make();
}

std::optional<Arrays> wide_outputs(Stepper& stepper, const Plan& plan, const VerificationRun& run,
                                   Widening widening) {
  const auto wide = if_it_runs(stepper, [&] { return widened(stepper, plan, widening); });
  if (!wide) return std::nullopt;
  return if_it_runs(stepper, [&] { return outputs_after(stepper, *wide, run).outputs; });
}

WideReference run_wide_reference(Stepper& stepper, const Plan& plan, const VerificationRun& run) {
  if (!run.expected.empty() || plan.sources.empty()) return {};
  const Plan reference = reference_plan(plan, run);
  const auto has = [&](Scalar type) {
    return std::ranges::any_of(reference.buffers, [&](const Buffer& buffer) {
      return buffer.on_device && buffer.record.empty() && buffer.type.scalar == type;
    });
  };
  // Code that only shifts and masks an int can match a wrong kernel by chance in 64 bits.
  const bool has_signed = has(Scalar::i32) && (run.may_overflow || !run.is_tentative());
  const auto widest = has_signed || has(Scalar::u32)
                          ? wide_outputs(stepper, reference, run, Widening::integers)
                          : std::nullopt;
  if (widest && run.may_overflow) return {*widest, *widest};
  const Arrays reals = wide_outputs(stepper, reference, run, Widening::reals).value_or(Arrays());
  return {widest.value_or(reals), reals};
}

}  // namespace cldyno
