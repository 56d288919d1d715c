// A card's clock and power, through NVML.
#include "backend/nvidia/nvidia.hpp"

#include <thread>

#include "support/process.hpp"
#include "support/shared_library.hpp"

namespace cldyno {
namespace {

const SharedLibrary& nvml() {
  static const SharedLibrary library("libnvidia-ml.so.1");
  return library;
}

// The other bits say that the card is idle, or that its user has set the clock.
Throttle throttle_reason(unsigned long long bits) {
  constexpr unsigned long long power_cap = 0x4 | 0x80;
  constexpr unsigned long long temperature = 0x20 | 0x40;
  constexpr unsigned long long slowdown = 0x8;
  if ((bits & temperature) != 0) return Throttle::temperature;
  if ((bits & power_cap) != 0) return Throttle::power_cap;
  return (bits & slowdown) != 0 ? Throttle::hardware_slowdown : Throttle::none;
}

}  // namespace

PowerSensor::PowerSensor(const std::string& uuid) {
  static const bool started = nvml().succeeds("nvmlInit_v2");
  if (!started || !nvml().succeeds("nvmlDeviceGetHandleByUUID", uuid.c_str(), &card_))
    card_ = nullptr;
}

std::optional<ClockReading> PowerSensor::clock() const {
  constexpr int sm_clock = 1;
  unsigned megahertz = 0;
  unsigned long long reasons = 0;
  if (card_ == nullptr ||
      !nvml().succeeds("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons) ||
      !nvml().succeeds("nvmlDeviceGetClockInfo", card_, sm_clock, &megahertz))
    return std::nullopt;
  return ClockReading{1e6 * megahertz, throttle_reason(reasons)};
}

std::optional<unsigned long long> PowerSensor::millijoules() const {
  unsigned long long total = 0;
  if (card_ == nullptr || !nvml().succeeds("nvmlDeviceGetTotalEnergyConsumption", card_, &total))
    return std::nullopt;
  return total;
}

std::optional<double> PowerSensor::watts_during(const std::function<void()>& work) const {
  struct Tick {
    double seconds;
    unsigned long long millijoules;
  };
  auto last = millijoules();
  if (!last) return std::nullopt;
  std::vector<Tick> ticks;
  {
    const std::jthread watcher([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        const auto total = millijoules();
        if (total && total != last) ticks.push_back({now_seconds(), *total});
        last = total;
      }
    });
    work();
  }
  // The first tick holds energy from before the work, so it only marks the start.
  if (ticks.size() < 3) return std::nullopt;
  return 1e-3 * static_cast<double>(ticks.back().millijoules - ticks.front().millijoules) /
         (ticks.back().seconds - ticks.front().seconds);
}

}  // namespace cldyno
