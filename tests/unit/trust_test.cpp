// Which launches the recorder checks, and what is known of a kernel's code before any is replaced.
// The recorder is no part of the program, so its file is compiled here.
#include "recorder/trust.cpp"  // NOLINT(bugprone-suspicious-include)

#include "features/record/replace/replacement.hpp"
#include "helpers/scratch.hpp"
#include "source/program_code.hpp"

namespace cldyno {
namespace {

using recorder::CheckVerdict;
using recorder::LaunchKind;
using recorder::Trust;

// Each check gets its verdict at once, and what passes is kept for a later run.
struct TrustRun {
  explicit TrustRun(const std::vector<recorder::Mark>& earlier = {}, std::uint64_t last = 0)
      : passed(earlier), trust(earlier, std::nullopt, {.last = last}) {}

  bool is_checked(const LaunchKind& kind, CheckVerdict verdict = CheckVerdict::passed) {
    ++number;
    const auto [step, marks] = trust.decide(kind, number, data + number, true);
    if (step != Trust::Step::check) return false;
    trust.take_verdict(marks, verdict);
    if (verdict == CheckVerdict::passed) append(passed, marks);
    return true;
  }

  std::vector<std::uint64_t> checks_among(std::int64_t launches, bool counts) {
    std::vector<std::uint64_t> checked;
    for (std::int64_t i = 0; i < launches; ++i) {
      if (is_checked({1, {{counts ? i : 0}}})) checked.push_back(number);
    }
    return checked;
  }

  std::vector<recorder::Mark> passed;
  Trust trust;
  std::uint64_t number = 0, data = 0;
};

TEST_CASE("checks come at growing intervals, and at the last launch") {
  TrustRun run({}, 1000);
  const auto checked = run.checks_among(1000, false);
  CHECK(std::vector(checked.begin(), checked.begin() + 5) ==
        std::vector<std::uint64_t>{1, 2, 4, 8, 16});
  CHECK((checked.size() < 30 && checked.back() == 1000));
  for (std::size_t i = 1; i < checked.size(); ++i) CHECK(checked[i] - checked[i - 1] < 95);
}

TEST_CASE("a second run repeats no check, unless its data differs") {
  for (const bool counts : {false, true}) {
    TrustRun first;
    CHECK(first.checks_among(1000, counts).size() < 70);
    CHECK(TrustRun(first.passed).checks_among(1000, counts).empty());
    TrustRun other(first.passed);
    other.data = 5000;
    CHECK(other.checks_among(1000, counts).size() > 20);
  }
}

TEST_CASE("a counter's freedom does not extend to other sizes, signs or magnitudes") {
  TrustRun run;
  run.checks_among(1000, true);
  CHECK(run.trust.has_passed({1, {{1001}}}));
  CHECK_FALSE(run.trust.has_passed({2, {{1001}}}));
  CHECK_FALSE(run.trust.has_passed({1, {{-1001}}}));
  CHECK_FALSE(run.trust.has_passed({1, {{70000}}}));
}

TEST_CASE("a kind is not trusted after a difference, or after one launch that did nothing") {
  TrustRun run;
  const LaunchKind differing{1, {}};
  const LaunchKind idle{2, {}};
  CHECK(run.is_checked(differing, CheckVerdict::not_passed));
  CHECK_FALSE(run.trust.has_passed(differing));
  for (int i = 0; i < 3; ++i) {
    CHECK_FALSE(run.trust.has_passed(idle));
    CHECK(run.is_checked(idle, CheckVerdict::passed_idle));
  }
  CHECK(run.trust.has_passed(idle));
}

TEST_CASE("no launch is replaced while a check that is due finds no room") {
  TrustRun run;
  const LaunchKind kind{1, {}};
  run.is_checked(kind);
  for (std::uint64_t number = 2; number < 4; ++number)
    CHECK(run.trust.decide(kind, number, number, false).step == Trust::Step::no_room);
}

TEST_CASE("writable variables are found without a compiler") {
  const ProgramCode code(SourceCode(R"(
    #define LIMIT 3
    typedef struct { int x; } Box;
    struct Tagged { int y; };
    enum Side { left, right };
    __constant float table[2] = {1, 2};
    const sampler_t nearest = CLK_FILTER_NEAREST;
    float helper(float x);
    __global int calls = (1 + 2);
    volatile float history[LIMIT] __attribute__((aligned(16)));
    static inline int twice(int x) { return 2 * x; }
    __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(__global int* used, int spare) {
      static __global int seen;
      static __constant int fixed = 1;
      used[0] = seen++;
    })"));
  CHECK(code.writable_variables() == std::vector<std::string>{"calls", "history", "seen"});
  CHECK((code.may_use_parameter("k", "used") && !code.may_use_parameter("k", "spare")));
}

TEST_CASE("hints name the keys of workload.toml in place of options that record lacks") {
  CHECK(with_workload_keys("so --rtol 2e-4 passes; or --match y=sum, a smaller --local; x --i") ==
        "so `rtol = 2e-4` under [verify] in workload.toml passes; or `match.y = \"sum\"` under "
        "[verify] in workload.toml, a smaller `local` in workload.toml; x --i");
}

}  // namespace
}  // namespace cldyno
