// A capture's tuned.toml, which holds the winners of `tune` for `record --replace`.
#include "features/record/capture.hpp"

#include "features/record/capture_manifest.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/launch_spec.hpp"
#include "workload/toml_writer.hpp"

namespace cldyno {
namespace {

using WinnersByDevice = std::map<std::pair<std::string, std::string>, LaunchSpec>;

WinnersByDevice read_winners(const std::filesystem::path& folder) {
  WinnersByDevice winners;
  if (!std::filesystem::exists(folder / winners_name)) return winners;
  const Node root = read_capture_file(folder / winners_name);
  for (const Node& winner : root["winner"].items())
    winners[{winner["device"].string(), winner["platform"].string()}] =
        read_launch(winner, {"device", "platform"}, folder);
  return winners;
}

}  // namespace

std::vector<std::string> keep_winners_in_capture(const Experiment& experiment,
                                                 const Report& report) {
  const std::filesystem::path target = experiment.target;
  const auto folder = target.filename() == "workload.toml" ? target.parent_path() / "" : target;
  if (!is_capture(folder) || !experiment.kernels.empty()) return {};
  try {
    WinnersByDevice winners = read_winners(folder);
    bool any = false;
    for (const Search& search : report.searches) {
      if (!search.winner || report.results.at(*search.winner).status != Status::ok) continue;
      const Result& result = report.results.at(*search.winner);
      LaunchSpec& flags = winners[{result.device.name, result.device.platform}] =
          experiment.common.flags;
      for (const auto& [name, text] : result.params) flags.defines[name] = {text, name};
      flags.build_options = join(experiment.axes.build_options, " ");
      any = true;
    }
    if (!any) return {};
    TomlWriter toml;
    toml.count("format", capture_format);
    for (const auto& [device, flags] : winners) {
      toml.table("[[winner]]");
      toml.put("device", device.first);
      toml.put("platform", device.second);
      write_launch(flags, "winner", folder, toml);
    }
    write_file(folder / winners_name, toml.text());
    return {fmt::format(
        "the winner is in {}; `cldyno record --replace {} -- APP` runs the "
        "application with it",
        (folder / winners_name).string(), shell_word(folder.empty() ? "." : folder.string()))};
  } catch (const Error& error) {
    return {fmt::format("the winner is not kept for `record --replace`: {}", error.what())};
  }
}

bool use_winner(const std::filesystem::path& folder, const Device& device, Experiment& experiment) {
  const WinnersByDevice winners = read_winners(folder);
  const auto found = winners.find({device.name, device.platform});
  if (found == winners.end()) return false;
  experiment.common.flags = found->second;
  experiment.axes.build_options = {found->second.build_options};
  return true;
}

}  // namespace cldyno
