// What the user wants to run, as typed values. The command line parses into this, and expand()
// turns it into configurations. To add something that can be swept, add it to Axes and to
// Configuration, and connect the two in sweep.cpp.
#pragma once

#include "engine/expand/device_choice.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

struct KernelChoice {
  // `fastest` is the workload's choice for each device.
  enum class Kind { named, fastest, all };

  Kind kind = Kind::named;
  std::string name;  // of one of the workload's kernels, or a file
};

// Several values of one variable, buffer or macro. A positional value has no name.
struct NamedValues {
  std::string name;
  std::vector<Value> values;
};

// There is a configuration for each combination of these. An empty list means the default.
struct Axes {
  std::vector<NamedValues> bindings, defines;
  std::vector<Value> steps;
  std::vector<std::int64_t> threads;
  // The rest apply only to OpenCL kernels.
  std::vector<std::string> build_options;
  std::vector<Partition> partitions;
  std::vector<BufferMode> buffers;
  std::vector<QueueMode> queues;
  std::vector<std::int64_t> chunks;
  std::vector<Route> routes;
};

// Whatever is given here replaces what the workload says.
struct WorkloadOverrides {
  std::vector<std::string> swap;
  Value items, flops, bytes;
  VerifySpec verify;
};

struct KernelOverrides {
  std::map<std::string, TypeChoice> types;
  std::map<std::string, ImageFormat> images;
  // A raw payload does not name its parameters, so the user declares them, or gives its source.
  std::vector<Parameter> parameters;
  std::string source;
};

// Which devices are used if the user names none.
enum class DefaultDevices { best, best_and_openmp, all };

struct Experiment {
  std::string target;    // a workload, or a kernel's file
  std::string workload;  // for a kernel's file, in place of the one that its header names
  std::vector<KernelChoice> kernels;
  KernelChoice::Kind default_kernels = KernelChoice::Kind::fastest;
  std::vector<DeviceChoice> devices;
  DefaultDevices default_devices = DefaultDevices::best;
  // Ranks on one machine take the matching devices in turn. This is the process's place among them.
  std::size_t local_rank = 0;

  WorkloadOverrides workload_overrides;
  KernelOverrides kernel_overrides;
  Axes axes;
  // Every configuration starts as a copy of this. It has no workload, kernel or device.
  Configuration common;
  bool use_tuned = true;
  bool use_nearest_tuned = false;  // where there is no winner of this source and size
};

}  // namespace cldyno
