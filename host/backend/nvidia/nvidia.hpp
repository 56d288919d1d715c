// What NVIDIA's own libraries tell about a card: the CUDA driver, NVML and CUPTI.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "model/sensors.hpp"

namespace cldyno {

using Uuid = std::array<unsigned char, 16>;

// Returns the UUID as nvidia-smi prints it, which is how the other functions take it.
std::string uuid_text(const Uuid& uuid);

// Returns the card's index among the CUDA devices, and initialises the driver.
std::optional<int> cuda_ordinal(const std::string& uuid);

// Returns the L2 size of the first card with this name, or 0 if that is not known.
std::int64_t cuda_l2_bytes(const std::string& name);

// Where NVML is missing, or does not know the card, every reading is absent.
class PowerSensor {
 public:
  explicit PowerSensor(const std::string& uuid);

  [[nodiscard]] std::optional<ClockReading> clock() const;
  // Returns the card's mean power while `work` runs. The energy counter advances only every 100 ms,
  // so the work must last several times that long.
  [[nodiscard]] std::optional<double> watts_during(const std::function<void()>& work) const;

 private:
  [[nodiscard]] std::optional<unsigned long long> millijoules() const;

  void* card_ = nullptr;
};

// The counters are device-wide, and only some can be sampled together. So the work is run once for
// each pass.
struct CountedWork {
  std::function<void()> prepare;  // this is called before each pass, and is not counted
  std::function<void()> run;
  std::int64_t steps = 1;
  double seconds = 0;               // that `run` is expected to take
  std::int64_t warps_per_core = 0;  // at full occupancy
};

// Throws an Error that says why, if the counters cannot be read.
Counters count_on_card(const std::string& uuid, const CountedWork& work);

}  // namespace cldyno
