// The references of the built-in workloads, and instrumented runs of their OpenMP kernels.
#pragma once

#include <map>
#include <memory>

#include "model/array.hpp"
#include "model/executor.hpp"
#include "support/pages.hpp"

namespace cldyno {

// Runs the plan's built-in reference for the run's steps, and returns the outputs in the
// reference's own precision.
std::map<std::string, Array> run_reference(const Plan& plan, const VerificationRun& run,
                                           const Executor::StepDone& step_done);

// Runs one step of the plan's kernel in its instrumented form, with one thread per recorder.
Operations trace_openmp(const Plan& plan, const std::map<std::string, Pages>& buffers,
                        const std::vector<Recorder*>& threads);
// Returns the kernels' memory access sites, indexed by Event::site(). Each entry is filled in
// before its first event.
std::span<const Site> openmp_sites();
// Returns the text of the source file that a site names.
std::string openmp_source(const std::string& file);

}  // namespace cldyno
