// From an edited or tuned capture to the replacement that the recorder launches.
#pragma once

#include "features/record/capture_manifest.hpp"
#include "features/record/record.hpp"
#include "features/record/replace/history.hpp"
#include "recorder/entries.hpp"

namespace cldyno {

struct Replacement {
  [[nodiscard]] const Launch& launch() const { return execution.plan().launches.front(); }
  // Returns the kernel function that it launches.
  [[nodiscard]] const Entry& entry() const {
    return *find_named(execution.build.signatures.front(), launch().entry);
  }

  std::filesystem::path folder;
  CaptureManifest manifest;
  Execution execution;                // its code is the binary that the application gets
  std::optional<Execution> original;  // the application's own kernel, if the capture has it
  ReplacementHistory history{""};
  std::string summary{};  // what was verified
};

// Verifies the capture as it is now, on each of its devices, and throws unless it is safe to
// launch.
std::vector<Replacement> verified_replacements(Session& session, const RecordOptions& options,
                                               const std::string& folder);

// Returns what the recorder needs to know of it. `index` is its place on the board.
recorder::Entries recorder_settings(const Replacement& replacement, std::size_t index);

// These throw if no launch of the replacement could be trusted, whatever a run of it shows.

// It must be one launch that takes the application's own values and bytes.
void require_same_arguments(const Replacement& replacement);
// A kernel must have no effect but on its arguments. `whose` names it in the message.
void require_no_side_effects(const Execution& execution, const std::string& whose);
// It must take each buffer that the original uses.
void require_buffers_taken(const Replacement& replacement, const Execution& original);

// Returns the message with keys of workload.toml in place of the options of `run` that it suggests,
// since `record` does not have those.
std::string with_workload_keys(const std::string& message);

}  // namespace cldyno
