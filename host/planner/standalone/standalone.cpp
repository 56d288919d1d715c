#include "planner/standalone/standalone.hpp"

#include "planner/arguments/arguments.hpp"
#include "planner/launch/reference_kernel.hpp"
#include "planner/launch/sequence.hpp"
#include "planner/standalone/guessed_buffers.hpp"
#include "planner/standalone/missing_values.hpp"
#include "source/program_code.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

class Completer {
 public:
  explicit Completer(const Configuration& open)
      : done_{open, {}, {}}, workload_(*open.workload), missing_(open) {
    workload_.open = false;
  }

  // Finds what the files say about other arguments than their own.
  void survey(const std::vector<Entry>& entries, const Program& program) {
    std::vector<Parameter> parameters;
    for (const Entry& entry : entries) append(parameters, entry.parameters);
    for (Parameter& parameter : parameters) {
      if (const auto alias = pointer_value(parameter, {}, done_.configuration.bindings).alias())
        parameter.name = alias->first;
    }
    if (std::ranges::any_of(parameters, &Parameter::points_to_bytes))
      implied_types_ =
          implied_types(done_.configuration, parameters, ProgramCode(program), done_.notices);
    for (const Parameter& parameter : parameters) {
      if (parameter.is_image() && !usual_format_)
        usual_format_ = given_format(parameter.name, parameter, done_.configuration);
    }
  }

