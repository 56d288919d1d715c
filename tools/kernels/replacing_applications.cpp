// The applications of `tools/benchmark replacing`: `replacing_applications NAME KERNEL.cl`.
// Each launches the kernel NAME 1000 times, and prints one line for each launch: a hash of its
// integer results, a weighted sum of its real results, and the same sum of their magnitudes.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int launches = 1000;

using Bytes = std::vector<unsigned char>;

void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with status %d\n", call, status);
  std::_Exit(70);
}

// Calls an OpenCL function whose last parameter receives the status.
template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* made = function(arguments..., &status);
  check(status, call);
  return made;
}

cl_device_id chosen_device() {
  const char* wanted = std::getenv("CLDYNO_TEST_DEVICE");
  const bool gpu = wanted != nullptr && std::string(wanted) == "gpu";
  std::array<cl_platform_id, 16> platforms{};
  check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr), "clGetPlatformIDs");
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms)
    if (platform != nullptr &&
        clGetDeviceIDs(platform, gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device,
                       nullptr) == CL_SUCCESS)
      return device;
  check(CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
  return nullptr;
}

// Returns values from `low` up to `high`, which are the same for the same seed.
template <class T>
std::vector<T> uniform(int seed, std::size_t count, double low, double high) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(low + (high - low) * std::ldexp(generator(), -32));
  return values;
}

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// This holds everything that was read back after one launch.
struct Results {
  void print() const {
    std::uint64_t hash = 0;
    for (const Bytes& bytes : integers)
      for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3U + 1;
    double sum = 0;
    double magnitude = 0;
    std::uint32_t position = 0;
    for (const Bytes& bytes : reals)
      for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
        float value = 0;
        std::memcpy(&value, &bytes[at], sizeof value);
        // The weights make the sum depend on where each value is.
        const double weight = 0.5 + 0x1p-32 * (++position * 2654435761U);
        sum += weight * value;
        magnitude += weight * std::fabs(value);
      }
    std::printf("%s %.17g %.17g\n", std::to_string(hash).c_str(), sum, magnitude);
  }

  std::deque<Bytes> integers;
  std::deque<Bytes> reals;
};

struct Application {
  Application(const char* kernel_name, const char* source) : name(kernel_name) {
    program = create("clCreateProgramWithSource", clCreateProgramWithSource, context, 1, &source,
                     nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
  }

  [[nodiscard]] cl_command_queue queue(cl_command_queue_properties properties = 0) const {
    return create("clCreateCommandQueue", clCreateCommandQueue, context, device, properties);
  }

  template <class T>
  [[nodiscard]] cl_mem buffer(std::vector<T> values) const {
    return create("clCreateBuffer", clCreateBuffer, context, CL_MEM_COPY_HOST_PTR,
                  values.size() * sizeof(T), values.data());
  }

  // Returns a buffer of zeros, for `count` values of four bytes.
  [[nodiscard]] cl_mem zeros(std::size_t count) const { return buffer(std::vector<float>(count)); }

  [[nodiscard]] cl_mem image(cl_channel_type type, std::size_t width, std::size_t height) const {
    const cl_image_format format{CL_RGBA, type};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = width;
    description.image_height = height;
    std::vector<float> black(4 * width * height);
    return create("clCreateImage", clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format,
                  &description, black.data());
  }

  const char* name;
  cl_device_id device = chosen_device();
  cl_context context =
      create("clCreateContext", clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_program program = nullptr;
  std::vector<Results> results = std::vector<Results>(launches);
};

cl_mem floats_of(cl_mem parent, std::size_t first, std::size_t count) {
  const cl_buffer_region region{first * sizeof(float), count * sizeof(float)};
  return create("clCreateSubBuffer", clCreateSubBuffer, parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                &region);
}

struct Geometry {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local = {};
  std::vector<std::size_t> offset = {};
};

struct LocalBytes {
  std::size_t size;
};

// This is a series of commands that run one after another. None of them blocks the host.
class Stream {
 public:
  explicit Stream(const Application& app) : Stream(app, app.queue(), false) {}

  // On an out-of-order queue, `chained` makes each command wait for the one before it.
  Stream(const Application& app, cl_command_queue on, bool chained)
      : queue_(on),
        kernel_(create("clCreateKernel", clCreateKernel, app.program, app.name)),
        chained_(chained) {}

  template <class T>
  void write(cl_mem buffer, const std::vector<T>& values) {
    Bytes& bytes = uploads_.emplace_back(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.data(), bytes.size());
    enqueue("clEnqueueWriteBuffer", clEnqueueWriteBuffer, buffer, CL_FALSE, 0, bytes.size(),
            bytes.data());
  }

  void write_image(cl_mem image, std::size_t width, std::size_t height, const Bytes& pixels) {
    const std::array<std::size_t, 3> region{width, height, 1};
    enqueue("clEnqueueWriteImage", clEnqueueWriteImage, image, CL_FALSE, origin.data(),
            region.data(), 0, 0, uploads_.emplace_back(pixels).data());
  }

  template <class... Arguments>
  void launch(const Geometry& geometry, const Arguments&... arguments) {
    cl_uint index = 0;
    (check(set(index++, arguments), "clSetKernelArg"), ...);
    const auto& [global, local, offset] = geometry;
    enqueue("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel, kernel_, global.size(),
            offset.empty() ? nullptr : offset.data(), global.data(),
            local.empty() ? nullptr : local.data());
  }

  void read(cl_mem buffer, std::deque<Bytes>& results) {
    std::size_t size = 0;
    check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr),
          "clGetMemObjectInfo");
    enqueue("clEnqueueReadBuffer", clEnqueueReadBuffer, buffer, CL_FALSE, 0, size,
            results.emplace_back(size).data());
  }

