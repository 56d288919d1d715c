// Turning the launches that the recorder has read into workload folders.
#pragma once

#include "engine/session.hpp"
#include "features/record/record_options.hpp"

namespace cldyno {

// `raw` is the recorder's folder of captures. Each is replayed once, and one that fails does not
// cost the others.
std::vector<CaptureResult> write_captures(Session& session, const RecordOptions& options,
                                          const std::filesystem::path& raw);

// Returns the device of that name and platform, or else the best one.
Device device_like(Session& session, const std::string& name, const std::string& platform);

// Builds and verifies a capture's kernel on a device. `flags` act as if they were typed.
Execution replay_capture(Session& session, const std::filesystem::path& folder,
                         const Device& device, const LaunchSpec& flags, double timeout_seconds,
                         bool repeats);

}  // namespace cldyno
