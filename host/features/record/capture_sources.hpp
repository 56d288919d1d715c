// From the sources that the recorder saw built to the files of a capture.
#pragma once

#include <filesystem>

#include "model/workload.hpp"
#include "recorder/entries.hpp"

namespace cldyno {

struct CapturedSources {
  LaunchSpec launch;                           // its options, include folder and preludes
  std::map<std::string, std::string> origins;  // the hash of each included file, by its path
};

// Writes kernel.cl into the folder, its includes under include/, and the other parts of a linked
// program as preludes.
CapturedSources write_sources(const recorder::Entries& launch, const std::filesystem::path& folder);

}  // namespace cldyno
