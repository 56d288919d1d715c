// OpenCL's images and samplers, and what a device allows of them.
#pragma once

#include "backend/opencl/device_memory.hpp"

namespace cldyno {

// `shape` is in pixels, slowest axis first.
std::unique_ptr<DeviceMemory> make_device_image(const cl::CommandQueue& queue, ImageKind kind,
                                                const ImageFormat& format, const Shape& shape,
                                                DeviceMemory::Use use);
cl::Memory make_buffer_image(const cl::Context& context, const ImageFormat& format,
                             const cl::Buffer& buffer);
cl::Sampler make_sampler(const cl::Context& context, const ImageSampler& sampler);

// Throws unless the device lists the format. Asking takes a context, which is slow to make on a
// GPU, so the planner does not know the formats.
void check_image_format(const cl::Context& context, const std::string& name, ImageKind kind,
                        const ImageFormat& format, bool written);
ImageLimits image_limits(const cl::Device& device);

}  // namespace cldyno
