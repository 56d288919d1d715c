// A capture's tuned.toml, which holds the winners of `tune` for `record --replace`.
#pragma once

#include <filesystem>
#include "engine/expand/experiment.hpp"
#include "model/report.hpp"

namespace cldyno {

// If a search was of a capture's own kernel, this stores its verified winners in that capture, with
// the options that gave them their meaning. It returns notices.
std::vector<std::string> keep_winners_in_capture(const Experiment& experiment,
                                                 const Report& report);

// Returns the flags of the device's winner, if it has one.
std::optional<LaunchSpec> tuned_flags(const std::filesystem::path& folder, const Device& device);

}  // namespace cldyno
