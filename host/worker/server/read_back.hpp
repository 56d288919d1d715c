// What happens to the outputs after the last step: they are summarised and saved.
#pragma once

#include "model/job.hpp"
#include "worker/device/buffer_reader.hpp"

namespace cldyno {

// Summarises, draws and saves the outputs. A NaN or an infinity gets a notice, unless the job makes
// it a wrong result.
void read_back(const BufferReader& read, Monitor& monitor, const SampleJob& job,
               SampleResult& result, Outcome& outcome);

// Saves outputs that are wrong, so that they can be examined. They never replace an input file.
void save_wrong(const BufferReader& read, Monitor& monitor, const Plan& plan, Outcome& outcome);

}  // namespace cldyno
