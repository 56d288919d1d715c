// Telling the recorder which launches a replacement applies to, and how to launch it for each.
#include "features/record/replace/replacement.hpp"

#include <cmath>
#include <random>

#include "model/build_options.hpp"
#include "planner/arguments/arguments.hpp"
#include "planner/launch/parameters.hpp"
#include "recorder/check_format.hpp"
#include "recorder/log_format.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using recorder::Entries;

recorder::Geometry captured_geometry(const CaptureManifest& manifest) {
  recorder::Geometry geometry{manifest.global.size(), {}, {}, {}};
  std::ranges::copy(manifest.global, geometry.global.begin());
  std::ranges::copy(manifest.local, geometry.local.begin());
  std::ranges::copy(manifest.offset, geometry.offset.begin());
  return geometry;
}

// A struct is read as 32-bit integers, and a half as a 16-bit one.
recorder::ValueType value_type_of(const CaptureManifest::Argument& argument) {
  if (argument.value.empty()) return {};
  const auto type = parse_element_type(argument.type);
  if (!type) return {4, static_cast<std::uint32_t>((argument.extent + 3) / 4), 0, 1};
  const bool is_signed = visit_scalar(type->scalar, []<class T>(T) { return std::is_signed_v<T>; });
  return {static_cast<std::uint32_t>(size_of(type->scalar)),
          static_cast<std::uint32_t>(type->lanes),
          is_real(type->scalar) && type->scalar != Scalar::f16 ? 1U : 0U, is_signed ? 1U : 0U};
}

// Returns the shape that the recorder finds for this argument of the captured launch.
recorder::ArgumentShape shape_of(const Plan& original, const CaptureManifest& manifest,
                                 std::size_t index) {
  const auto& arguments = original.launches.front().arguments;
  recorder::ArgumentShape shape{};
  shape.bytes = static_cast<std::uint64_t>(manifest.arguments[index].extent);
  if (const auto* sampler = std::get_if<ImageSampler>(&arguments[index].content)) {
    shape.is_sampler = 1;
    shape.addressing = static_cast<std::uint64_t>(sampler->addressing);
    shape.is_linear = sampler->linear ? 1 : 0;
    shape.is_normalised = sampler->normalised ? 1 : 0;
  }
  const auto* passed = std::get_if<Argument::BufferName>(&arguments[index].content);
  if (passed == nullptr) return shape;
  const auto first = std::ranges::find_if(arguments, [&](const Argument& other) {
    return other.buffer() != nullptr && *other.buffer() == passed->name;
  });
  shape.region = 1 + static_cast<std::uint64_t>(first - arguments.begin());
  shape.offset = static_cast<std::uint64_t>(passed->offset_bytes);
  if (passed->image == ImageKind::none) return shape;
  const Buffer& image = buffer_named(original.buffers, passed->name);
  shape.bytes = static_cast<std::uint64_t>(image.bytes());
  shape.channel_order = image.image_format().order_code();
  shape.channel_type = image.image_format().type_code();
  shape.pixels = {1, 1, 1};
  std::ranges::reverse_copy(image.layout.shape, shape.pixels.begin());
  return shape;
}

// A Translator turns the header's expressions into ones that the recorder computes for each launch.
// In those, v3 is the value of argument 3, and b3 is the size of its memory.
class Translator {
 public:
  explicit Translator(const Replacement& replacement)
      : arguments_(replacement.manifest.arguments),
        symbols_(replacement.execution.prepared().symbols) {
    const Prepared& prepared = replacement.execution.prepared();
    Bindings values = all_bindings(prepared.configuration);
    std::erase_if(
        values, [&](const auto& value) { return !prepared.plan.variables.contains(value.first); });
    values.insert(prepared.launch.defines.begin(), prepared.launch.defines.end());
    const Bindings& formulas = prepared.configuration.workload->formulas;
    values.insert(formulas.begin(), formulas.end());
    for (const auto& [name, value] : values) {
      if (value.valid_expression() != nullptr && find_named(arguments_, name) == nullptr)
        formulas_[name] = value;
    }
  }

  Expression translated(const Value& value) {
    Expression expression = expand_names(value, formulas_);
    const auto names = names_in(expression);
    located(value.origin(), [&] { rename(expression, names); });
    return fold(expression, [](auto&) { return std::nullopt; });
  }

  // Returns whether the value depends on a launch's arguments. Text such as `float` does not.
  bool varies(const Value& value) {
    const auto is_known = [&](const std::string& name) { return symbols_.scope.has(name); };
    return value.valid_expression() != nullptr &&
           std::ranges::all_of(names_in(expand_names(value, formulas_)), is_known) &&
           !names_in(translated(value)).empty();
  }