  void read_image(cl_mem image, std::size_t width, std::size_t height, std::deque<Bytes>& results) {
    const std::array<std::size_t, 3> region{width, height, 1};
    enqueue("clEnqueueReadImage", clEnqueueReadImage, image, CL_FALSE, origin.data(), region.data(),
            0, 0, results.emplace_back(width * height * sizeof(cl_float4)).data());
  }

  void wait() {
    check(clFinish(queue_), "clFinish");
    uploads_.clear();
  }

 private:
  static constexpr std::array<std::size_t, 3> origin{};

  template <class T>
  cl_int set(cl_uint index, const T& value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): A memory object is passed as its handle.
    return clSetKernelArg(kernel_, index, sizeof(T), &value);
  }

  cl_int set(cl_uint index, LocalBytes bytes) {
    return clSetKernelArg(kernel_, index, bytes.size, nullptr);
  }

  template <class Function, class... Arguments>
  void enqueue(const char* call, Function function, Arguments... arguments) {
    cl_event before = last_;
    const bool waits = before != nullptr;
    check(function(queue_, arguments..., waits ? 1 : 0, waits ? &before : nullptr,
                   chained_ ? &last_ : nullptr),
          call);
    if (waits) clReleaseEvent(before);
  }

  cl_command_queue queue_;
  cl_kernel kernel_;
  bool chained_;
  cl_event last_ = nullptr;
  std::deque<Bytes> uploads_;
};

// A solver updates vectors of five lengths in buffers of one size. It passes beta = 0 for 200
// launches, and alpha changes every 50. One input stays on the device throughout.
void axpby(Application& app) {
  const std::array lengths{2048, 1000, 2051, 257, 31};
  Stream stream(app);
  cl_mem x = app.buffer(uniform<float>(0, 2112, -1, 1));
  cl_mem y = app.zeros(2112);
  for (int i = 0; i < launches; ++i) {
    const int n = lengths[i % lengths.size()];
    const int stage = i / 50;
    const float alpha = 2 - 0.15F * static_cast<float>(stage);
    stream.write(y, uniform<float>(i + 1, 2112, -1, 1));
    stream.launch({{round_up(n, 64)}, {64}}, n, alpha, x, i < 200 ? 0.0F : 0.75F, y);
    stream.read(y, app.results[i].reals);
    stream.wait();
  }
}

// A network multiplies matrices of four shapes, each in buffers of its own, and waits once.
// The first shape is square, and its first output starts as zeros.
void matmul(Application& app) {
  struct Layer {
    std::size_t m, n, k;
    cl_mem a = nullptr, b = nullptr, c = nullptr;
  };
  std::array<Layer, 4> layers{{{32, 32, 32}, {24, 40, 20}, {17, 9, 33}, {16, 16, 64}}};
  for (auto& [m, n, k, a, b, c] : layers) {
    a = app.zeros(m * k);
    b = app.buffer(uniform<float>(-1, k * n, -1, 1));
    c = app.zeros(m * n);
  }
  Stream stream(app);
  for (int i = 0; i < launches; ++i) {
    const auto& [m, n, k, a, b, c] = layers[i % layers.size()];
    stream.write(a, uniform<float>(i, m * k, -1, 1));
    stream.launch({{round_up(n, 8), round_up(m, 8)}, {8, 8}}, static_cast<int>(m),
                  static_cast<int>(n), static_cast<int>(k), a, b, c);
    stream.read(c, app.results[i].reals);
  }
  stream.wait();
}

