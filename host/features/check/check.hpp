// `check`: each row, resolved for its real device, is run in the Oclgrind simulator.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

Report run_inspection(Request request, Runner& runner, const Observer& observer);

}  // namespace cldyno
