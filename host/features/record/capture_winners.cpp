// A capture's tuned.toml, which holds the winners of `tune` for `record --replace`.
#include "features/record/capture.hpp"

#include "engine/expand/expansion.hpp"
#include "features/record/capture_manifest.hpp"
#include "support/files.hpp"
#include "support/overwrite.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"
#include "workload/toml_writer.hpp"
#include "workload/verify_spec.hpp"

namespace cldyno {
namespace {

// This is all that a winner was tuned with, besides the capture's other files.
struct KeptWinner {
  LaunchSpec flags;
  Bindings variables;
  Kernel formats;     // only its types and images
  VerifySpec bounds;  // only its tolerances and matches
};

using WinnersByDevice = std::map<std::pair<std::string, std::string>, KeptWinner>;

WinnersByDevice read_winners(const std::filesystem::path& folder) {
  WinnersByDevice winners;
  if (!std::filesystem::exists(folder / winners_name)) return winners;
  const Node root = read_capture_file(folder / winners_name);
  for (const Node& table : root["winner"].items()) {
    KeptWinner winner;
    winner.flags = read_launch(table,
                               {"device", "platform", "variables", "type", "image", "tolerance",
                                "ulp", "rtol", "atol", "match"},
                               folder);
    winner.variables = table["variables"].bindings();
    read_formats(table, winner.formats);
    read_bounds(table, winner.bounds);
    winners[{table["device"].string(), table["platform"].string()}] = winner;
  }
  return winners;
}

void write_winners(const WinnersByDevice& winners, const std::filesystem::path& folder) {
  TomlWriter toml;
  toml.count("format", capture_format);
  for (const auto& [device, winner] : winners) {
    toml.table("[[winner]]");
    toml.put("device", device.first);
    toml.put("platform", device.second);
    toml.put("variables", winner.variables);
    write_formats(winner.formats, toml);
    write_bounds(winner.bounds, toml);
    write_launch(winner.flags, "winner", folder, toml);
  }
  write_file(folder / winners_name, toml.text());
}

// The functions from here to kept_winner() throw if a replacement could not run as the winner did.

void require_captured_launch(const Experiment& experiment, const Workload& workload,
                             const Result& result) {
  if (workload.kernel_paths.empty() ||
      !same_file(result.source_path, workload.kernel_paths.front()))
    fail(Exit::usage, "a replacement is the capture's own kernel; copy {} over it, and tune again",
         result.source_path);
  if (result.steps != 1 || result.launches.size() != 1 || result.chunks != 1 ||
      !experiment.workload_overrides.swap.empty())
    fail(Exit::usage,
         "a replacement is a single launch; tune without --steps, --swap, chunks or a sequence of "
         "entries");
  if (result.threads != result.device.units_for(0))
    fail(Exit::usage,
         "it was timed on a part of the device, and the application gets all of it; tune without "
         "--threads and --partition");
}

void require_captured_outputs(const VerifySpec& given, const Workload& workload,
                              const Result& result) {
  if (given.reference || !given.function.empty() || !given.expect.empty() || !given.checker.empty())
    fail(Exit::usage,
         "a replacement must give the application's own output; tune without --reference, --expect "
         "and --checker");
  for (const std::string& name : workload.verify.outputs) {
    if (!given.outputs.empty() && !contains(given.outputs, name))
      fail(Exit::usage, "a replacement must give the output {} too; tune without --outputs", name);
  }
  if (result.status != Status::ok)
    fail(Exit::usage,
         "it is unverified; tune without --verify off, on a launch whose results can show a "
         "mistake");
}

Kernel kept_formats(const KernelOverrides& given, const Workload& workload) {
  const auto refuse = [](const std::string& option, const std::string& name) {
    fail(Exit::usage,
         "{0} converts the values of {1}, and a replacement gets the application's bytes; tune "
         "without {0}",
         option, name);
  };
  Kernel formats;
  formats.types = given.types;
  formats.images = given.images;
  for (const BufferSpec& buffer : workload.buffers) {
    if (given.types.contains(buffer.name) &&
        element_type(given.types.at(buffer.name)) != buffer.type)
      refuse("--type", buffer.name);
    if (given.images.contains(buffer.name) && given.images.at(buffer.name) != buffer.format)
      refuse("--image", buffer.name);
  }
  return formats;
}

// Returns the sizes of local memory, and the variables that the user has added to the workload.
Bindings kept_variables(const Configuration& searched, const CaptureManifest& manifest) {
  const Workload& workload = *searched.workload;
  Bindings given = searched.bindings;
  if (const auto preset = workload.presets.find(searched.preset); preset != workload.presets.end())
    given.insert(preset->second.begin(), preset->second.end());
  Bindings kept;
  for (const auto& [name, value] : given) {
    const Variable* variable = find_named(workload.variables, name);
    const auto* argument = find_named(manifest.arguments, name);
    if (variable != nullptr && (argument == nullptr || argument->type == "local")) {
      kept[name] = value;
    } else if (variable == nullptr || variable->initial.spelling() != value.spelling()) {
      fail(Exit::usage,
           "it was tuned with {0}={1}, and a replacement gets the application's {0}; tune without "
           "that value, or capture a launch that has it",
           name, value.spelling());
    }
  }
  return kept;
}

KeptWinner kept_winner(const std::filesystem::path& folder, const Experiment& experiment,
                       const Result& result) {
  // The checks compare what was typed with the capture's files, so those are read as they stand.
  Configuration base = experiment.common;
  base.workload = std::make_shared<Workload>(find_workload(folder / "workload.toml"));
  const Workload& workload = *base.workload;
  require_captured_launch(experiment, workload, result);
  require_captured_outputs(experiment.workload_overrides.verify, workload, result);

  // A sweep without the macros gives positional values their names.
  base.kernel = load_kernel(result.source_path);
  Experiment values = experiment;
  values.axes.defines.clear();
  Notices repeated;
  const auto sizes = sweep(values, base, {base.kernel}, repeated);
  if (sizes.size() > 1)
    fail(Exit::usage,
         "a capture has one size, and this search has several; give no lists of sizes");

  KeptWinner winner{experiment.common.flags, kept_variables(sizes.front(), read_manifest(folder)),
                    kept_formats(experiment.kernel_overrides, workload),
                    experiment.workload_overrides.verify};
  for (const auto& [name, text] : result.params) winner.flags.defines[name] = {text, name};
  winner.flags.build_options = join(experiment.axes.build_options, " ");
  return winner;
}

// Says what `record --replace` will use after a search that had no winner.
std::string unchanged_notice(const std::string& file, const WinnersByDevice& winners,
                             const Device& device, const Experiment& experiment) {
  if (winners.contains({device.name, device.platform}))
    return fmt::format(
        "{} keeps its earlier winner for {}; `record --replace` uses that unless it is given "
        "--no-tuned",
        file, device.name);
  TomlWriter bounds;
  write_bounds(experiment.workload_overrides.verify, bounds);
  if (bounds.text().empty()) return "nothing is written to " + file;
  return fmt::format(
      "nothing is written to {}; if the kernel needs this search's tolerance, put `{}` under "
      "[verify] in workload.toml",
      file, join(lines_of(bounds.text()), "` and `"));
}

}  // namespace

std::vector<std::string> keep_winners_in_capture(const std::filesystem::path& folder,
                                                 const Experiment& experiment,
                                                 const Report& report) {
  const std::string file = folder / winners_name;
  std::vector<std::string> notices;
  try {
    WinnersByDevice winners = read_winners(folder);
    bool any = false;
    for (const Search& search : report.searches) {
      if (search.unbeaten)
        notices.push_back(unchanged_notice(file, winners,
                                           report.results.at(*search.unbeaten).device, experiment));
      if (!search.winner) continue;
      const Result& result = report.results.at(*search.winner);
      winners[{result.device.name, result.device.platform}] =
          kept_winner(folder, experiment, result);
      any = true;
    }
    if (!any) return notices;
    write_winners(winners, folder);
    notices.push_back(fmt::format(
        "the winner is in {}; `cldyno record --replace {} -- APP` runs the application with it",
        file, shell_word(folder)));
  } catch (const Error& error) {
    notices.push_back(
        fmt::format("the winner is not kept for `record --replace`: {}", error.what()));
  }
  return notices;
}

bool use_winner(const std::filesystem::path& folder, const Device& device, Experiment& experiment) {
  const WinnersByDevice winners = read_winners(folder);
  const auto found = winners.find({device.name, device.platform});
  if (found == winners.end()) return false;
  const KeptWinner& winner = found->second;
  experiment.common.flags = winner.flags;
  experiment.axes.build_options = {winner.flags.build_options};
  for (const auto& [name, value] : winner.variables)
    experiment.axes.bindings.push_back({name, {value}});
  experiment.kernel_overrides.types = winner.formats.types;
  experiment.kernel_overrides.images = winner.formats.images;
  experiment.workload_overrides.verify = winner.bounds;
  return true;
}

}  // namespace cldyno
