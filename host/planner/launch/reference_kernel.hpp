// A kernel file as the reference. It is planned like the kernel under test, in that kernel's place.
#pragma once

#include <span>

#include "planner/configuration.hpp"

namespace cldyno {

bool uses_reference_kernel(const Configuration& configuration);

struct ReferenceRun {
  Configuration configuration;
  std::string context;  // what goes before the message of a failure to plan it
  Notices notices;
};

// Returns how to run the reference of a configuration that uses a reference kernel.
ReferenceRun reference_run(const Configuration& tested);

// This is choose_entries() for the reference. Where its file has one kernel for a whole sequence,
// it also removes the other launches from `steps` and `plan`.
std::vector<Entry> choose_reference_entries(const Configuration& own,
                                            std::span<const Signature> signatures,
                                            const std::string& tested_entry,
                                            std::vector<LaunchStep>& steps, Plan& plan);

// Where the reference takes a buffer in a wider real type, this gives the buffer that type in the
// reference's plan. It returns those types.
std::map<std::string, Scalar> adopt_reference_types(const std::vector<Entry>& entries,
                                                    const std::vector<LaunchStep>& steps,
                                                    Plan& plan);

// Returns whether the reference is the same code as the kernel under test, built in the same way.
bool is_own_reference(const Plan& plan, const std::vector<std::string>& unread_defines);

}  // namespace cldyno
