// The message for a kernel that fails on an input set.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// The text says how to reproduce the failure, and how to state a narrower domain.
std::string set_failure_text(const InputSet& set, const OutcomeOf<FurtherResult>& outcome,
                             const SessionOptions& options);

}  // namespace cldyno
