// What happens to the outputs after the last step: they are summarised and saved.
#pragma once

#include "worker/server/buffer_reader.hpp"

namespace cldyno {

// Summarises, draws and saves the outputs. With `finite`, a NaN or an infinity in an output is a
// wrong result; otherwise it gets a notice.
void read_back(const BufferReader& read, Monitor& monitor, const Plan& plan, bool finite,
               Outcome& outcome);

// Saves outputs that are wrong, so that they can be examined. They never replace an input file.
void save_wrong(const BufferReader& read, Monitor& monitor, const Plan& plan, Outcome& outcome);

}  // namespace cldyno
