// The interface of the module that samples hardware counters. It is a separate library, so that
// cldyno builds and runs without the CUDA toolkit. Each function returns null, or else the text of
// an error.
#pragma once

#include <cstddef>

extern "C" {

// Divides the metrics among passes. One that the chip lacks, or cannot sample in one pass, is left
// out.
const char* cldyno_counters_open(int ordinal, const char* const* metrics, std::size_t count,
                                 std::size_t* passes);
// `seconds` is about how long the work will take.
const char* cldyno_counters_start(std::size_t pass, double seconds);
// Sets the sums of the pass's metrics, which are in the order that they were given in.
const char* cldyno_counters_stop(std::size_t pass, double* sums);
void cldyno_counters_close();
}
