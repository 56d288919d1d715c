#include "features/record/capture.hpp"

#include <filesystem>

#include "engine/build/building.hpp"
#include "engine/build/side_effects.hpp"
#include "engine/comparison.hpp"
#include "engine/expand/expansion.hpp"
#include "engine/measure/measurements.hpp"
#include "features/record/capture_arguments.hpp"
#include "features/record/capture_manifest.hpp"
#include "features/record/capture_sources.hpp"
#include "recorder/log_format.hpp"
#include "source/program_code.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

namespace fs = std::filesystem;

CaptureManifest manifest_of(const recorder::Entries& launch) {
  const auto geometry = launch.as_struct<recorder::Geometry>("geometry");
  auto device = lines_of(launch.text("device"));
  device.resize(2);
  CaptureManifest manifest;
  manifest.kernel = launch.text("kernel");
  manifest.program = launch.text("identity");
  manifest.inputs = launch.text("inputs");
  manifest.device = device[0];
  manifest.platform = device[1];
  manifest.global = given_sizes(geometry.global, geometry.axes);
  manifest.local = given_sizes(geometry.local, geometry.axes);
  manifest.offset = given_sizes(geometry.offset, geometry.axes);
  return manifest;
}

// Builds the execution, or takes the build that `shared` has, and leaves its own there. Two
// captures of one program differ only in the paths of their sources.
void build_once(Session& session, Execution& execution, std::optional<Prebuilt>& shared) {
  if (execution.alive()) build_programs(session, execution, shared ? &*shared : nullptr);
  if (shared || !execution.alive()) return;
  shared.emplace().code = execution.build.code.front();
  shared->outcome.entries = execution.build.signatures.front();
}

Execution ready_with(Session& session, Configuration configuration,
                     std::optional<Prebuilt>& shared) {
  Execution execution = begin_execution(session, std::move(configuration));
  build_once(session, execution, shared);
  make_ready(session, execution, shared ? &*shared : nullptr);
  return execution;
}

// A capture is made as a user would make it: as a standalone kernel, which is written as a
// workload.
class CaptureWriter {
 public:
  CaptureWriter(Session& session, const RecordOptions& options, const RawLaunch& launch,
                fs::path folder, std::int64_t launches, std::optional<Prebuilt>& build)
      : session_(session),
        build_(build),
        launch_(launch),
        folder_(std::move(folder)),
        manifest_(manifest_of(launch_.entries)),
        device(device_like(session, manifest_.device, manifest_.platform)) {
    manifest_.launches = launches;
    experiment_.target = folder_ / "kernel.cl";
    experiment_.use_tuned = false;
    // The application has built this program, and without a build the launch's data is lost.
    constexpr double long_build_seconds = 3600;
    experiment_.common.timeout_seconds = std::max(options.timeout_seconds, long_build_seconds);
  }

  // Returns remarks on what it has assumed.
  std::vector<std::string> write(const std::string& description) {
    const CapturedSources sources = write_sources(launch_.entries, folder_);
    manifest_.includes = sources.origins;
    LaunchSpec& flags = experiment_.common.flags = sources.launch;
    flags.sequence = {{manifest_.kernel}};
    flags.global = as_values(manifest_.global, "the launch");
    flags.local = as_values(manifest_.local, "the launch");
    flags.offset = as_values(manifest_.offset, "the launch");
    flags.denormals = Denormals::keep;
    flags.override_defines = true;
    experiment_.axes.build_options = {std::exchange(flags.build_options, "")};

    // Names are taken from a build of our own, since asking for them in the application's would
    // make it miss the driver's cache.
    Execution built = begin_execution(session_, expand(session_, experiment_, device).front());
    build_once(session_, built, build_);
    built.throw_if_failed();
    const Entry* entry = find_named(built.build.signatures.front(), manifest_.kernel);
    if (entry == nullptr)
      fail(Exit::build, "its source has no such kernel when cldyno builds it for {}", device.name);
    auto remarks = bind_captured_arguments(
        launch_, *entry, ProgramCode(built.plan().programs.front()), folder_ / "data", experiment_);
    write_workload(description);
    describe_arguments(*entry);
    manifest_.contents = folder_hash(folder_);
    write_manifest(manifest_, folder_);
    return remarks;
  }

 private:
  void write_workload(const std::string& description) {
    const Execution ready =
        ready_with(session_, expand(session_, experiment_, device).front(), build_);
    ready.throw_if_failed();
    Workload workload = as_workload(ready.configuration());
    workload.name = manifest_.kernel;
    workload.description = description;
    // At the top of the file, a header that is added to the kernel can override these.
    workload.launch = merge(workload.launch, std::exchange(workload.flags, {}));
    // What the application's launch left alone, an edited kernel must leave alone too.
    for (BufferSpec& buffer : workload.buffers) buffer.scratch = false;
    write_file(folder_ / "workload.toml", workload_text(workload, folder_ / "workload.toml"));

    // The user edits those files, so the application's own kernel is kept apart, on the same data.
    const fs::path original = folder_ / original_name;
    fs::create_directory(original);
    const LaunchSpec sources = write_sources(launch_.entries, original).launch;
    workload.kernel_paths = {original / "kernel.cl"};
    workload.launch.include_folders = sources.include_folders;
    workload.launch.preludes = sources.preludes;
    write_file(original / "workload.toml", workload_text(workload, original / "workload.toml"));
  }

