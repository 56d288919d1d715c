// The default fill keeps integers small and positive, since they may be indices. That hides faults
// of sign and width, so those that are no indices get a step with other values.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

struct IntegerProbe {
  std::vector<std::string> inputs;  // the buffers that get other values; empty if there is no probe
  std::vector<Buffer> buffers;      // all of the plan's, with the probe's fills
  Notices notices;
};

IntegerProbe plan_integer_probe(Session& session, const Execution& execution);

}  // namespace cldyno
