#include "features/record/kernel_times.hpp"

#include <algorithm>
#include <cmath>

#include "engine/results/statistics.hpp"

namespace cldyno {

void Reservoir::add(double value) {
  constexpr std::size_t most = 4096;
  const std::uint64_t place = random_() % ++seen_;
  if (values.size() < most) {
    values.push_back(value);
  } else if (place < most) {
    values[place] = value;
  }
}

std::pair<Shape, Shape> sizes_of(const recorder::CommandRecord& launch) {
  std::pair<Shape, Shape> sizes;
  for (std::size_t axis = 0; axis < std::min<std::size_t>(launch.axes, 3); ++axis) {
    sizes.first.push_back(static_cast<std::int64_t>(launch.global.at(axis)));
    if (launch.local[0] != 0) sizes.second.push_back(launch.local.at(axis));
  }
  return sizes;
}

KernelTimes::Stratum& KernelTimes::stratum_of(const recorder::CommandRecord& launch) {
  constexpr std::size_t most_geometries = 64;
  const std::pair key(launch.global, launch.local);
  if (const auto known = strata_.find(key); known != strata_.end()) return known->second;
  if (strata_.size() >= most_geometries) return strata_[{}];
  Stratum& stratum = strata_[key];
  std::tie(stratum.use.global, stratum.use.local) = sizes_of(launch);
  return stratum;
}

void KernelTimes::count(const recorder::CommandRecord& launch) {
  Stratum& stratum = stratum_of(launch);
  ++stratum.use.launches;
  if (launch.is_timed == 0) ++stratum.untimed;
}

void KernelTimes::take(const recorder::CompletionRecord& done, double seconds, bool in_doubt) {
  Stratum& stratum = stratum_of(done.command);
  if (in_doubt) {
    ++stratum.doubted;
    stratum.doubted_seconds += seconds;
    return;
  }
  const double odds = odds_of(done);
  const double tail = done.tail_seconds > 0 ? std::min<double>(done.tail_seconds, seconds) : 0;
  ++stratum.timed;
  stratum.use.seconds += seconds;
  stratum.tails += tail;
  stratum.longest_tail = std::max(stratum.longest_tail, tail);
  // Launches that were certain to be timed count a little, for when chance has chosen few.
  const double weight = odds + (done.command.is_first != 0 ? 1e-6 : 0.01);
  stratum.weights += weight;
  stratum.squared_weights += weight * weight;
  stratum.weighted += weight * (seconds - tail);
  stratum.weighted_squares += weight * (seconds - tail) * (seconds - tail);
  for (auto count = std::lround(1 + odds); count > 0; --count) sample_.add(seconds);
}

bool KernelTimes::Stratum::has_waited() const {
  return timed != 0 && doubted_seconds > 4 * mean() * static_cast<double>(doubted);
}

double KernelTimes::believed(const recorder::CommandRecord& launch, double seconds) {
  const Stratum& stratum = stratum_of(launch);
  return stratum.has_waited() ? std::min(seconds, stratum.mean()) : seconds;
}

double KernelTimes::Stratum::estimate(Hotspot& kernel, double& variance) const {
  kernel.launches += use.launches;
  kernel.timed += timed;
  if (!has_waited() && doubted != 0) {
    kernel.timed += doubted;
    kernel.is_upper_bound = true;
  }
  const double known = use.seconds + (has_waited() ? 0 : doubted_seconds);
  if (timed == 0) return known;
  const std::int64_t others = untimed + (has_waited() ? doubted : 0);
  kernel.estimated += others;
  const auto count = static_cast<double>(others);
  const double each = std::max(0.0, weighted_squares / weights - mean() * mean());
  variance += each * count * (1 + count * squared_weights / (weights * weights));
  variance += delays * delays / 16;
  return known + count * mean() + delays;
}

Hotspot KernelTimes::hotspot() const {
  Hotspot kernel;
  double variance = 0;
  double untimed = 0;
  for (const auto& [key, stratum] : strata_) untimed += static_cast<double>(stratum.untimed);
  for (auto [key, stratum] : strata_) {
    GeometryUse use = stratum.use;
    stratum.delays += own_delays * static_cast<double>(stratum.untimed) / std::max(untimed, 1.0);
    kernel.seconds += use.seconds = stratum.estimate(kernel, variance);
    if (!use.global.empty()) kernel.geometries.push_back(use);
  }
  std::ranges::stable_sort(kernel.geometries, std::greater(), &GeometryUse::seconds);
  kernel.uncertainty_seconds = 2 * std::sqrt(variance);
  if (sample_.values.empty()) return kernel;
  kernel.median_seconds = median(sample_.values);
  if (*kernel.median_seconds > 0) kernel.spread = spread(sample_.values);
  return kernel;
}

// A delay can have other causes, such as another queue's work. So a kernel gets no more than a few
// times the tails that it was seen to have.
double KernelTimes::share_delays(double seconds, std::span<KernelTimes* const> kernels) {
  const auto room = [](const Stratum& stratum) {
    const auto untimed = static_cast<double>(stratum.untimed);
    const double unseen =
        std::min(1.0, untimed / std::max(1.0, static_cast<double>(stratum.timed)));
    return std::max(recorder::explained_per_tail * unseen * stratum.tails,
                    std::min(untimed, 2.0) * stratum.longest_tail);
  };
  double all = 0;
  for (const KernelTimes* kernel : kernels) {
    for (const auto& [key, stratum] : kernel->strata_) all += room(stratum);
  }
  if (all == 0) return seconds;
  for (KernelTimes* kernel : kernels) {
    for (auto& [key, stratum] : kernel->strata_)
      stratum.delays = room(stratum) * std::min(1.0, seconds / all);
  }
  return std::max(0.0, seconds - all);
}

}  // namespace cldyno
