// What the rest of the program may ask of the host's own cores.
#pragma once

#include <map>
#include <memory>

#include "model/array.hpp"
#include "model/device.hpp"
#include "model/executor.hpp"

namespace cldyno {

Device describe_host();

// 0 threads: all.
std::unique_ptr<Executor> make_openmp_executor(std::int64_t threads);

// The plan's outputs after the check's steps, in the reference's own precision.
std::map<std::string, Array> run_reference(const Plan& plan, const Check& check,
                                           const Executor::StepDone& step_done);

}  // namespace cldyno
