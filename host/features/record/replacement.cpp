// From an edited or tuned capture to the replacement that the recorder launches.

#include "engine/measure/measurements.hpp"
#include "features/check/check.hpp"
#include "features/record/capture.hpp"
#include "features/record/capture_manifest.hpp"
#include "recorder/log_format.hpp"
#include "source/includes.hpp"
#include "source/program_code.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

recorder::Geometry geometry_from(const Shape& global, const Shape& local, const Shape& offset) {
  recorder::Geometry geometry{global.size(), {}, {}, {}};
  std::ranges::copy(global, geometry.global.begin());
  std::ranges::copy(local, geometry.local.begin());
  std::ranges::copy(offset, geometry.offset.begin());
  return geometry;
}

class ReplacementMaker {
 public:
  ReplacementMaker(const CaptureManifest& manifest, const Execution& verified)
      : manifest_(manifest), execution_(verified), plan_(verified.plan()) {
    if (plan_.launches.size() != 1 || plan_.steps != 1 || !plan_.launches.front().piece.empty() ||
        plan_.programs.front().route != Route::source)
      fail(
          Exit::usage,
          "a replacement is one launch of a kernel from source; leave out [[launch]], steps, piece "
          "and precompiled files");
    for (const LaunchStep& step : verified.prepared().steps) {
      for (const auto* sizes : {&step.global, &step.local, &step.offset}) append(sizes_, *sizes);
    }
  }

  Replacement make(const std::filesystem::path& scratch) {
    const Launch& launch = plan_.launches.front();
    const Device& device = execution_.device();
    settings_.add("kernel", manifest_.kernel).add("entry", launch.entry);
    settings_.add("identity", manifest_.program)
        .add("device", device.name + "\n" + device.platform);
    add_code(scratch);
    const auto captured = geometry_from(manifest_.global, manifest_.local, manifest_.offset);
    const auto own = geometry_from(launch.global, launch.local, launch.offset);
    const bool resizes_local_memory = add_parameters(launch);
    // A size that is a parameter may be compiled into the kernel, even if it has the same value.
    const bool is_pinned =
        own != captured || resizes_local_memory ||
        !std::ranges::all_of(sizes_, [](const Value& size) { return size.literal().has_value(); });
    std::string summary = "is ok on " + device.name;
    if (const auto& params = execution_.description().params; !params.empty())
      summary += " with " + join(assignments(params), " ");
    add_requirements(launch, is_pinned);
    if (is_pinned) {
      settings_.add_struct("geometry", own).add_struct("verified_geometry", captured);
      summary += fmt::format(
          "; it has a geometry of its own, so it applies only to launches of {} "
          "with buffers of the captured sizes",
          crossed(manifest_.global));
    }
    return {{}, manifest_.kernel, settings_, summary};
  }

 private:
  // Drivers look for includes in the application's current folder too. So the twin gets copies of
  // the verified ones, under names that nothing else has.
  void add_code(const std::filesystem::path& scratch) {
    const Program& program = plan_.programs.front();
    const IncludeSearch search = include_search(program);
    IncludeCollector collector(program.source_hash + "_");
    settings_.add("source", collector.add_part(translation_unit(program), search));
    if (!collector.files.empty() && scratch.string().find_first_of(" \t\"'\\") != std::string::npos)
      fail(Exit::environment,
           "drivers cannot include files from {}; set TMPDIR to a path without spaces or quotes",
           scratch.string());
    for (const auto& [path, file] : collector.files) write_file(scratch / file.name, file.text);
    // Some drivers print warnings, which would change the application's output.
    settings_.add("options",
                  fmt::format("-w{}{} {}", program.flush_denormals ? " -cl-denorms-are-zero" : "",
                              collector.files.empty() ? "" : " -I " + scratch.string(),
                              join(search.options.others, " ")));
    for (const auto& [path, hash] : manifest_.includes)
      settings_.add("include", recorder::Entries().add("path", path).add("hash", hash));
  }

