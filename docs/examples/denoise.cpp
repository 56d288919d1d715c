// A small OpenCL application for the tutorial on recording. It smooths the frames of a noisy video,
// stretches their contrast, and prints a checksum.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr const char* kernels = R"(#define RADIUS 3

__kernel void smooth(__global const uchar* src, __global uchar* dst, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  double sum = 0;
  for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
    for (int dx = -RADIUS; dx <= RADIUS; ++dx)
      sum += src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
  }
  dst[y * width + x] = (int)sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}

__kernel void stretch(__global uchar* pixels) {
  pixels[get_global_id(0)] = convert_uchar_sat(4 * (pixels[get_global_id(0)] - 96));
}
)";

void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "denoise: %s failed with error %d\n", what, status);
  std::exit(1);
}

// Returns the first GPU, or else the first device of any kind.
cl_device_id find_device() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count), "finding a driver");
  for (const cl_device_type type :
       {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_uint i = 0; i < count && i < platforms.size(); ++i) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platforms.at(i), type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  check(CL_DEVICE_NOT_FOUND, "finding a device");
  return nullptr;
}

template <class... Arguments>
void set_arguments(cl_kernel kernel, Arguments... arguments) {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer is passed as its handle
  (check(clSetKernelArg(kernel, index++, sizeof arguments, &arguments), "setting an argument"),
   ...);
}

}  // namespace

int main() {
  constexpr int width = 1024;
  constexpr int height = 512;
  constexpr int frames = 20;
  constexpr std::array<std::size_t, 2> plane{width, height};
  constexpr std::size_t pixels = plane[0] * plane[1];

  cl_device_id device = find_device();
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "creating a context");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kernels;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "building");
  cl_kernel smooth = clCreateKernel(program, "smooth", nullptr);
  cl_kernel stretch = clCreateKernel(program, "stretch", nullptr);
  cl_mem noisy = clCreateBuffer(context, CL_MEM_READ_ONLY, pixels, nullptr, nullptr);
  cl_mem clean = clCreateBuffer(context, CL_MEM_READ_WRITE, pixels, nullptr, nullptr);
  set_arguments(smooth, noisy, clean, width, height);
  set_arguments(stretch, clean);

  std::vector<std::uint8_t> frame(pixels);
  std::uint32_t noise = 1;
  std::uint32_t checksum = 0;
  for (int i = 0; i < frames; ++i) {
    for (std::uint8_t& pixel : frame) {
      noise = noise * 1664525 + 1013904223;
      pixel = static_cast<std::uint8_t>(noise >> 24);
    }
    check(
        clEnqueueWriteBuffer(queue, noisy, CL_FALSE, 0, pixels, frame.data(), 0, nullptr, nullptr),
        "uploading");
    check(clEnqueueNDRangeKernel(queue, smooth, 2, nullptr, plane.data(), nullptr, 0, nullptr,
                                 nullptr),
          "smoothing");
    check(clEnqueueNDRangeKernel(queue, stretch, 1, nullptr, &pixels, nullptr, 0, nullptr, nullptr),
          "stretching");
    check(clEnqueueReadBuffer(queue, clean, CL_TRUE, 0, pixels, frame.data(), 0, nullptr, nullptr),
          "downloading");
    for (const std::uint8_t pixel : frame) checksum = checksum * 31 + pixel;
  }
  std::printf("%d frames, checksum %08x\n", frames, checksum);
}
