// A table's column of rates, in one unit that suits the highest rate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/report.hpp"

namespace cldyno {

class RateColumn {
 public:
  using Member = std::optional<double> Rates::*;
  RateColumn(const std::vector<Result>& results, Member member, const std::string& unit);

  [[nodiscard]] const std::string& heading() const { return heading_; }
  [[nodiscard]] std::string cell(const Measurement& measured) const;

 private:
  Member member_;
  double scale_ = 1e9;
  std::string heading_;
};

}  // namespace cldyno
