// A card's clock and power, through NVML.
#pragma once

#include <functional>

#include "model/sensors.hpp"

namespace cldyno {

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

}  // namespace cldyno