  std::set<std::string> conditions;

 private:
  void rename(Expression& expression, const std::vector<std::string>& names) {
    for (Expression& argument : expression.arguments) rename(argument, names);
    if (expression.kind != Expression::Kind::name || !contains(names, expression.name)) return;
    const std::string name = expression.name;
    const auto* argument = find_named(arguments_, owner_of(name));
    if (argument != nullptr && argument->name == name) {
      expression.name = fmt::format("v{}", argument - arguments_.data());
      return;
    }
    if (argument != nullptr && (name.ends_with(".min") || name.ends_with(".max")))
      fail(Exit::usage,
           "{} depends on the data, so it cannot be made to hold for each launch; test it in the "
           "kernel",
           name);
    // A name such as x.count holds for buffers of the captured size.
    if (argument != nullptr)
      conditions.insert(fmt::format("b{} == {}", argument - arguments_.data(), argument->extent));
    expression = {Expression::Kind::number, symbols_.scope.value(name), {}, {}};
  }

  const std::vector<CaptureManifest::Argument>& arguments_;
  Symbols symbols_;
  Bindings formulas_;
};

class SettingsWriter {
 public:
  explicit SettingsWriter(const Replacement& replacement)
      : replacement_(replacement),
        manifest_(replacement.manifest),
        prepared_(replacement.execution.prepared()),
        launch_(replacement.launch()),
        translator_(replacement) {}

  Entries write() {
    const Device& device = replacement_.execution.device();
    settings_.add("kernel", manifest_.kernel).add("entry", launch_.entry);
    settings_.add("identity", manifest_.program)
        .add("device", device.name + "\n" + device.platform);
    for (const auto& [path, hash] : manifest_.includes)
      settings_.add("include", Entries().add("path", path).add("hash", hash));
    const Program& code = replacement_.execution.build.code.front();
    settings_.add("binary", code.payload.str()).add("options", options_for_binary(code));
    add_arguments();
    add_parameters();
    add_geometry();
    add_conditions();
    add_schedule();
    return settings_;
  }

 private:
  static Entries computed(const Expression& expression) {
    return Entries().add("expression", to_text(expression));
  }

  void add_arguments() {
    const auto& original = replacement_.original;
    if (original) settings_.add("verified", "");
    for (std::size_t i = 0; i < manifest_.arguments.size(); ++i) {
      const CaptureManifest::Argument& argument = manifest_.arguments[i];
      Entries entries;
      entries.add_struct("type", value_type_of(argument));
      entries.add("bytes", from_hexadecimal(argument.value));
      if (original) entries.add_struct("shape", shape_of(original->plan(), manifest_, i));
      if (argument.type == "pointer" || argument.type.starts_with("image"))
        entries.add("memory", "");
      // A kernel that has dropped a value may have the captured one built in.
      if (!argument.value.empty() && find_named(launch_.arguments, argument.name) == nullptr)
        entries.add("pinned", "");
      settings_.add("argument", entries);
    }
  }

  [[nodiscard]] Value local_count(const std::string& name) const {
    const Bindings& own = prepared_.steps.front().arguments;
    const Bindings& shared = prepared_.symbols.argument_only;
    const Value value = own.contains(name) ? own.at(name) : Value(name, name);
    return (shared.contains(value.spelling()) ? shared.at(value.spelling()) : value)
        .local_count()
        .value_or(Value());
  }

  // The twin's parameters get the application's arguments of the same names.
  void add_parameters() {
    for (const Argument& argument : launch_.arguments) {
      const auto* given = find_named(manifest_.arguments, argument.name);
      const auto place = static_cast<std::uint64_t>(given - manifest_.arguments.data());
      Entries entries;
      entries.add("argument", place);
      const std::int64_t bytes = argument.local_bytes();
      const Value count = bytes != 0 ? local_count(argument.name) : Value();
      if (count && translator_.varies(count)) {
        Scope scope = prepared_.symbols.scope;
        entries.add("expression", fmt::format("{} * {}", to_text(translator_.translated(count)),
                                              bytes / scope.evaluate(count).integer()));
      } else if (count && (bytes != given->extent || !count.literal())) {
        entries.add("expression", std::to_string(bytes));
        translator_.conditions.insert(fmt::format("b{} == {}", place, given->extent));
      }
      settings_.add("parameter", entries);
    }
  }

