// The references of the built-in workloads, and instrumented runs of their OpenMP kernels.
#pragma once

#include <map>
#include <memory>

#include "model/array.hpp"
#include "model/executor.hpp"
#include "model/trace.hpp"
#include "support/pages.hpp"

namespace cldyno {

// The plan's outputs after the check's steps, in the reference's own precision.
std::map<std::string, Array> run_reference(const Plan& plan, const Check& check,
                                           const Executor::StepDone& step_done);

// Runs one step of the plan's kernel in its traced form, with a thread for each recorder.
Operations trace_openmp(const Plan& plan, const std::map<std::string, Pages>& buffers,
                        const std::vector<Recorder*>& threads);
// By the events' numbers. Each is filled in before its first event.
std::span<const Site> openmp_sites();
// The text of a site's file.
std::string openmp_source(const std::string& file);

}  // namespace cldyno
