// An OpenCL application that behaves in the ways that real ones do, for the tests and the benchmark
// of `record`. Its first argument chooses a scenario, and it prints what its kernels computed.
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "application.hpp"

namespace {

// Loaders cut this list short in the environment, which could cost the next program its driver.
const std::string first_drivers = [] {
  const char* list = std::getenv("OCL_ICD_FILENAMES");
  return std::string("OCL_ICD_FILENAMES=") + (list != nullptr ? list : "");
}();

// Launches `scale` with three gains, and then ends in the way that its argument names.
void plain(const Application& app, const Words& words) {
  const cl::Program program = app.build(scale_source);
  for (const float gain : {2.0F, 3.0F, 0.1F}) app.scale(program, 256, gain);
  const std::string ending = words.empty() ? "" : words[0];
  if (ending == "abort") std::abort();
  if (ending == "_exit") ::_exit(42);
  if (ending == "pause") std::ofstream("paused") << ::getpid() << std::flush;
  if (ending == "pause") cl::UserEvent(app.context).wait();
  if (ending == "exec")
    ::execlp("env", "env", first_drivers.c_str(), "scenarios", "plain", nullptr);
  if (ending == "child") std::exit(std::system("scenarios plain") == 0 ? 0 : 1);
  if (ending == "fork" && ::fork() == 0) std::exit(0);
}

// Launches `scale` at two sizes, and then from a program with other options.
void mixed(const Application& app, const Words&) {
  const cl::Program program = app.build(scale_source);
  for (const int count : {256, 256, 48}) app.scale(program, count);
  app.scale(app.build(scale_source, "-DBIAS=1"), 256);
}

void threads(const Application& app, const Words&) {
  const cl::Program program = app.build(scale_source);
  std::vector<std::thread> all(4);
  for (std::thread& thread : all) {
    thread = std::thread([&] {
      const cl::CommandQueue queue(app.context, app.device);
      const cl::Buffer total = app.ramp(1);
      const cl::Kernel count = Application::kernel(program, "count", total);
      for (int i = 0; i < 500; ++i) queue.enqueueNDRangeKernel(count, cl::NullRange, 1);
      queue.finish();
    });
  }
  for (std::thread& thread : all) thread.join();
}

void transfers(const Application& app, const Words&) {
  std::vector<float> data(1024, 1);
  const cl::Buffer constant = app.ramp(1024);
  const cl::Buffer changing = app.ramp(1024);
  for (int i = 0; i < 5; ++i) {
    data[100] = 1;
    app.queue.enqueueWriteBuffer(constant, CL_TRUE, 0, 4096, data.data());
    data[100] = static_cast<float>(i);
    app.queue.enqueueWriteBuffer(changing, CL_TRUE, 0, 4096, data.data());
  }
  app.queue.enqueueCopyBuffer(constant, changing, 0, 0, 512);
  app.queue.enqueueFillBuffer(changing, 2.0F, 0, 64);
  app.queue.enqueueUnmapMemObject(
      constant, app.queue.enqueueMapBuffer(constant, CL_TRUE, CL_MAP_READ, 0, 128));
  app.print_sum(changing);
}

// Prints what an application can see of its queue's profiling.
void profiling(const Application& app, const Words&) {
  const cl::Buffer total = app.ramp(1);
  const cl::Kernel count = Application::kernel(app.build(scale_source), "count", total);
  for (const cl::CommandQueue& queue :
       {app.queue, cl::CommandQueue(clCreateCommandQueue(app.context(), app.device(), 0, nullptr)),
        cl::CommandQueue(app.context, app.device, CL_QUEUE_PROFILING_ENABLE)}) {
    cl::Event event;
    queue.enqueueNDRangeKernel(count, cl::NullRange, 1, cl::NullRange, nullptr, &event);
    event.wait();
    cl_ulong time = 0;
    std::size_t listed = 0;
    clGetCommandQueueInfo(queue(), CL_QUEUE_PROPERTIES_ARRAY, 0, nullptr, &listed);
    std::printf(
        "%d %d %zu\n", static_cast<int>(queue.getInfo<CL_QUEUE_PROPERTIES>()),
        clGetEventProfilingInfo(event(), CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
        listed);
  }
}

// The launch waits for a user event, and another queue overwrites its output as soon as it has
// ended.
void held(const Application& app, const Words& words) {
  const cl::CommandQueue first(app.context, app.device,
                               words.empty() ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const cl::Buffer in = app.ramp(4096);
  const cl::Buffer out = app.ramp(4096);
  cl::UserEvent go(app.context);
  const std::vector<cl::Event> before{go};
  std::vector<cl::Event> launched(1);
  first.enqueueNDRangeKernel(
      Application::kernel(app.build(scale_source), "scale", in, out, 2.0F, 4096), cl::NullRange,
      4096, cl::NullRange, &before, launched.data());
  first.flush();
  app.queue.enqueueFillBuffer(out, 1.0F, 0, 4096, &launched);
  go.setStatus(CL_COMPLETE);
  app.print_sum(out);
}

// The application cancels a launch, through the user event that it waits for.
void cancelled(const Application& app, const Words&) {
  const cl::CommandQueue first(app.context, app.device);
  const cl::Buffer in = app.ramp(64);
  const cl::Buffer out = app.ramp(64);
  cl::UserEvent go(app.context);
  const std::vector<cl::Event> before{go};
  cl::Event launched;
  first.enqueueNDRangeKernel(
      Application::kernel(app.build(scale_source), "scale", in, out, 2.0F, 64), cl::NullRange, 64,
      cl::NullRange, &before, &launched);
  go.setStatus(-5);
  std::printf("%d\n", clWaitForEvents(1, &launched()));
  app.print_sum(out);
}

// The launch's callback overwrites the memory that the launch has written, and enqueues more work.
void callback(const Application& app, const Words&) {
  struct Shared {
    const Application& app;
    cl::Kernel next;
    alignas(4096) std::array<float, 1024> values{};
    std::atomic<bool> called = false;
  };
  const cl::Program program = app.build(scale_source);
  const cl::Buffer in = app.ramp(1024);
  static Shared shared{app, Application::kernel(program, "spin", in, 1)};
  const cl::Buffer out(app.context, CL_MEM_USE_HOST_PTR, sizeof shared.values,
                       shared.values.data());
  cl::UserEvent go(app.context);
  const std::vector<cl::Event> before{go};
  cl::Event launched;
  app.queue.enqueueNDRangeKernel(Application::kernel(program, "scale", in, out, 2.0F, 1024),
                                 cl::NullRange, 1024, cl::NullRange, &before, &launched);
  launched.setCallback(CL_COMPLETE, [](cl_event, cl_int, void*) {
    shared.values.fill(-1);
    shared.app.launch(shared.next, 1);
    shared.called = true;
  });
  go.setStatus(CL_COMPLETE);
  app.queue.flush();
  while (!shared.called) std::this_thread::yield();
  app.print_sum(in);
}

// A rebuild fails while a kernel exists, so the program keeps its first options.
void rebuilt(const Application& app, const Words&) {
  const cl::Program program = app.build(scale_source, "-DBIAS=1");
  const cl::Kernel existing(program, "count");
  clBuildProgram(program(), 0, nullptr, "-DBIAS=0", nullptr, nullptr);
  app.scale(program, 256);
}

void arguments(const Application& app, const Words&) {
  const cl::Program program = app.build(R"(
    typedef struct { char tag; float weight; } Item;
    __kernel void kinds(__global const float* a, __global float* same, __global const int* none,
                        __local float* tile, float3 v, Item item, __global Item* items, ulong big,
                        float inf, __constant float* hidden, __global float3* points) {
      const int i = get_global_id(0);
      tile[get_local_id(0)] = a[i] + v.z + item.weight + hidden[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      same[i] = tile[0] + (none == 0) + (big >> 60) + isinf(inf);
      items[i].weight += item.tag;
      points[i] *= v;
    }
    __kernel void views(__global const float* low, __global float* high, __global float* apart) {
      high[get_global_id(0) + 512] = low[get_global_id(0) + 1024] + low[get_global_id(0)];
      apart[get_global_id(0)] *= 3;
    }
    __kernel void bytes(__global const uchar* in, __global uchar* out) {
      ((__global float*)out)[get_global_id(0)] = sqrt(((__global const float*)in)[get_global_id(0)] + 0.1f);
    })");
  // Its padding is the same in every run, since it is static.
  static const struct {
    char tag;
    float weight;
  } item{3, 0.1F};
  const cl::Buffer both = app.ramp(64);
  const cl::Buffer items = app.ramp(128);
  const cl::Buffer hidden = app.ramp(64, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  const cl::Buffer points = app.ramp(256);
  app.queue.enqueueNDRangeKernel(
      Application::kernel(program, "kinds", both, both, cl::Buffer(), cl::Local(32),
                          cl_float3{{1, 2, 0.3F}}, item, items, ~cl_ulong{0}, __builtin_inff(),
                          hidden, points),
      16, 32, 8);
  app.print_sum(both);

  cl::Buffer whole = app.ramp(8192);
  const auto view = [&](std::size_t start, std::size_t bytes) {
    const cl_buffer_region region{start, bytes};
    return whole.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  const std::array views{view(4096, 8192), view(8192, 8192), view(20480, 256)};
  app.launch(Application::kernel(program, "views", views[0], views[1], views[2]), 64);
  app.print_sum(whole);
  app.launch(Application::kernel(program, "bytes", items, points), 64);
  app.print_sum(points);
}

void images(const Application& app, const Words&) {
  std::vector<std::uint8_t> pixels(std::size_t{8} * 4 * 4);
  std::iota(pixels.begin(), pixels.end(), 0);
  const cl::Image2D in(app.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                       {CL_BGRA, CL_UNORM_INT8}, 8, 4, 0, pixels.data());
  const cl::Image2D out(app.context, CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, {CL_RGBA, CL_FLOAT},
                        16, 8);
  const cl::Sampler sampler(
      clCreateSampler(app.context(), CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, nullptr));
  const cl::Program program = app.build(R"(
    __kernel void zoom(__read_only image2d_t in, sampler_t s, __write_only image2d_t out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, at, read_imagef(in, s, convert_float2(at) / (float2)(12, 6)));
    })");
  app.launch(Application::kernel(program, "zoom", in, sampler, out), {16, 8});
  const cl::Buffer result = app.ramp(512);
  app.queue.enqueueCopyImageToBuffer(out, result, {0, 0, 0}, {16, 8, 1}, 0);
  app.print_sum(result);
}

void shared_memory(const Application& app, const Words&) {
  void* total = clSVMAlloc(app.context(), CL_MEM_READ_WRITE, 4, 0);
  const cl::Kernel count(app.build(scale_source), "count");
  clSetKernelArgSVMPointer(count(), 0, total);
  app.launch(count, 1);
  app.queue.finish();
}

// Keeps its program in a file, as applications with a cache of binaries do.
void cached(const Application& app, const Words&) {
  std::ifstream stored("cache.bin", std::ios::binary);
  if (stored) {
    const cl::Program program(app.context, {app.device},
                              {{std::istreambuf_iterator<char>(stored), {}}});
    program.build();
    return app.scale(program, 64);
  }
  const cl::Program program = app.build(scale_source, "-D BIAS=5");
  app.scale(program, 64);
  const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
  std::ofstream("cache.bin", std::ios::binary) << std::string(binary.begin(), binary.end());
}

// Both parts have a static function and a macro of one name, and an embedded header with no guard.
void linked(const Application& app, const Words&) {
  const cl::Program header(app.context,
                           "typedef struct { float x; } Box;\nfloat twice(Box box);\n");
  const auto compiled = [&](const char* source, const char* options) {
    cl::Program part(app.context, source);
    const char* name = "api/box.h";
    cl_program handle = header();
    clCompileProgram(part(), 0, nullptr, options, 1, &handle, &name, nullptr, nullptr);
    return part;
  };
  const cl::Program main = compiled(R"(#include "api/box.h"
    static float own(void) { return K; }
    __kernel void scale(__global const float* in, __global float* out, float gain, int n) {
      const Box box = {in[get_global_id(0)]};
      out[get_global_id(0)] = twice(box) + own();
    })",
                                    "-DK=100");
  const cl::Program helper = compiled(R"(#include "api/box.h"
    static float own(void) { return K; }
    float twice(Box box) { return own() * box.x; })",
                                      "-DK=2");
  app.scale(cl::linkProgram({main, helper}), 64);
}

// Takes the source and the options of `scale` from its arguments.
void given(const Application& app, const Words& words) {
  app.scale(app.build(words.at(0), words.at(1)), 64);
}

// Makes COUNT launches of the kernel `advance` in SOURCE, and passes each its number. Further words
// change things from one launch on: 5:n=48 the length, 5:sign=-1 the data, and 5:alias=1 the
// output.
void series(const Application& app, const Words& words) {
  constexpr std::size_t length = 256;
  const cl::Program program = app.build(words.at(0), "");
  const cl::Buffer in = app.ramp(length);
  const cl::Buffer out = app.ramp(length);
  app.queue.enqueueFillBuffer(out, 0.0F, 0, length * sizeof(float));
  std::map<std::string, int> now{{"n", length}, {"sign", 1}, {"alias", 0}};
  std::vector<float> values(length);
  for (int number = 1; number <= std::stoi(words.at(1)); ++number) {
    for (const std::string& change : Words(words.begin() + 2, words.end())) {
      const auto name = change.find(':') + 1;
      const auto sign = change.find('=');
      if (std::stoi(change) == number)
        now.at(change.substr(name, sign - name)) = std::stoi(change.substr(sign + 1));
    }
    std::iota(values.begin(), values.end(), static_cast<float>(number));
    for (float& value : values) value *= static_cast<float>(now["sign"]);
    app.queue.enqueueWriteBuffer(in, CL_TRUE, 0, length * sizeof(float), values.data());
    const cl::Buffer& target = now["alias"] != 0 ? in : out;
    app.launch(Application::kernel(program, "advance", in, target, now["n"], number), length, 16);
    app.print_sum(target);
  }
}

// Once the driver has written its own files, no file may grow large.
void cramped(const Application& app, const Words&) {
  const cl::Program program = app.build(scale_source);
  app.scale(program, 16);
  const rlimit limit{20000, 20000};
  ::setrlimit(RLIMIT_FSIZE, &limit);
  for (int i = 0; i < 500; ++i) app.scale(program, 16);
}

}  // namespace

int main(int count, char** words) {
  Scenarios scenarios{
      {"plain", plain},         {"mixed", mixed},         {"threads", threads},
      {"transfers", transfers}, {"profiling", profiling}, {"held", held},
      {"arguments", arguments}, {"images", images},       {"shared-memory", shared_memory},
      {"cached", cached},       {"linked", linked},       {"given", given},
      {"callback", callback},   {"rebuilt", rebuilt},     {"cramped", cramped},
      {"series", series},       {"cancelled", cancelled}};
  scenarios.merge(loop_scenarios());
  scenarios.merge(unusual_scenarios());
  try {
    scenarios.at(count > 1 ? words[1] : "plain")(Application(),
                                                 Words(words + std::min(count, 2), words + count));
  } catch (const cl::Error& error) {
    std::fprintf(stderr, "%s failed with %d\n", error.what(), error.err());
    return 1;
  }
}
