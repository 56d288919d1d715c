// From an edited or tuned capture to the replacement that the recorder launches.
#pragma once

#include "engine/session.hpp"
#include "features/record/record_options.hpp"
#include "recorder/entries.hpp"

namespace cldyno {

struct Replacement {
  std::string folder, kernel;
  recorder::Entries settings;
  std::string summary;  // what was verified, and where it applies
};

// Verifies the capture as it is now, on each of its devices, and throws unless it is `ok`. Copies
// of its includes go into `scratch`.
std::vector<Replacement> verified_replacements(Session& session, const RecordOptions& options,
                                               const std::string& folder,
                                               const std::filesystem::path& scratch);

}  // namespace cldyno
