// Charts of speed: by configuration, and by working set.
#include <set>
#include <tuple>

#include "report/html/plot.hpp"
#include "report/html/sections.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

double rate_of(const Result& result, const Measurement& measured) {
  const double kernel_fraction =
      result.placement.end_to_end ? measured.seconds.kernel / measured.seconds.end_to_end : 1;
  return measured.rates.items_per_second.value_or(1 / measured.step_seconds) * kernel_fraction;
}

// A size sweep plots the first known of bandwidth, item rate, FLOP/s and working set per second.
std::pair<double, std::string> sweep_rate(const Result& result, const Measurement& measured) {
  if (measured.rates.bytes_per_second) return {*measured.rates.bytes_per_second, "GB/s"};
  if (measured.rates.items_per_second)
    return {*measured.rates.items_per_second, "G" + result.unit + "/s"};
  if (result.roofline && result.roofline->flops > 0)
    return {result.roofline->flops_per_second, "GFLOP/s"};
  return {static_cast<double>(measured.working_set_bytes) / measured.step_seconds,
          "GB of working set/s"};
}

// Configurations on the device that differ only in size form one curve.
Markup sweep_chart(const Report& report, const Device& device) {
  std::map<std::string, std::map<double, double>> curves;
  std::string unit;
  for (const Result& result : report.results) {
    if (!result.measurement || device_text(result.device) != device_text(device)) continue;

    std::string name = result.kernel;
    for (const std::string& word : words_of(result.label + " " + result.origin)) {
      const std::string swept = word.substr(0, word.find('='));
      if (!result.variables.contains(swept) && !result.inputs.contains(swept)) name += " " + word;
    }
    const auto bytes = static_cast<double>(result.measurement->working_set_bytes);
    std::tie(curves[name][bytes], unit) = sweep_rate(result, *result.measurement);
  }
  std::erase_if(curves, [](const auto& curve) { return curve.second.size() < 2; });
  if (curves.empty()) return {};
  PlotAxis x{"working set", true, [](double bytes) { return format_bytes(bytes); }, 4};
  PlotAxis y{unit, false, giga_tick_text};
  for (const auto& [name, curve] : curves) {
    for (const auto& [bytes, rate] : curve) {
      x.include(bytes);
      y.include(1.1 * rate);
    }
  }
  for (const Cache& cache : device.caches) {
    const auto bytes = static_cast<double>(cache.bytes);
    if (&cache == &device.caches.back() || bytes > x.low / 4) x.include(bytes);
  }
  Plot plot(x, y, 340);
  Markup marks;
  for (const Cache& cache : device.caches) {
    const auto bytes = static_cast<double>(cache.bytes);
    if (bytes >= plot.x.low)
      marks += plot.line({{bytes, 0}, {bytes, plot.y.high}}, "roof flat") +
               plot.label({bytes, plot.y.high}, cache.name + " " + format_bytes(bytes), "faint");
  }
  Markup legend;
  std::size_t number = 0;
  for (const auto& [name, curve] : curves) {
    const std::string colour = colour_of(number++);
    std::vector<Point> points;
    for (const auto& [bytes, rate] : curve) {
      points.push_back({bytes, rate});
      marks +=
          plot.dot(points.back(), colour,
                   fmt::format("{}, {}: {} {}", name, format_bytes(bytes), giga_text(rate), unit));
    }
    marks += plot.line(points, "roof " + colour);
    legend += styled("span", "key " + colour, name) + " ";
  }
  return plain("figure", plain("h3", device_text(device)) + plain("p", legend) +
                             plot.draw(marks, "Speed against the working set"));
}

}  // namespace

Markup speed_bars_of(const Report& report) {
  double most = 0;
  for (const Result& result : report.results)
    most = std::max(most, result.measurement ? rate_of(result, *result.measurement) : 0);
  if (report.results.size() < 2 || !report.searches.empty() || most == 0) return {};
  Markup all;
  std::string device;
  std::size_t devices = 0;
  for (const Result& result : report.results) {
    if (std::exchange(device, device_text(result.device)) != device) {
      all += plain("h3", device);
      ++devices;
    }
    if (!result.measurement) {
      all += bar(configuration_text(result), 0, name_of(result.status), "");
      continue;
    }
    const Measurement& measured = *result.measurement;
    std::string figure = measured.rates.items_per_second
                             ? rate_text(measured.rates.items_per_second, result.unit)
                             : format_seconds(measured.step_seconds);
    if (result.placement.end_to_end)
      figure = format_seconds(measured.seconds.end_to_end) + " end-to-end";
    all += bar(configuration_text(result), rate_of(result, measured) / most, figure,
               colour_of(devices - 1));
  }
  return all + remark("A longer bar is faster.");
}

Markup sweeps_of(const Report& report) {
  Markup all;
  std::set<std::string> drawn;
  for (const Result& result : report.results) {
    if (report.searches.empty() && drawn.insert(device_text(result.device)).second)
      all += sweep_chart(report, result.device);
  }
  return all;
}

}  // namespace cldyno