  void describe_arguments(const Entry& entry) {
    const auto given = launch_.entries.all("argument");
    for (std::size_t i = 0; i < given.size(); ++i) {
      const Parameter& parameter = entry.parameters[i];
      manifest_.arguments.push_back(
          {parameter.name, argument_type(parameter),
           static_cast<std::int64_t>(given[i].number("extent")),
           parameter.space == Parameter::Space::value ? hexadecimal(given[i].text("bytes")) : ""});
    }
  }

  Session& session_;
  std::optional<Prebuilt>& build_;
  const RawLaunch& launch_;
  fs::path folder_;
  CaptureManifest manifest_;
  Experiment experiment_;

 public:
  const Device device;
};

bool is_untouched_capture(const fs::path& folder) {
  try {
    return read_manifest(folder).contents == folder_hash(folder);
  } catch (const std::runtime_error&) {
    return false;
  }
}

// Makes room for a capture, and returns a remark if the user's files had to move.
std::string clear_place(const fs::path& folder) {
  if (is_untouched_capture(folder)) fs::remove_all(folder);
  if (!is_capture(folder)) return {};
  std::string aside;
  for (int number = 1; aside.empty() || fs::exists(fs::symlink_status(aside)); ++number)
    aside = fmt::format("{}.old{}", folder.string(), number);
  fs::rename(folder, aside);
  return fmt::format("the folder had been edited, and is kept as {}", aside);
}

// A replay starts program-scope variables from their initialisers, whatever the application left.
std::string remark_on_variables(const Execution& replay) {
  if (replay.status() != Status::wrong &&
      (!replay.alive() || ProgramCode(replay.plan().programs.front()).writable_variables().empty()))
    return {};
  const auto variables = side_effects_of(replay).variables;
  if (variables.empty()) return {};
  return fmt::format(
      "its program has the writable program-scope variable {}, whose value a capture cannot hold",
      variables.front());
}

}  // namespace

CaptureResult save_capture(Session& session, const RecordOptions& options, const RawLaunch& raw,
                           fs::path folder, std::int64_t launches, CaptureBuilds& builds) {
  CaptureResult result{raw.entries.text("kernel"),
                       static_cast<std::int64_t>(raw.entries.number("number")), "", not_captured};
  std::error_code ignored;
  // A file of the user's may have that name, such as the application itself.
  while (fs::exists(fs::symlink_status(folder, ignored)) && !is_capture(folder))
    folder += ".capture";
  session.stage = "capturing " + folder.filename().string();
  const fs::path part =
      fs::absolute(folder).parent_path() / ("." + folder.filename().string() + ".part");
  try {
    fs::remove_all(part);
    fs::create_directories(part);
    CaptureWriter writer(session, options, raw, part, launches, builds.for_names);
    auto remarks =
        writer.write(fmt::format("launch {} of {} in {}", result.launch, result.kernel,
                                 fs::path(options.application.front()).filename().string()));
    remarks.push_back(clear_place(folder));
    fs::rename(part, folder);
    result.folder = folder;
    Execution replay = ready_with(
        session,
        expand(session, capture_experiment(folder, options.timeout_seconds), writer.device).front(),
        builds.for_replay);
    verify(session, replay);
    result.status = name_of(replay.status());
    remarks.insert(remarks.begin(), {remark_on_variables(replay), replay.message()});
    std::erase(remarks, "");
    result.message = join(remarks, "; ");
  } catch (const std::runtime_error& error) {
    result.message = error.what();
    if (!result.folder.empty()) result.status = name_of(Status::unverified);
    fs::remove_all(part, ignored);
  }
  return result;
}

void write_capture_files(Session& session, const RecordOptions& options, const RawLaunch& raw,
                         const fs::path& folder) {
  std::optional<Prebuilt> build;
  CaptureWriter(session, options, raw, folder, 0, build).write({});
}

Shape given_sizes(const std::array<std::uint64_t, 3>& sizes, std::uint64_t axes) {
  const Shape shape(sizes.begin(), sizes.begin() + std::min<std::uint64_t>(axes, 3));
  return shape == Shape(shape.size()) ? Shape() : shape;
}

Device device_like(Session& session, const std::string& name, const std::string& platform) {
  const Inventory inventory = session.runner.devices();
  for (const Device& device : inventory.devices) {
    if (device.name == name && device.platform == platform) return device;
  }
  return choose_device(inventory, {});
}

std::optional<fs::path> capture_of(const Workload& workload) {
  const fs::path file = workload.path;
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  if (file.filename() != "workload.toml" || !is_capture(folder)) return std::nullopt;
  return folder;
}

std::optional<Execution> application_kernel(Session& session, const Execution& execution) {
  const Configuration& configuration = execution.configuration();
  const auto capture = capture_of(*configuration.workload);
  const auto original = capture ? original_of(*capture) : std::nullopt;
  if (!original) return std::nullopt;
  return ready_capture(session, capture_experiment(*original, configuration.timeout_seconds),
                       execution.device());
}

Experiment capture_experiment(const fs::path& folder, double timeout_seconds) {
  Experiment experiment;
  experiment.target = folder / "workload.toml";
  experiment.use_tuned = false;
  experiment.common.timeout_seconds = timeout_seconds;
  return experiment;
}

Execution ready_capture(Session& session, const Experiment& experiment, const Device& device) {
  return std::move(ready_executions(session, expand(session, experiment, device), false).front());
}

}  // namespace cldyno
