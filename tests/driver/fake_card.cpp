// Stands in for the CUDA driver and for NVML, with one card that draws 300 W. FAKE_THROTTLE gives
// the bits of its throttle reasons.
#include <chrono>
#include <cstdlib>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) { return 0; }

// The second device is the one that faulty_driver.cpp describes.
int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return ordinal < 2 ? 0 : 1;
}

int cuDeviceGetUuid(char* uuid, int device) {
  std::string_view(device == 1 ? "0123456789abcdef" : "fedcba9876543210").copy(uuid, 16);
  return 0;
}

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** card) {
  *card = "card";
  return std::string_view(uuid) == "GPU-30313233-3435-3637-3839-616263646566" ? 0 : 6;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*card*/, unsigned long long* reasons) {
  const char* bits = std::getenv("FAKE_THROTTLE");
  *reasons = bits == nullptr ? 0 : std::strtoull(bits, nullptr, 0);
  return 0;
}

int nvmlDeviceGetClockInfo(void* /*card*/, int clock, unsigned* megahertz) {
  *megahertz = clock == 1 ? 1500 : 1;
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, unsigned long long* millijoules) {
  const auto ticks =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  *millijoules = 30000 * static_cast<unsigned long long>(ticks);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
