// The power that a configuration draws, and whether its device was throttled while it was timed.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Runs the configuration for half a second more. That heats the card, so it follows all timing. A
// failure loses only the figure.
void measure_draw(Session& session, Execution& execution);

std::optional<Power> power_of(const Samples& samples);

void warn_of_throttling(Report& report);

}  // namespace cldyno