// Random walkers move between two buffers. The launches differ in the step counter and the seed.
void walk(Application& app) {
  Stream stream(app);
  cl_mem from = app.buffer(uniform<int>(0, 2048, -100, 100));
  cl_mem to = app.zeros(2048);
  cl_uint seed = 12345;
  for (int step = 0; step < launches; ++step) {
    stream.launch({{2048}, {64}}, from, to, seed, step, 2048);
    stream.read(to, app.results[step].integers);
    std::swap(from, to);
    seed = seed * 1664525U + 1013904223U;
    if (step % 100 == 99) stream.wait();
  }
}

// Two threads add frames to histograms of their own, which they clear every ten frames. The frames
// are dark at first. They get brighter from frame 300, and the top half is one colour from 700.
void histogram(Application& app) {
  const auto count = [&app](int first, int stride, int end) {
    Stream stream(app);
    cl_mem pixels = app.buffer(Bytes(8192));
    cl_mem bins = app.zeros(256);
    for (int i = first; i < end; i += stride) {
      Bytes frame = uniform<unsigned char>(i, 8192, 0, std::clamp(i - 180, 120, 256));
      if (i >= 700) std::fill_n(frame.begin(), 4096, 200);
      if (i / 2 % 10 == 0) stream.write(bins, std::vector<cl_uint>(256));
      stream.write(pixels, frame);
      stream.launch({{512}, {64}}, pixels, 8192, bins);
      stream.read(bins, app.results[i].integers);
      stream.wait();
    }
  };
  // The first launch runs alone, so that it is always the one that is captured.
  count(0, 1, 1);
  std::thread other(count, 1, 2, launches);
  count(2, 2, launches);
  other.join();
}

// Four chains on an out-of-order queue reduce blocks of samples, with three work-group sizes.
// The samples drift from positive through mixed signs, and are all negative from launch 600.
void reduce(Application& app) {
  struct Chain {
    Stream stream;
    cl_mem samples, sums, peaks;
  };
  cl_command_queue queue = app.queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::deque<Chain> chains;
  while (chains.size() < 4)
    chains.push_back({{app, queue, true}, app.zeros(4096), app.zeros(64), app.zeros(64)});
  const std::array<std::size_t, 3> groups{64, 128, 256};
  const std::array lengths{4096, 4096, 3900};
  for (int i = 0; i < launches; ++i) {
    auto& [stream, samples, sums, peaks] = chains[i % chains.size()];
    const std::size_t group = groups[i % 3];
    const double high = 3 - i / 200.0;
    stream.write(samples, uniform<float>(i, 4096, high - 2, high));
    stream.launch({{4096}, {group}}, samples, lengths[i % 3], sums, peaks,
                  LocalBytes{group * sizeof(cl_float2)});
    stream.read(sums, app.results[i].reals);
    stream.read(peaks, app.results[i].reals);
  }
  for (Chain& chain : chains) chain.stream.wait();
}

// A transform takes sums and differences. Its four arrays are sub-buffers of one arena, with other
// data between them. From launch 100 some launches write the sum over `a`. From 300 others write
// the difference over `b`, through a second sub-buffer. From 500 others have shorter arrays.
void butterfly(Application& app) {
  constexpr std::size_t slot = 1024;
  Stream stream(app);
  cl_mem arena = app.zeros(4 * slot);
  std::map<int, std::array<cl_mem, 5>> views;
  for (const int n : {768, 700})
    views[n] = {floats_of(arena, 0, n), floats_of(arena, slot, n), floats_of(arena, 2 * slot, n),
                floats_of(arena, 3 * slot, n), floats_of(arena, slot, n)};
  for (int i = 0; i < launches; ++i) {
    const int n = i >= 500 && i % 4 == 3 ? 700 : 768;
    auto [a, b, sum, difference, b_again] = views[n];
    if (i >= 100 && i % 4 == 1) sum = a;
    if (i >= 300 && i % 4 == 2) difference = b_again;
    stream.write(arena, uniform<float>(i, 4 * slot, -1, 1));
    stream.launch({{768}, {64}}, a, b, sum, difference, n);
    stream.read(arena, app.results[i].reals);
    stream.wait();
  }
}

