// Scenarios with many launches.
#include <chrono>
#include <random>
#include <thread>

#include "application.hpp"

namespace {

void print_seconds_since(std::chrono::steady_clock::time_point start) {
  std::printf("%.6f\n",
              std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// Makes COUNT launches of ROUNDS operations, waits after every BATCH, and prints the seconds taken.
void repeat(const Application& app, const Words& words) {
  const cl::Buffer x = app.ramp(1);
  cl::Kernel spin = Application::kernel(app.build(scale_source), "spin", x, 0);
  const int count = std::stoi(words.at(0));
  const int rounds = std::stoi(words.at(1));
  const int batch = std::stoi(words.at(2));
  app.launch(spin, 1, 1);
  app.queue.finish();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 1; i <= count; ++i) {
    spin.setArg(0, x);
    spin.setArg(1, rounds);
    app.launch(spin, 1, 1);
    if (i % batch == 0 || i == count) app.queue.finish();
  }
  print_seconds_since(start);
}

// Makes STEPS steps of three kernels, and prints the seconds taken. `periodic` is long once in each
// PERIOD, and `rare` at random, once in DISTANCE. The next two words are their operations then.
// The loop calls clFinish every 100 steps. A sixth word, N, makes it read every N steps instead.
void uneven(const Application& app, const Words& words) {
  const cl::Program program = app.build(R"(
    #define SPIN(name) __kernel void name(__global float* x, int rounds) { \
      float value = *x; for (int i = 0; i < rounds; ++i) value = value * 0.5f + 1; *x = value; }
    SPIN(periodic) SPIN(rare) SPIN(constant_time))");
  const cl::Buffer x = app.ramp(1);
  std::vector<cl::Kernel> kernels;
  for (const char* name : {"periodic", "rare", "constant_time"})
    app.launch(kernels.emplace_back(Application::kernel(program, name, x, 0)), 1, 1);
  app.queue.finish();
  std::vector<int> numbers;
  for (const std::string& word : words) numbers.push_back(std::stoi(word));
  std::mt19937 random(static_cast<unsigned>(numbers.at(2)));
  const auto start = std::chrono::steady_clock::now();
  for (int step = 1; step <= numbers.at(0); ++step) {
    kernels[0].setArg(1, step % numbers.at(1) == 0 ? numbers.at(3) : 0);
    kernels[1].setArg(1, random() % static_cast<unsigned>(numbers.at(2)) == 0 ? numbers.at(4) : 0);
    for (const cl::Kernel& kernel : kernels) app.launch(kernel, 1, 1);
    if (float value = 0; numbers.size() > 5 && step % numbers[5] == 0)
      app.queue.enqueueReadBuffer(x, CL_TRUE, 0, sizeof value, &value);
    if ((numbers.size() == 5 && step % 100 == 0) || step == numbers.at(0)) app.queue.finish();
  }
  print_seconds_since(start);
}

// Makes 200 buffers that it keeps to the end. Then each launch leaks its event, and every other
// launch is refused.
void careless(const Application& app, const Words&) {
  const cl::Buffer total = app.ramp(1);
  for (int i = 0; i < 200; ++i) clCreateBuffer(app.context(), 0, 64, nullptr, nullptr);
  const cl::Program program = app.build(scale_source);
  const cl::Kernel count = Application::kernel(program, "count", total);
  clCreateKernel(program(), "<b>missing", nullptr);
  for (std::size_t i = 0; i < 400; ++i) {
    const std::size_t size = i % 2 == 0 ? 1 : 1 << 24;
    cl_event leaked = nullptr;
    clEnqueueNDRangeKernel(app.queue(), count(), 1, nullptr, &size, &size, 0, nullptr, &leaked);
  }
  app.print_sum(total);
}

// Each word is a launch of `drift`: its work-items, and what it adds, as in 64:1.5. It waits after
// each if the first word is "waiting".
void drifting(const Application& app, const Words& words) {
  const cl::Program program =
      app.build("__kernel void drift(__global float* x, float by) { x[get_global_id(0)] += by; }");
  const cl::Buffer x = app.ramp(4096);
  for (const std::string& word : Words(words.begin() + 1, words.end())) {
    const cl::Kernel drift =
        Application::kernel(program, "drift", x, std::stof(word.substr(word.find(':') + 1)));
    const std::size_t size = std::stoul(word);
    clEnqueueNDRangeKernel(app.queue(), drift(), 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
    if (words[0] == "waiting") app.queue.finish();
  }
  app.print_sum(x);
}

// Four threads launch one kernel on one buffer, through one queue.
void crowded(const Application& app, const Words&) {
  const cl::Program program = app.build(scale_source);
  const cl::Buffer total = app.ramp(1);
  std::vector<std::thread> all(4);
  for (std::thread& thread : all) {
    thread = std::thread([&] {
      const cl::Kernel count = Application::kernel(program, "count", total);
      for (int i = 0; i < 3000; ++i) app.launch(count, 1);
    });
  }
  for (std::thread& thread : all) thread.join();
  app.print_sum(total);
}

}  // namespace

Scenarios loop_scenarios() {
  return {{"repeat", repeat},
          {"uneven", uneven},
          {"careless", careless},
          {"drifting", drifting},
          {"crowded", crowded}};
}
