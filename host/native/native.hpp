// What the rest of the program may ask of the host's own cores.
#pragma once

#include <map>
#include <memory>

#include "base/pages.hpp"
#include "model/array.hpp"
#include "model/device.hpp"
#include "model/executor.hpp"
#include "model/trace.hpp"

namespace cldyno {

Device describe_host();

// 0 threads: all.
std::unique_ptr<Executor> make_openmp_executor(std::int64_t threads);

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

// Those that go to the device, laid out alike for running and for tracing.
std::map<std::string, Pages> host_buffers(const Plan& plan);

}  // namespace cldyno
