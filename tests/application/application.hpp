// What the scenarios share: a device, a queue and a few kernels.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <cstdio>
#include <functional>
#include <map>
#include <numeric>

using Words = std::vector<std::string>;

constexpr const char* scale_source = R"(#define UNROLL 1
__kernel void scale(__global const float* in, __global float* out, float gain, int n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = gain * in[get_global_id(0)] + BIAS;
#if UNROLL == 3
  out[0] = -1;
#endif
}
__kernel void count(__global int* total) { atomic_inc(total); }
__kernel void spin(__global float* x, int rounds) {
  float value = *x;
  for (int i = 0; i < rounds; ++i) value = value * 0.5f + 1;
  *x = value;
})";

inline cl::Device chosen_device() {
  const char* wanted = std::getenv("CLDYNO_TEST_DEVICE");
  const bool gpu = wanted != nullptr && std::string(wanted) == "gpu";
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    cl_device_id id = nullptr;
    if (clGetDeviceIDs(platform(), gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &id,
                       nullptr) == CL_SUCCESS)
      return cl::Device(id);
  }
  throw cl::Error(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
}

struct Application {
  [[nodiscard]] cl::Program build(const std::string& source,
                                  const std::string& options = "-DBIAS=0") const {
    cl::Program program(context, source);
    program.build(options.c_str());
    return program;
  }

  // Returns a buffer of floats that count up from 1.
  [[nodiscard]] cl::Buffer ramp(std::size_t count, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 1.0F);
    return {context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(float), values.data()};
  }

  template <class... Arguments>
  static cl::Kernel kernel(const cl::Program& program, const char* name,
                           const Arguments&... arguments) {
    cl::Kernel made(program, name);
    cl_uint index = 0;
    (made.setArg(index++, arguments), ...);
    return made;
  }

  void launch(const cl::Kernel& what, const cl::NDRange& global,
              const cl::NDRange& local = cl::NullRange) const {
    queue.enqueueNDRangeKernel(what, cl::NullRange, global, local);
  }

  void print_sum(const cl::Buffer& buffer) const {
    std::vector<float> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data());
    std::printf("%.9g\n", std::accumulate(values.begin(), values.end(), 0.0));
    std::fflush(stdout);
  }

  void scale(const cl::Program& program, int count, float gain = 2) const {
    const auto size = static_cast<std::size_t>(count);
    const cl::Buffer in = ramp(size, CL_MEM_READ_ONLY);
    const cl::Buffer out = ramp(size);
    launch(kernel(program, "scale", in, out, gain, count), size, 16);
    print_sum(out);
  }

  cl::Device device = chosen_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
};

using Scenarios = std::map<std::string, std::function<void(const Application&, const Words&)>>;
Scenarios loop_scenarios();
Scenarios unusual_scenarios();
