// `analyze`: a comparison whose rows are also simulated, and held against the device's ceilings.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

Report run_analysis(const Request& request, Runner& runner, const Observer& observer);

}  // namespace cldyno
