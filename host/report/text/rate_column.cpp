#include "report/text/rate_column.hpp"

#include <algorithm>

#include "support/units.hpp"

namespace cldyno {

RateColumn::RateColumn(const std::vector<Result>& results, Member member, const std::string& unit)
    : member_(member) {
  double most = 0;
  for (const Result& result : results) {
    if (result.measurement) most = std::max(most, (result.measurement->rates.*member).value_or(0));
  }
  std::string prefix = "G";
  for (const char* smaller : {"M", "k", ""}) {
    if (most >= scale_ / 10) break;
    scale_ /= 1000;
    prefix = smaller;
  }
  heading_ = prefix + unit + "/s";
}

std::string RateColumn::cell(const Measurement& measured) const {
  const auto rate = measured.rates.*member_;
  return rate ? format_figure(*rate / scale_) : "";
}

}  // namespace cldyno