  // The twin's parameters get the application's arguments of the same names. This returns whether
  // one of them gets another amount of local memory.
  bool add_parameters(const Launch& launch) {
    const Entry& entry = *find_named(execution_.build.signatures.front(), launch.entry);
    bool resizes = false;
    for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
      const Parameter& parameter = entry.parameters[i];
      const auto* given = find_named(manifest_.arguments, parameter.name);
      if (given == nullptr)
        fail(Exit::usage, "the application passes no argument '{}'; use a macro for a new value",
             parameter.name);
      if (given->type != argument_type(parameter))
        fail(Exit::usage, "the application passes {} as {}, and not as {}; declare it as it was",
             parameter.name, given->type, argument_type(parameter));
      check_value(parameter, launch.arguments[i], *given);
      recorder::Entries entries;
      entries.add("argument", static_cast<std::uint64_t>(given - manifest_.arguments.data()));
      if (const std::int64_t bytes = launch.arguments[i].local_bytes();
          bytes != 0 && bytes != given->extent) {
        entries.add("local_bytes", static_cast<std::uint64_t>(bytes));
        resizes = true;
      }
      settings_.add("parameter", entries);
    }
    return resizes;
  }

  // The kernel will get the application's value, so that is the one that must have been verified.
  static void check_value(const Parameter& parameter, const Argument& verified,
                          const CaptureManifest::Argument& given) {
    if (parameter.space != Parameter::Space::value) return;
    const auto bytes = verified.bytes_in(0);
    const auto type = parse_element_type(parameter.type);
    // The fourth slot of three lanes is padding.
    const auto digits = type ? static_cast<std::size_t>(2 * size_of(type->scalar) * type->lanes)
                             : std::string::npos;
    if (hexadecimal(std::string(bytes.begin(), bytes.end())).substr(0, digits) !=
        given.value.substr(0, digits))
      fail(Exit::usage,
           "{} has another value in workload.toml than the application passes; restore it, and use "
           "a macro for a new value",
           parameter.name);
  }

  // A kernel that has dropped an argument may have its captured value built in.
  void add_requirements(const Launch& launch, bool is_pinned) {
    for (std::size_t i = 0; i < manifest_.arguments.size(); ++i) {
      const auto& [name, type, extent, value, alias_of] = manifest_.arguments[i];
      recorder::Entries entries;
      entries.add("argument", i);
      if (type == "pointer") {
        const auto* first = find_named(manifest_.arguments, alias_of.empty() ? name : alias_of);
        settings_.add("requirement",
                      recorder::Entries(entries).add(
                          "same_as", first != nullptr ? static_cast<std::size_t>(
                                                            first - manifest_.arguments.data())
                                                      : i));
      }
      if (!value.empty() &&
          (find_named(launch.arguments, name) == nullptr || any_mentions(sizes_, name))) {
        settings_.add("requirement", entries.add("bytes", from_hexadecimal(value)));
      } else if (is_pinned) {
        settings_.add("requirement", entries.add("extent", static_cast<std::uint64_t>(extent)));
      }
    }
  }

  const CaptureManifest& manifest_;
  const Execution& execution_;
  const Plan& plan_;
  std::vector<Value> sizes_;  // the expressions of the geometry
  recorder::Entries settings_;
};

// Local memory that is sized for the application's work-group may be too small for another.
void check_local_memory(Session& session, const Execution& execution, Replacement& replacement) {
  constexpr double budget_seconds = 3;
  const Plan& plan = execution.plan();
  if (!replacement.settings.has("geometry")) return;
  const ProgramCode code(plan.programs.front());
  if (!code.words().contains("__local") && !code.words().contains("local")) return;
  Execution simulated = execution;
  const auto found =
      find_program("oclgrind").empty() ? std::nullopt : inspect(session, simulated, budget_seconds);
  if (!found) {
    replacement.summary +=
        "; its local memory was not checked for overflow, which needs Oclgrind and a "
        "kernel that it can run";
    return;
  }
  for (const Fault& fault : found->faults) {
    if (fault.overflows_local_memory())
      fail(Exit::wrong,
           "the simulator finds {}, at {}:{}; size local memory by the work-group, as in "
           "\"local:LX\" in workload.toml",
           fault.message, fault.place.file, fault.place.line);
  }
}

void require_ok(const Execution& execution) {
  execution.throw_if_failed();
  if (execution.status() == Status::ok) return;
  fail(Exit::unproven, "it is unverified{}; capture a launch whose results can show a mistake",
       execution.message().empty() ? "" : ", since " + execution.message());
}

}  // namespace

std::vector<Replacement> verified_replacements(Session& session, const RecordOptions& options,
                                               const std::string& folder,
                                               const std::filesystem::path& scratch) {
  const CaptureManifest manifest = read_manifest(folder);
  const auto devices = options.devices.empty()
                           ? std::vector{device_like(session, manifest.device, manifest.platform)}
                           : choose_devices(session.runner.devices(), options.devices);
  std::vector<Replacement> replacements;
  session.stage = "verifying " + folder;
  for (const Device& device : devices) {
    Experiment experiment = capture_experiment(folder, options.timeout_seconds);
    const bool tuned = options.use_tuned && use_winner(folder, device, experiment);
    try {
      Execution execution = ready_capture(session, experiment, device);
      verify(session, execution, true);
      require_ok(execution);
      replacements.push_back(ReplacementMaker(manifest, execution).make(scratch));
      replacements.back().folder = folder;
      check_local_memory(session, execution, replacements.back());
    } catch (const Error& error) {
      throw error.prefixed(
          fmt::format("the replacement {} is refused{}, and the application was not run: ", folder,
                      tuned ? " with the values of its tuned.toml, which --no-tuned ignores" : ""));
    }
  }
  return replacements;
}

}  // namespace cldyno
