// A CLBlast application for `tools/benchmark replacing-applications`. It multiplies matrices, and
// prints a hash of all the products. Their values are small integers, so no sum is ever rounded.
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::size_t side = 256;
constexpr std::size_t bytes = side * side * sizeof(float);

void check(bool succeeded, const char* what) {
  if (succeeded) return;
  std::cerr << "cannot " << what << '\n';
  std::exit(70);
}

cl_device_id chosen_device() {
  const char* wanted = std::getenv("CLDYNO_TEST_DEVICE");
  const bool gpu = wanted != nullptr && std::string(wanted) == "gpu";
  const cl_device_type type = gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms)
    if (platform != nullptr && clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS)
      break;
  check(device != nullptr, "find the device");
  return device;
}

}  // namespace

int main(int count, char** words) {
  check(count == 2, "run without the number of products as an argument");
  cl_device_id device = chosen_device();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  std::array<cl_mem, 3> buffers{};
  for (cl_mem& buffer : buffers) buffer = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
  const auto [a, b, c] = buffers;
  std::minstd_rand generator(1);
  std::vector<float> values(side * side);
  std::uint64_t hash = 0;
  for (int left = std::stoi(words[1]); left > 0; --left) {
    for (cl_mem buffer : buffers) {
      for (float& value : values) value = static_cast<float>(generator() % 17) - 8;
      check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr,
                                 nullptr) == CL_SUCCESS,
            "upload a matrix");
    }
    const auto plain = clblast::Transpose::kNo;
    check(
        clblast::Gemm(clblast::Layout::kRowMajor, plain, plain, side, side, side, 1.0F, a, 0, side,
                      b, 0, side, 2.0F, c, 0, side, &queue) == clblast::StatusCode::kSuccess,
        "multiply");
    check(clEnqueueReadBuffer(queue, c, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr) ==
              CL_SUCCESS,
          "download the product");
    for (const float value : values)
      hash =
          (hash ^ static_cast<std::uint64_t>(static_cast<std::int64_t>(value))) * 0x100000001b3U +
          1;
  }
  std::cout << hash << '\n';
}
