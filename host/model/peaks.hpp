// A device's measured peak rates, which are the ceilings of its roofline.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/device.hpp"

namespace cldyno {

// Each figure is the best of its samples. A figure that does not apply to the device is absent.
struct Peaks {
  Device device;
  std::int64_t threads = 0;
  std::string measured;  // when, in UTC
  // The keys are "scalar_float", "vector_float", "fma_float", and likewise for double.
  std::map<std::string, double> flops_per_second;
  // The keys are the caches' names, "local", "DRAM", "upload" and "download".
  std::map<std::string, double> bytes_per_second;
  // The keys are "latency", from queued to started, and "interval", between empty launches that run
  // back to back.
  std::map<std::string, double> launch_seconds;
  bool busy = false;  // other programs were running, so the ceilings may be too low
};

inline const std::map<std::string, std::map<std::string, double> Peaks::*> ceiling_tables{
    {"flops_per_second", &Peaks::flops_per_second},
    {"bytes_per_second", &Peaks::bytes_per_second},
    {"launch_seconds", &Peaks::launch_seconds}};

inline std::optional<double> ceiling(const std::map<std::string, double>& ceilings,
                                     const std::string& name) {
  const auto found = ceilings.find(name);
  return found == ceilings.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cldyno
