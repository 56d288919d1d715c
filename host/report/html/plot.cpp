#include "report/html/plot.hpp"

#include <algorithm>
#include <numeric>

#include "support/format.hpp"

namespace cldyno {
namespace {

constexpr double plot_width = 680, left_margin = 78, right_margin = 22, top_margin = 10,
                 bottom_margin = 50;

std::string px(double value) { return fmt::format("{:.1f}", std::isfinite(value) ? value : 0); }

PlotAxis padded(PlotAxis axis) {
  if (!(axis.low <= axis.high)) axis.low = axis.high = 1;
  if (axis.logarithmic) {
    const double room = std::max(1.15, std::pow(axis.high / axis.low, 0.04));
    axis.low /= room;
    axis.high *= room;
  } else {
    axis.low = 0;
    axis.high = axis.high > 0 ? 1.05 * axis.high : 1;
  }
  return axis;
}

std::vector<double> ticks_of(const PlotAxis& axis) {
  constexpr int most = 6;
  std::vector<double> ticks;
  const double powers = std::log(axis.high / axis.low) / std::log(axis.base);
  const bool by_powers = axis.logarithmic && powers >= 2;
  for (int power = 0; axis.logarithmic && !by_powers && axis.high > 5 * axis.low && power < 4;
       ++power) {
    for (const double digit : {1, 2, 5}) {
      const double tick = digit * std::pow(10, std::floor(std::log10(axis.low)) + power);
      if (tick >= axis.low && tick <= axis.high) ticks.push_back(tick);
    }
  }
  if (!ticks.empty()) return ticks;
  double step = std::pow(10, std::floor(std::log10((axis.high - axis.low) / most)));
  for (const double factor : {2.0, 2.5, 2.0})
    step *= (axis.high - axis.low) / step > most ? factor : 1;
  for (int i = 0; i <= most; ++i) {
    const double tick =
        by_powers ? std::pow(axis.base, std::ceil(std::log(axis.low) / std::log(axis.base)) +
                                            i * std::ceil(powers / most))
                  : (std::ceil(axis.low / step) + i) * step;
    if (tick <= axis.high) ticks.push_back(tick);
  }
  return ticks;
}

double fraction_of(const PlotAxis& axis, double value) {
  if (!axis.logarithmic) return (value - axis.low) / (axis.high - axis.low);
  return std::log(std::max(value, axis.low) / axis.low) / std::log(axis.high / axis.low);
}

Markup text_at(Point at, const char* anchor, const std::string& text,
               const std::string& classes = "faint") {
  return tag("text",
             {{"x", px(at.x)}, {"y", px(at.y)}, {"text-anchor", anchor}, {"class", classes}}, text);
}

}  // namespace

void PlotAxis::include(double value) {
  if (!std::isfinite(value) || (logarithmic && value <= 0)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

Plot::Plot(PlotAxis across, PlotAxis up, double height)
    : x(padded(std::move(across))), y(padded(std::move(up))), height_(height) {}

Point Plot::pixel(Point at) const {
  return {std::lerp(left_margin, plot_width - right_margin, fraction_of(x, at.x)),
          std::lerp(height_ - bottom_margin, top_margin, fraction_of(y, at.y))};
}

Markup Plot::line(const std::vector<Point>& points, const std::string& classes) const {
  std::string path;
  for (const Point point : points) path += px(pixel(point).x) + "," + px(pixel(point).y) + " ";
  return tag("polyline", {{"points", path}, {"class", classes}}, {});
}

Markup Plot::arrow(Point from, Point to) const {
  constexpr double gap = 7;
  const Point start = pixel(from);
  const Point end = pixel(to);
  const double length = std::hypot(end.x - start.x, end.y - start.y);
  if (length < 2 * gap) return {};
  // It bows to one side, so that arrows up and down one line stay apart.
  const Point bend{std::midpoint(start.x, end.x) + (end.y - start.y) / 8,
                   std::midpoint(start.y, end.y) - (end.x - start.x) / 8};
  const double last = std::hypot(end.x - bend.x, end.y - bend.y);
  const Point along{(end.x - bend.x) / last, (end.y - bend.y) / last};
  const auto back = [&](double distance, double aside) {
    return px(end.x - along.x * distance + along.y * aside) + "," +
           px(end.y - along.y * distance - along.x * aside);
  };
  return tag("path",
             {{"d", fmt::format("M{},{} Q{},{} {} M{} L{} L{}", px(start.x), px(start.y),
                                px(bend.x), px(bend.y), back(gap, 0), back(2 * gap, 4),
                                back(gap, 0), back(2 * gap, -4))},
              {"class", "arrow"}},
             {});
}

Markup Plot::dot(Point at, const std::string& classes, const std::string& tip) const {
  return tag("circle",
             {{"cx", px(pixel(at).x)}, {"cy", px(pixel(at).y)}, {"r", "4.5"}, {"class", classes}},
             plain("title", tip));
}

Markup Plot::box(Point corner, Point opposite, const std::string& classes,
                 const std::string& tip) const {
  const Point a = pixel(corner);
  const Point b = pixel(opposite);
  return tag("rect",
             {{"x", px(std::min(a.x, b.x))},
              {"y", px(std::min(a.y, b.y))},
              {"width", px(std::max(0.7, std::abs(a.x - b.x)))},
              {"height", px(std::abs(a.y - b.y))},
              {"class", classes}},
             plain("title", tip));
}

Markup Plot::label(Point at, const std::string& text, const std::string& classes) {
  constexpr double line_height = 15;
  const double width = 7.5 * static_cast<double>(text.size());
  Point place{pixel(at).x + 9, std::max(pixel(at).y + 4, top_margin + 10)};
  const bool flips = place.x + width > plot_width;
  if (flips) place = {place.x - width - 12, std::max(place.y - 11, top_margin + 6)};
  const auto collides = [&](const std::pair<Point, double>& other) {
    return std::abs(other.first.y - place.y) < line_height &&
           place.x < other.first.x + other.second && other.first.x < place.x + width;
  };
  while (std::ranges::any_of(labels_, collides)) place.y += 3;
  labels_.emplace_back(place, width);
  return text_at({flips ? place.x + width : place.x, place.y}, flips ? "end" : "start", text,
                 classes + " label");
}

Markup Plot::draw(const Markup& marks, const std::string& description) const {
  Markup frame;
  for (const double tick : ticks_of(x))
    frame +=
        line({{tick, y.low}, {tick, y.high}}, "grid") +
        text_at({pixel({tick, y.low}).x, height_ - bottom_margin + 19}, "middle", x.label(tick));
  for (const double tick : ticks_of(y))
    frame += line({{x.low, tick}, {x.high, tick}}, "grid") +
             text_at({left_margin - 6, pixel({x.low, tick}).y + 4}, "end", y.label(tick));
  frame += line({{x.low, y.high}, {x.low, y.low}, {x.high, y.low}}, "axis") +
           text_at({(left_margin + plot_width) / 2, height_ - 7}, "middle", x.title);
  frame += tag("g", {{"transform", "rotate(-90)"}},
               text_at({(bottom_margin - height_) / 2, 16}, "middle", y.title));
  return tag("svg",
             {{"viewBox", fmt::format("0 0 {} {}", plot_width, height_)},
              {"role", "img"},
              {"aria-label", description}},
             frame + marks);
}

std::string tick_text(double value) {
  return value >= 1e4 ? fmt::format("{:g}k", value / 1e3) : fmt::format("{:g}", value);
}
std::string giga_tick_text(double value) { return tick_text(value / 1e9); }

}  // namespace cldyno
