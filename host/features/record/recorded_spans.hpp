// A recording's timeline, which keeps the longest spans of any number.
#pragma once

#include <map>

#include "model/report.hpp"

namespace cldyno {

class RecordedSpans {
 public:
  explicit RecordedSpans(std::size_t most) : most_(most) {}

  // Returns whether a span is too short to be kept, and counts it if so.
  bool drops(double seconds);
  void add(Span span);
  // Merges a stretch of untimed launches into the one before it, if that is near.
  void add_stretch(const std::string& track, double start, double end, std::int64_t launches);

  // Sets the report's timeline, and gives the spans with these names the others.
  void move_to(Report& report, const std::map<std::string, std::string>& renamed);

 private:
  std::size_t most_;
  std::vector<Span> spans_;
  std::map<std::string, Span> stretches_;  // the last of each track
  std::int64_t left_out_ = 0;
  double shortest_ = 0;
};

}  // namespace cldyno
