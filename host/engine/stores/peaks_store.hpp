// The ceilings that were last measured, a file for each device and number of threads.
#pragma once

#include <filesystem>
#include "model/peaks.hpp"

namespace cldyno {

std::filesystem::path peaks_path(const Device& device, std::int64_t threads);

// With 0 threads, it looks for those of the whole device. A damaged file counts as none.
std::optional<Peaks> stored_peaks(const Device& device, std::int64_t threads);
void store_peaks(const Peaks& peaks);

}  // namespace cldyno
