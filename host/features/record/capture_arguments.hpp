// From the bytes that the recorder read to named, typed values and data files.
#pragma once

#include <filesystem>
#include <string_view>

#include "engine/expand/experiment.hpp"
#include "recorder/entries.hpp"
#include "source/program_code.hpp"
#include "support/files.hpp"

namespace cldyno {

struct RawLaunch {
  recorder::Entries entries;
  std::vector<std::string_view> before, after;  // the bytes of each region
  std::vector<MappedFile> files;                // which hold those bytes
};

// Writes the data under `folder`, and adds to the experiment what a user would have typed to run
// the kernel on it: the values, their types, and the outputs to expect. It returns remarks on what
// it has assumed.
std::vector<std::string> bind_captured_arguments(const RawLaunch& launch, const Entry& entry,
                                                 const ProgramCode& code,
                                                 const std::filesystem::path& folder,
                                                 Experiment& experiment);

// A library may pass reals through a pointer to bytes. Compared as bytes, they would leave no room
// for another device's rounding. Returns float or double if the code names that type, and the
// values that a launch wrote are plausible in it and in no other alignment. `before` is empty for
// an input, all of which counts.
std::optional<Scalar> reals_in_bytes(std::string_view before, std::string_view after,
                                     const ProgramCode& code);

}  // namespace cldyno
