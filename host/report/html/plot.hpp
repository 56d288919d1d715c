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
  double base = 10;  // Logarithmic ticks are powers of this.
  double low = HUGE_VAL, high = -HUGE_VAL;

  // This widens the range to cover `value`. A logarithmic axis ignores values of 0 or less.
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
  // The label goes beside the point, and moves down until it overlaps no earlier label.
  Markup label(Point at, const std::string& text, const std::string& classes);
  [[nodiscard]] Markup draw(const Markup& marks, const std::string& description) const;

  const PlotAxis x, y;

 private:
  [[nodiscard]] Point pixel(Point at) const;

  double height_;
  std::vector<std::pair<Point, double>> labels_;  // Each has a position and a width.
};

// Tick labels are as short as possible: "0.1", "250", "20k".
std::string tick_text(double value);
std::string giga_tick_text(double value);

}  // namespace cldyno
