// From the launches that the recorder has read to captures, with a result for every request.
#pragma once

#include <filesystem>

#include "features/record/record.hpp"

namespace cldyno {

// `raw` is the recorder's folder of captures. Each is replayed once, and one that fails does not
// cost the others. The results have the hottest kernel first.
std::vector<CaptureResult> write_captures(Session& session, const RecordOptions& options,
                                          const std::filesystem::path& raw,
                                          const Application& application);

}  // namespace cldyno
