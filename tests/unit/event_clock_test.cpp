// Event times are believed only while the host's clock bears them out.
#include "model/event_clock.hpp"

#include "helpers/scratch.hpp"

namespace cldyno {
namespace {

// Two launches of 10 ms start 100 ms apart. The host learns of each one's end `late` seconds late,
// and the driver's clock counts `rate` times as fast as it should.
bool trusted_with(double rate, double late = 0) {
  EventClock clock;
  for (const double start : {5.0, 5.1 + late}) {
    const auto ticks = [&](double seconds) {
      return static_cast<std::uint64_t>(seconds * rate * 1e9);
    };
    clock.check({start - 1e-5, start + 0.01 + late, ticks(start), ticks(start + 0.01)});
  }
  return clock.trusted();
}

TEST_CASE("a right clock is trusted, even if it drifts or the host is busy") {
  CHECK(trusted_with(1));
  CHECK(trusted_with(1.01));
  CHECK(trusted_with(1, 3));
}

TEST_CASE("a clock that stands still or has the wrong unit is not trusted") {
  for (const double rate : {0.0, 1e-3, 0.5, 2.0, 1e3}) CHECK_MESSAGE(!trusted_with(rate), rate);
}

TEST_CASE("one launch that ends before it starts, or takes 1 ns, ends the trust for good") {
  for (const std::uint64_t end : {1000U, 6001U}) {
    EventClock clock;
    clock.check({0, 1e-3, 6000, end});
    CHECK_FALSE(clock.trusted());
    clock.check({1e-3, 2e-3, 1000000, 1500000});
    CHECK_FALSE(clock.trusted());
  }
}

}  // namespace
}  // namespace cldyno
