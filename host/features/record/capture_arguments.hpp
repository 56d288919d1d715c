// From the bytes that the recorder read to named, typed values and data files.
#pragma once

#include <filesystem>

#include "engine/experiment.hpp"
#include "recorder/entries.hpp"
#include "source/program_code.hpp"

namespace cldyno {

struct RawLaunch {
  recorder::Entries entries;
  std::filesystem::path folder;  // which holds its regions' bytes
};

// Writes the data under `folder`, and adds to the experiment what a user would have typed to run
// the kernel on it: the values, their types, and the outputs to expect. It returns remarks on what
// it has assumed.
std::vector<std::string> bind_captured_arguments(const RawLaunch& launch, const Entry& entry,
                                                 const ProgramCode& code,
                                                 const std::filesystem::path& folder,
                                                 Experiment& experiment);

}  // namespace cldyno
