// Binding kernels' arguments, by name, to the workload's buffers and variables.
#pragma once

#include "planner/configuration.hpp"
#include "planner/problem/variables.hpp"
#include "source/program_code.hpp"

namespace cldyno {

// What an argument's name can refer to, besides the plan's buffers.
struct ArgumentSources {
  const Configuration& configuration;
  const LaunchSpec& launch;
  Symbols& symbols;
};

// Gives the plan's launches their arguments. `steps` and `entries` have one for each launch. It
// also marks the buffers that go to the device, and those that a step may change.
void bind_launches(const ArgumentSources& sources, const std::vector<LaunchStep>& steps,
                   const std::vector<Entry>& entries, Plan& plan);

// Throws for a pipe, a queue, or another opaque type that is no image or sampler.
void check_bindable(const Parameter& parameter);

// Returns what a pointer or an image is given in a launch: null, an alias, or else a buffer's name.
Value pointer_value(const Parameter& parameter, const LaunchStep& step, const Bindings& bindings);

// Gives the buffer a format if it has none, and throws unless the device can take it as this kind
// of image. Whether the device lists the format is for the worker to find.
void fit_image(const Device& device, ImageKind kind, Buffer& buffer);

// Throws if the launches take one buffer as two kinds of memory object.
void check_image_kinds(const Plan& plan);

// If the kernel calls only functions on an image that are undefined for its format, such as
// read_imageui on a normalised one, this returns a format for which they are defined.
std::optional<ImageFormat> suitable_format(const ProgramCode::Uses& uses,
                                           const ImageFormat& format);
// Throws for such an image if all its uses are known, since drivers give garbage or zeros.
void check_image_functions(const Plan& plan);

}  // namespace cldyno
