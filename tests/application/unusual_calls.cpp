// Scenarios that use OpenCL in ways that few applications do. One that the driver lacks exits
// with 77.
#include <sys/mman.h>

#include <atomic>
#include <thread>

#include "application.hpp"

namespace {

template <class Function>
Function* extension(const Application& app, const char* name) {
  void* found = clGetExtensionFunctionAddressForPlatform(
      cl::Platform(app.device.getInfo<CL_DEVICE_PLATFORM>())(), name);
  if (found == nullptr) std::exit(77);
  return reinterpret_cast<Function*>(found);
}

void count_once(const Application& app, const cl::Kernel& count) {
  const cl::Buffer total = app.ramp(1);
  cl::Kernel(count).setArg(0, total);
  app.launch(count, 1);
  app.print_sum(total);
}

void task(const Application& app, const Words&) {
  const cl::Buffer total = app.ramp(1);
  const cl::Kernel count = Application::kernel(app.build(scale_source), "count", total);
  cl::Event event;
  clEnqueueTask(app.queue(), count(), 0, nullptr, &event());
  std::printf("%#x\n", event.getInfo<CL_EVENT_COMMAND_TYPE>());
  app.print_sum(total);
}

void made_in_callback(const Application& app, const Words&) {
  const cl::Program part(app.context, scale_source);
  part.compile("-DBIAS=0");
  static std::atomic<cl_kernel> made = nullptr;
  const auto linked = [](cl_program program, void*) {
    made = clCreateKernel(program, "count", nullptr);
  };
  cl_program input = part();
  clLinkProgram(app.context(), 0, nullptr, "", 1, &input, linked, nullptr, nullptr);
  while (made == nullptr) std::this_thread::yield();
  count_once(app, cl::Kernel(made));
}

void made_through_kernel(const Application& app, const Words&) {
  const cl::Kernel first(app.build(scale_source), "spin");
  count_once(app, cl::Kernel(first.getInfo<CL_KERNEL_PROGRAM>(), "count"));
}

// With a word, it also calls the function that it has looked up.
void pointer_setter(const Application& app, const Words& words) {
  auto* set =
      extension<cl_int(cl_kernel, cl_uint, const void*)>(app, "clSetKernelArgMemPointerINTEL");
  const cl::Buffer total = app.ramp(1);
  const cl::Kernel count = Application::kernel(app.build(scale_source), "count", total);
  if (!words.empty()) {
    auto* allocate = extension<void*(cl_context, const void*, std::size_t, cl_uint, cl_int*)>(
        app, "clHostMemAllocINTEL");
    set(count(), 0, allocate(app.context(), nullptr, 4, 0, nullptr));
  }
  app.launch(count, 1);
  app.print_sum(total);
}

// Each queue that the extension makes tends to get the address of the one just released.
void extension_queue(const Application& app, const Words&) {
  auto* create = extension<decltype(clCreateCommandQueueWithProperties)>(
      app, "clCreateCommandQueueWithPropertiesKHR");
  const cl::Buffer total = app.ramp(1);
  const cl::Kernel count = Application::kernel(app.build(scale_source), "count", total);
  for (int i = 0; i < 20; ++i) {
    cl::CommandQueue(app.context, app.device).finish();
    const std::array<cl_queue_properties, 3> profiled{CL_QUEUE_PROPERTIES,
                                                      CL_QUEUE_PROFILING_ENABLE, 0};
    const cl::CommandQueue queue(create(app.context(), app.device(), profiled.data(), nullptr));
    cl::Event event;
    queue.enqueueNDRangeKernel(count, cl::NullRange, 1, cl::NullRange, nullptr, &event);
    event.wait();
    std::printf("%d", event.getProfilingInfo<CL_PROFILING_COMMAND_END>() > 0 ? 1 : 0);
  }
}

// A second queue waits for a launch as OpenCL 1.1 did, and then overwrites its output.
void old_wait(const Application& app, const Words&) {
  constexpr int count = 1 << 22;
  const cl::CommandQueue second(app.context, app.device);
  const cl::Buffer in = app.ramp(count);
  const cl::Buffer out = app.ramp(count);
  cl::Event launched;
  app.queue.enqueueNDRangeKernel(
      Application::kernel(app.build(scale_source), "scale", in, out, 2.0F, count), cl::NullRange,
      count, cl::NullRange, nullptr, &launched);
  app.queue.flush();
  if (clEnqueueWaitForEvents(second(), 1, &launched()) != CL_SUCCESS) std::exit(77);
  second.enqueueFillBuffer(out, -1.0F, (count - 1) * sizeof(float), sizeof(float));
  second.finish();
  app.print_sum(out);
}

// The host cannot read the upload's source during the call, as if it were a device's pointer.
void unreadable_upload(const Application& app, const Words&) {
  constexpr std::size_t bytes = 4096;
  const cl::Buffer target = app.ramp(bytes / sizeof(float));
  void* source = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  cl::UserEvent readable(app.context);
  const std::vector<cl::Event> waits{readable};
  app.queue.enqueueWriteBuffer(target, CL_FALSE, 0, bytes, source, &waits);
  mprotect(source, bytes, PROT_READ);
  readable.setStatus(CL_COMPLETE);
  app.print_sum(target);
}

void long_name(const Application& app, const Words&) {
  const std::string name(300, 'k');
  count_once(app, cl::Kernel(app.build("__kernel void " + name + "(__global int* x) { ++*x; }"),
                             name.c_str()));
}

}  // namespace

Scenarios unusual_scenarios() {
  return {{"task", task},
          {"made-in-callback", made_in_callback},
          {"made-through-kernel", made_through_kernel},
          {"pointer-setter", pointer_setter},
          {"extension-queue", extension_queue},
          {"old-wait", old_wait},
          {"unreadable-upload", unreadable_upload},
          {"long-name", long_name}};
}
