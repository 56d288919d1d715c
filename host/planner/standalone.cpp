#include "planner/standalone.hpp"

#include "planner/arguments.hpp"
#include "planner/missing_values.hpp"
#include "planner/reference_kernel.hpp"
#include "planner/sequence.hpp"
#include "planner/standalone_buffer.hpp"
#include "planner/variables.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// A quick check of a kernel that nothing is known of should not stop early without need.
constexpr const char* quick_steps = "100";

class Completer {
 public:
  Completer(const Workload& open, const Configuration& setup)
      : done_{open, setup, {}, {}, {}}, missing_(setup) {
    done_.workload.open = false;
  }

  void add_launches(const std::vector<Entry>& entries, const Draft& draft, bool of_reference) {
    used_ += expressions_in(draft.launch);
    for (const Entry& entry : entries) std::ranges::for_each(entry.parameters, check_bindable);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const LaunchStep& step = draft.steps[i];
      missing_.check_geometry(step, draft.plan.launches[i], draft.scope);
      for (const Parameter& parameter : entries[i].parameters)
        add_argument(parameter, step, of_reference);
    }
  }

  Completion finish(const Draft& draft) {
    missing_.refuse();
    Workload& workload = done_.workload;
    for (const Formula* formula :
         {&workload.items, &workload.flops, &workload.bytes, &done_.setup.steps,
          &workload.verify.tolerance, &workload.verify.ulp})
      used_ += formula->text + "\n";
    add_other_variables();
    for (const std::string& name : workload.swap) need_buffer("--swap", name);
    for (const std::string& name : workload.verify.outputs) need_buffer("--outputs", name);
    choose_outputs(draft.reference != nullptr);
    workload.verify.steps = {quick_steps, {}};
    return done_;
  }

 private:
  void add_argument(const Parameter& parameter, const LaunchStep& step, bool of_reference) {
    const bool is_buffer = parameter.space == Parameter::Space::global ||
                           parameter.space == Parameter::Space::constant;
    const auto own = step.arguments.find(parameter.name);
    if (own != step.arguments.end() && !is_buffer) return;
    const std::string name = own != step.arguments.end() ? own->second.text : parameter.name;
    Workload& workload = done_.workload;
    if (is_buffer && of_reference) in_reference_.push_back(name);
    if (is_buffer && !parameter.read_only) written_.push_back(name);
    if (contains(done_.known, name)) return;
    done_.known.push_back(name);
    const auto bound = done_.setup.bindings.find(name);
    if (is_buffer) {
      const BufferSpec& buffer = workload.buffers.emplace_back(
          bare_buffer(name, parameter, done_.setup, step.global, done_.notices));
      if (!buffer.fill.text.starts_with('@')) used_ += buffer.fill.text + "\n";
    } else if (bound == done_.setup.bindings.end()) {
      missing_.add(parameter);
    } else {
      const auto type = parse_element_type(parameter.type);
      add_variable(name);
      // The default's kind says how a value is read.
      if (type && is_real(type->scalar)) workload.variables.back().value.text = "0.0";
    }
  }

  void add_variable(const std::string& name) {
    const Formula& value = done_.setup.bindings.at(name);
    done_.workload.variables.push_back({name, value, {}});
    if (!value.text.starts_with('@')) used_ += value.text + "\n";
  }

  // Those that are no arguments, but stand in expressions.
  void add_other_variables() {
    for (bool grew = true; grew;) {
      grew = false;
      for (const std::string& name : keys_of(done_.setup.bindings)) {
        if (contains(done_.known, name) || !mentions(used_, name)) continue;
        done_.known.push_back(name);
        add_variable(name);
        grew = true;
      }
    }
    for (const std::string& name : keys_of(done_.setup.bindings)) {
      if (contains(done_.known, name)) continue;
      done_.unused.push_back(name);
      done_.setup.bindings.erase(name);
    }
  }

  void need_buffer(const std::string& flag, const std::string& name) const {
    const auto known = names_of(done_.workload.buffers);
    if (!contains(known, name))
      fail(Exit::usage, "{}: there is no buffer '{}'{}", flag, name, suggestion(name, known));
  }

  // All that can be written; but what the reference does not take cannot be compared.
  void choose_outputs(bool has_reference) {
    Workload& workload = done_.workload;
    auto& outputs = workload.verify.outputs;
    const bool chosen = !outputs.empty();
    for (const std::string& name : outputs) {
      if (!has_reference && !workload.verify.expect.empty() &&
          !workload.verify.expect.contains(name))
        fail(Exit::usage,
             "--outputs names {0}, but there is nothing to compare it with; add --expect {0}=FILE, "
             "or --reference",
             name);
    }
    for (BufferSpec& buffer : workload.buffers) {
      const bool swapped = contains(workload.swap, buffer.name);
      if (!swapped && !contains(written_, buffer.name)) continue;
      if (!chosen && (!has_reference || swapped || contains(in_reference_, buffer.name))) {
        outputs.push_back(buffer.name);
      } else if (!chosen) {
        done_.notices.push_back(
            fmt::format("{} is not compared, since the reference does not take it", buffer.name));
      }
      buffer.scratch = !contains(outputs, buffer.name);
    }
    if (has_reference && outputs.empty()) {
      fail(Exit::usage,
           "the kernel and the reference write no buffer of one name, so there is nothing to "
           "compare; "
           "give their arguments the same names");
    }
  }

  Completion done_;
  MissingValues missing_;
  std::string used_;  // every expression so far
  std::vector<std::string> written_, in_reference_;
};

}  // namespace

Completion complete_workload(const Workload& open, const Configuration& setup,
                             const std::vector<Signature>& signatures, Draft& draft) {
  Completer completer(open, setup);
  completer.add_launches(choose_entries(setup, signatures, draft), draft, false);
  if (draft.reference)
    completer.add_launches(choose_reference_entries(signatures, draft), draft.reference->draft,
                           true);
  return completer.finish(draft);
}

}  // namespace cldyno