  // Sizes that are still the captured numbers follow the application's. A size that is a parameter
  // may be compiled into the kernel, so it does not, even if it has the same value.
  bool add_sizes(std::uint64_t member, const std::vector<Value>& values, const Shape& own,
                 const Shape& captured) {
    const auto is_literal = [](const Value& size) { return size.literal().has_value(); };
    if (own == captured && std::ranges::all_of(values, is_literal)) return false;
    Entries sizes;
    sizes.add("member", member);
    const bool varies =
        std::ranges::any_of(values, [&](const Value& size) { return translator_.varies(size); });
    // Fixed sizes of its own say nothing about launches that have other sizes than the captured.
    if (!varies) sizes.add("pinned", "");
    for (std::size_t axis = 0; axis < (varies ? values.size() : own.size()); ++axis) {
      const bool follows = varies && own.size() == captured.size() && axis < own.size() &&
                           own[axis] == captured[axis] && is_literal(values[axis]);
      sizes.add("axis", follows ? Entries()
                                : computed(varies ? translator_.translated(values[axis])
                                                  : Value(Number(own[axis]), {}).expression()));
    }
    settings_.add("sizes", sizes);
    return true;
  }

  void add_geometry() {
    const LaunchStep& step = prepared_.steps.front();
    settings_.add_struct("geometry", captured_geometry(manifest_));
    const std::array is_own{add_sizes(0, step.global, launch_.global, manifest_.global),
                            add_sizes(1, step.local, launch_.local, manifest_.local),
                            add_sizes(2, step.offset, launch_.offset, manifest_.offset)};
    if (contains(is_own, true)) settings_.add("own_axes", launch_.global.size());
  }

  void add_conditions() {
    std::vector<Value> required = prepared_.launch.require;
    for (const Rule& rule : prepared_.configuration.workload->rules) {
      if (!rule.only_warns) required.push_back(rule.condition);
    }
    for (const Value& condition : required) {
      if (translator_.varies(condition))
        translator_.conditions.insert(to_text(translator_.translated(condition)));
    }
    // A macro that was computed from arguments must come to the value that was compiled in.
    Scope scope = prepared_.symbols.scope;
    for (const auto& [name, value] : prepared_.launch.defines) {
      if (!contains(prepared_.unread_defines, name) && translator_.varies(value))
        translator_.conditions.insert(fmt::format(
            "{} == {}", to_text(translator_.translated(value)), scope.evaluate(value).text()));
    }
    for (const std::string& condition : translator_.conditions)
      settings_.add("condition", Entries().add("expression", condition));
  }

  void add_schedule() {
    constexpr double cheap_check_seconds = 0.005;
    constexpr double copied_bytes_per_second = 5e8;
    constexpr double extra_share = 0.01;
    constexpr double most_extra_checks = 8;
    const ReplacementHistory& history = replacement_.history;
    if (!history.verification) return;
    // The estimate never changes, so that a later run finds the same launches to have passed.
    double check_seconds =
        history.verification->seconds_before + history.verification->seconds_after;
    for (const Buffer& buffer : prepared_.plan.buffers)
      check_seconds += static_cast<double>(buffer.bytes()) / copied_bytes_per_second;
    settings_.add_struct("spacing", std::sqrt(std::max(1.0, check_seconds / cheap_check_seconds)));
    settings_.add_structs("passed", std::vector(history.passed.begin(), history.passed.end()));
    if (!manifest_.inputs.empty()) settings_.add("inputs", manifest_.inputs);
    settings_.add("last_launch", static_cast<std::uint64_t>(history.last_run.launches != 0
                                                                ? history.last_run.launches
                                                                : manifest_.launches));

    // The hash of the uploads can miss a change of data, so a later run checks a few new launches.
    const auto& [launches, wall_seconds, seconds_per_check] = history.last_run;
    if (seconds_per_check <= 0 || launches <= 0) return;
    std::vector<std::uint64_t> extra(static_cast<std::size_t>(
        std::min({most_extra_checks, extra_share * wall_seconds / seconds_per_check,
                  extra_share * static_cast<double>(launches)})));
    std::random_device random;
    for (std::uint64_t& number : extra)
      number = 1 + random() % static_cast<std::uint64_t>(launches);
    settings_.add_structs("extra_launches", extra);
  }

  const Replacement& replacement_;
  const CaptureManifest& manifest_;
  const Prepared& prepared_;
  const Launch& launch_;
  Translator translator_;
  Entries settings_;
};

}  // namespace

Entries recorder_settings(const Replacement& replacement, std::size_t index) {
  return SettingsWriter(replacement).write().add("index", index);
}

}  // namespace cldyno
