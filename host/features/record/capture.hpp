// Captures: launches that the recorder has read, as workload folders to replay, tune and swap back.
#pragma once

#include <filesystem>

#include "engine/expand/experiment.hpp"
#include "features/record/capture_arguments.hpp"
#include "features/record/record.hpp"

namespace cldyno {

// These are the builds of one program, which its captures share.
struct CaptureBuilds {
  std::optional<Prebuilt> for_names, for_replay;
};

// Makes one capture, and replays it. `launches` counts the kernel's launches in the whole run.
CaptureResult save_capture(Session& session, const RecordOptions& options, const RawLaunch& raw,
                           std::filesystem::path folder, std::int64_t launches,
                           CaptureBuilds& builds);
// Only writes its files, into an empty folder. It throws if it cannot.
void write_capture_files(Session& session, const RecordOptions& options, const RawLaunch& raw,
                         const std::filesystem::path& folder);

// Returns the recorder's sizes as a shape, which is empty if all are 0.
Shape given_sizes(const std::array<std::uint64_t, 3>& sizes, std::uint64_t axes);

// Returns the device of that name and platform, or else the best one.
Device device_like(Session& session, const std::string& name, const std::string& platform);

// Returns the experiment that runs a capture as its files describe it.
Experiment capture_experiment(const std::filesystem::path& folder, double timeout_seconds);
// Plans and builds it for a device.
Execution ready_capture(Session& session, const Experiment& experiment, const Device& device);

// Returns the folder of the capture that the workload is, if it is one.
std::optional<std::filesystem::path> capture_of(const Workload& workload);
// This is for SessionOptions::application_kernel.
std::optional<Execution> application_kernel(Session& session, const Execution& execution);

// Stores the winners of a search on a capture in that capture, with the options that gave them
// their meaning. It returns notices, which say why if a replacement could not run like the winner.
std::vector<std::string> keep_winners_in_capture(const std::filesystem::path& folder,
                                                 const Experiment& experiment,
                                                 const Report& report);

// Adds to the experiment all that the device's winner was tuned with. It returns false if there is
// no winner.
bool use_winner(const std::filesystem::path& folder, const Device& device, Experiment& experiment);

}  // namespace cldyno
