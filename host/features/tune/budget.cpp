#include "features/tune/budget.hpp"

#include <charconv>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {

Budget parse_budget(const std::string& text) {
  constexpr double default_seconds = 120;
  Budget budget;
  if (text.empty()) budget.seconds = default_seconds;
  if (text.empty() || text == "all") return budget;
  double amount = 0;
  const std::string unit =
      trimmed(std::from_chars(text.data(), text.data() + text.size(), amount).ptr);
  const std::map<std::string, double> seconds{
      {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  const bool in_range = amount > 0 && amount < 1e9;
  if (in_range && seconds.contains(unit)) {
    budget.seconds = amount * seconds.at(unit);
  } else if (in_range && amount >= 1 && std::string_view("trials").starts_with(unit)) {
    budget.trials = static_cast<std::size_t>(amount);
  } else {
    fail(Exit::usage,
         "--budget {}: give seconds such as 90 or 5min, a number of trials such as 200trials, or "
         "all",
         text);
  }
  return budget;
}

}  // namespace cldyno