  void add_launches(const std::vector<Entry>& entries, const Prepared& prepared,
                    bool of_reference) {
    append(used_, values_in(prepared.launch));
    for (const Entry& entry : entries) std::ranges::for_each(entry.parameters, check_bindable);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const LaunchStep& step = prepared.steps[i];
      missing_.check_geometry(step, prepared.plan.launches[i], prepared.symbols.scope);
      for (const Parameter& parameter : entries[i].parameters) {
        const std::size_t known = workload_.buffers.size();
        add_argument(parameter, step, of_reference);
        if (parameter.is_image() && workload_.buffers.size() > known)
          suit_format(prepared.plan.programs[prepared.plan.launches[i].program], entries[i].name,
                      parameter, workload_.buffers.back());
      }
    }
    // A buffer that is only passed through an alias has the alias's type.
    for (const auto& [name, parameter, global] : std::exchange(aliased_, {})) {
      if (done_.configuration.bindings.contains(name)) add_buffer(name, parameter, global);
    }
  }

  Completion finish(bool has_reference) {
    missing_.refuse();
    for (const Value* value :
         {&workload_.items, &workload_.flops, &workload_.bytes, &done_.configuration.steps,
          &workload_.verify.tolerance, &workload_.verify.ulp})
      used_.push_back(*value);
    append(used_, values_of(workload_.verify.rtol));
    append(used_, values_of(workload_.verify.atol));
    add_other_variables();
    resolve_aliases();
    const auto buffers = names_of(workload_.buffers);
    for (const std::string& name : workload_.swap) check_known(name, buffers, "buffer", "--swap");
    for (const std::string& name : workload_.verify.outputs)
      check_known(name, buffers, "buffer", "--outputs");
    choose_outputs(has_reference);
    done_.configuration.workload = std::make_shared<Workload>(workload_);
    return done_;
  }

 private:
  void add_argument(const Parameter& parameter, const LaunchStep& step, bool of_reference) {
    const Bindings& bindings = done_.configuration.bindings;
    const auto own = step.arguments.find(parameter.name);
    if (own != step.arguments.end() && !parameter.takes_buffer()) return;
    const std::string name = own != step.arguments.end() ? own->second.spelling() : parameter.name;
    if (parameter.takes_buffer()) {
      const Value value = pointer_value(parameter, step, bindings);
      const auto alias = value.alias();
      const std::string& buffer = alias ? alias->first : name;
      if (of_reference && !value.is_null()) in_reference_.push_back(buffer);
      if (!parameter.read_only && !value.is_null()) written_.push_back(buffer);
      if (!parameter.write_only) read_.push_back(buffer);
      if (alias) add_alias(value, buffer, parameter, step.global);
      if (!alias && !value.is_null()) return add_buffer(name, parameter, step.global);
      if (!bindings.contains(name)) return;
    }
    if (contains(done_.use.known, name)) return;
    done_.use.known.push_back(name);
    if (bindings.contains(name)) {
      const auto type = parse_element_type(parameter.type);
      add_variable(name, type && is_real(type->scalar));
    } else if (!parameter.is_sampler()) {
      missing_.add(parameter);
    }
  }

  void add_alias(const Value& alias, const std::string& buffer, const Parameter& parameter,
                 const std::vector<Value>& global) {
    const Bindings& bindings = done_.configuration.bindings;
    if (bindings.contains(buffer) && (bindings.at(buffer).alias() || bindings.at(buffer).is_null()))
      fail_at(alias.origin(), "{} is {}, and no buffer of its own; name the buffer itself", buffer,
              bindings.at(buffer).spelling());
    aliased_.emplace_back(buffer, parameter, global);
  }

  void add_buffer(const std::string& name, const Parameter& parameter,
                  const std::vector<Value>& global) {
    if (contains(done_.use.known, name)) return;
    done_.use.known.push_back(name);
    const auto viewed_as =
        implied_types_.contains(name) ? std::optional(implied_types_.at(name)) : std::nullopt;
    const BufferSpec& buffer = workload_.buffers.emplace_back(
        parameter.is_image() ? standalone_image(name, parameter, done_.configuration, global,
                                                usual_format_, done_.notices)
                             : standalone_buffer(name, parameter, done_.configuration, global,
                                                 viewed_as, done_.notices));
    if (buffer.fill.file() == nullptr) used_.push_back(buffer.fill);
    // A count of arrays is in the shape now, and would not agree with the count of elements.
    if (contains(parameter.type, '[') && buffer.fill.count())
      done_.configuration.bindings[name] = buffer.fill.without_count();
  }

  void suit_format(const Program& program, const std::string& entry, const Parameter& parameter,
                   BufferSpec& image) {
    const auto format = suitable_format(ProgramCode(program).uses_of(entry, parameter.name),
                                        image.format.value_or(ImageFormat()));
    if (!format || done_.configuration.kernel.images.contains(image.name)) return;
    image.format = format;
    image.type = format->element();
    done_.notices.push_back(fmt::format(
        "the image {} gets the format {} instead, to suit the functions that {} calls on it",
        image.name, format->text(), entry));
  }

  // An alias of a whole buffer may stand for it wherever an option names a buffer.
  void resolve_aliases() {
    VerifySpec& verify = workload_.verify;
    for (const auto& [name, value] : done_.configuration.bindings) {
      const auto alias = value.alias();
      if (!alias) continue;
      if (alias->second && (contains(verify.outputs, name) || verify.expect.contains(name) ||
                            contains(done_.configuration.saves, name, &Save::buffer)))
        fail(Exit::usage,
             "{0} is a view into {1}, which is compared and saved whole; name {1} instead", name,
             alias->first);
      std::ranges::replace(verify.outputs, name, alias->first);
      for (Save& save : done_.configuration.saves)
        save.buffer = save.buffer == name ? alias->first : save.buffer;
      const auto rename = [&, &name = name](auto& by_buffer) {
        if (const auto node = by_buffer.extract(name)) by_buffer[alias->first] = node.mapped();
      };
      rename(verify.expect);
      rename(verify.rtol);
      rename(verify.atol);
      rename(verify.match);
      if (!alias->second) std::ranges::replace(workload_.swap, name, alias->first);
    }
  }

  void add_variable(const std::string& name, bool real) {
    const Value& value = done_.configuration.bindings.at(name);
    workload_.variables.push_back(real ? Variable{name, {}, {}, VariableType::real}
                                       : variable_with_default(name, value));
    if (value.file() == nullptr) used_.push_back(value);
  }

  // Adds the bindings that are no arguments, but that expressions use.
  void add_other_variables() {
    for (bool grew = true; grew;) {
      grew = false;
      for (const std::string& name : keys_of(done_.configuration.bindings)) {
        if (contains(done_.use.known, name) || !any_mentions(used_, name)) continue;
        done_.use.known.push_back(name);
        add_variable(name, false);
        grew = true;
      }
    }
    for (const std::string& name : keys_of(done_.configuration.bindings)) {
      if (contains(done_.use.known, name)) continue;
      done_.use.unused.push_back(name);
      done_.configuration.bindings.erase(name);
    }
  }

  // Every buffer that can be written is an output, unless the reference does not take it.
  void choose_outputs(bool has_reference) {
    auto& outputs = workload_.verify.outputs;
    const bool chosen = !outputs.empty();
    for (const std::string& name : outputs) {
      if (!has_reference && workload_.verify.checker.empty() && workload_.verify.function.empty() &&
          !workload_.verify.expect.empty() && !workload_.verify.expect.contains(name))
        fail(Exit::usage,
             "--outputs names {0}, but there is nothing to compare it with; add --expect {0}=FILE, "
             "or --reference",
             name);
    }
    for (BufferSpec& buffer : workload_.buffers) {
      const bool swapped = contains(workload_.swap, buffer.name);
      buffer.write_only = !swapped && !contains(read_, buffer.name);
      if (!swapped && !contains(written_, buffer.name)) continue;
      if (!chosen && (!has_reference || swapped || contains(in_reference_, buffer.name))) {
        outputs.push_back(buffer.name);
      }
      if (!chosen) note_if_left_out(buffer.name, has_reference);
      buffer.scratch = !contains(outputs, buffer.name);
    }
    if (has_reference && outputs.empty()) {
      fail(Exit::usage,
           "the kernel and the reference write no buffer of one name, so there is nothing to "
           "compare; give their arguments the same names");
    }
  }

  void note_if_left_out(const std::string& name, bool has_reference) {
    const VerifySpec& verify = workload_.verify;
    if (verify.expect.contains(name) || !verify.checker.empty() || !verify.function.empty()) return;
    if (has_reference ? contains(verify.outputs, name) : verify.expect.empty()) return;
    done_.notices.push_back(
        fmt::format("{} is not compared, since {}", name,
                    has_reference ? "the reference does not take it" : "no --expect names it"));
  }

  Completion done_;
  Workload workload_;
  MissingValues missing_;
  std::vector<Value> used_;  // every expression so far
  std::vector<std::string> read_, written_, in_reference_;
  std::vector<std::tuple<std::string, Parameter, std::vector<Value>>> aliased_;
  std::map<std::string, Scalar> implied_types_;
  std::optional<ImageFormat> usual_format_;
};

}  // namespace

Completion complete_standalone(Prepared open, const std::vector<Signature>& signatures) {
  Completer completer(open.configuration);
  const auto entries = choose_entries(open.configuration.kernel, signatures, open.steps, open.plan);
  completer.survey(entries, open.plan.programs.front());
  completer.add_launches(entries, open, false);
  if (open.reference) {
    Prepared reference = *open.reference;
    const auto own = choose_reference_entries(
        reference.configuration, std::span(signatures).subspan(open.first_reference_program),
        entries.front().name, reference.steps, reference.plan);
    completer.add_launches(own, reference, true);
  }
  return completer.finish(open.reference != nullptr);
}

}  // namespace cldyno