// A video filter sharpens images of two sizes. The video starts dim and opaque. Its contrast grows
// from frame 150, and it has transparent pixels from frame 850.
void sharpen(Application& app) {
  Stream stream(app);
  const std::array<std::size_t, 2> widths{16, 27};
  const std::array<std::size_t, 2> heights{16, 11};
  std::array<cl_mem, 2> sources{};
  std::array<cl_mem, 2> targets{};
  for (const int size : {0, 1}) {
    sources[size] = app.image(CL_UNORM_INT8, widths[size], heights[size]);
    targets[size] = app.image(CL_FLOAT, widths[size], heights[size]);
  }
  for (int i = 0; i < launches; ++i) {
    const int size = i % 2;
    const std::size_t width = widths[size];
    const std::size_t height = heights[size];
    const int contrast = std::clamp((i - 110) / 2, 20, 127);
    Bytes pixels = uniform<unsigned char>(i, 4 * width * height, 128 - contrast, 128 + contrast);
    for (std::size_t at = 3; i < 850 && at < pixels.size(); at += 4) pixels[at] = 255;
    stream.write_image(sources[size], width, height, pixels);
    stream.launch({{width, height}}, sources[size], targets[size], 0.5F);
    stream.read_image(targets[size], width, height, app.results[i].reals);
    stream.wait();
  }
}

// A heat solver updates its grid in four bands of rows, by global offsets, and waits once.
// The heat source is zero until launch 400.
void heat(Application& app) {
  constexpr std::size_t side = 64;
  Stream stream(app);
  cl_mem now = app.buffer(uniform<float>(0, side * side, 0, 100));
  cl_mem next = app.zeros(side * side);
  cl_mem source = app.zeros(side * side);
  for (int i = 0; i < launches; ++i) {
    const std::size_t band = i % 4;
    if (i == 400) stream.write(source, uniform<float>(1, side * side, 0, 1));
    stream.launch({{side, 16}, {16, 4}, {0, 16 * band}}, now, next, source, 64, 64, 0.2F);
    stream.read(next, app.results[i].reals);
    if (band == 3) std::swap(now, next);
  }
  stream.wait();
}

// Particles in a buffer of structs move by settings in a struct argument. The time step halves at
// launch 250, drag starts at 450, and from 650 the particles' masses differ.
void advance(Application& app) {
  struct Settings {
    float dt, drag;
    int count;
  };
  struct Particle {
    float position, velocity, mass;
  };
  Stream stream(app);
  cl_mem particles = app.buffer(std::vector<Particle>(1024));
  cl_mem forces = app.buffer(uniform<float>(-1, 1024, -5, 5));
  for (int i = 0; i < launches; ++i) {
    if (i % 50 == 0) {
      const std::vector<float> values = uniform<float>(i, 3072, -1, 1);
      std::vector<Particle> fresh(1024);
      for (std::size_t p = 0; p < fresh.size(); ++p)
        fresh[p] = {values[3 * p], values[3 * p + 1], i < 650 ? 1 : 2 + values[3 * p + 2]};
      stream.write(particles, fresh);
    }
    stream.launch({{1024}, {32}}, particles, forces,
                  Settings{i < 250 ? 0.1F : 0.05F, i < 450 ? 0 : 0.5F, 1024});
    stream.read(particles, app.results[i].reals);
    stream.wait();
  }
}

// An audio mixer scales integer samples. They are quiet and positive for 120 launches, and then
// signed and ever louder. Three launches have a click, which is loud enough to saturate.
void amplify(Application& app) {
  Stream stream(app);
  cl_mem in = app.zeros(2048);
  cl_mem out = app.buffer(std::vector<short>(2048));
  for (int i = 0; i < launches; ++i) {
    const double loudness = 200 + 20 * i;
    std::vector<int> samples = uniform<int>(i, 2048, i < 120 ? 0 : -loudness, loudness);
    if (i == 333 || i == 334 || i == 777) samples[100] = 30000;
    stream.write(in, samples);
    stream.launch({{2048}}, in, out, 150000, 2048);
    stream.read(out, app.results[i].integers);
    if (i % 8 == 7) stream.wait();
  }
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, void (*)(Application&)> applications{
      {"axpby", axpby},         {"matmul", matmul}, {"walk", walk},
      {"histogram", histogram}, {"reduce", reduce}, {"butterfly", butterfly},
      {"sharpen", sharpen},     {"heat", heat},     {"advance", advance},
      {"amplify", amplify}};
  if (count != 3 || applications.count(words[1]) == 0) {
    std::fputs("usage: replacing_applications NAME KERNEL.cl, for a table of replacing.toml\n",
               stderr);
    return 2;
  }
  std::ifstream file(words[2]);
  const std::string source{std::istreambuf_iterator<char>(file), {}};
  Application app(words[1], source.c_str());
  applications.at(words[1])(app);
  for (const Results& results : app.results) results.print();
}
