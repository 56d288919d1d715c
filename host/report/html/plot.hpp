// A chart's axes and marks, in SVG.
#pragma once

#include <cmath>
#include <functional>

#include "report/html/markup.hpp"

namespace cldyno {

struct PlotAxis {
  std::string title;
  bool logarithmic = true;
  std::function<std::string(double)> label;
  double base = 10;  // of the ticks
  double low = HUGE_VAL, high = -HUGE_VAL;

  // A logarithmic axis leaves out what is not above 0.
  void include(double value);
};

struct Point {
  double x, y;
};

// Marks are returned, so that the caller can group them. `classes` give their colours.
class Plot {
 public:
  Plot(PlotAxis across, PlotAxis up, double height);

  [[nodiscard]] Markup line(const std::vector<Point>& points, const std::string& classes) const;
  [[nodiscard]] Markup arrow(Point from, Point to) const;
  [[nodiscard]] Markup dot(Point at, const std::string& classes, const std::string& tip) const;
  [[nodiscard]] Markup box(Point corner, Point opposite, const std::string& classes,
                           const std::string& tip) const;
  // Beside the point, and clear of earlier labels.
  Markup label(Point at, const std::string& text, const std::string& classes);
  [[nodiscard]] Markup draw(const Markup& marks, const std::string& description) const;

  const PlotAxis x, y;

 private:
  [[nodiscard]] Point pixel(Point at) const;

  double height_;
  std::vector<std::pair<Point, double>> labels_;  // with their widths
};

// "0.1", "250"
std::string tick_text(double value);
std::string giga_tick_text(double value);

}  // namespace cldyno
