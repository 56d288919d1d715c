// Comparisons on a simulated machine, whose noise and drift are known.
#include <cmath>
#include <random>

#include "cli/experiment_text.hpp"
#include "engine/comparison.hpp"
#include "engine/measure/schedule.hpp"
#include "engine/results/statistics.hpp"
#include "helpers/scratch.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// A step takes as many microseconds as the parameter BX says.
class SimulatedRunner final : public Runner {
 public:
  SimulatedRunner(unsigned seed, double noise) : random_(seed), noise_(noise) {}

  Inventory devices() override { return {{host()}, {}}; }
  Device host() override {
    Device device;
    device.features = {"baseline"};
    device.memory_bytes = device.max_buffer_bytes = 1 << 30;
    return device;
  }
  void release() override {}

  Outcome run(const Job& job, const ProgressListener& /*listener*/) override {
    Outcome outcome;
    outcome.status = Status::ok;
    outcome.result = BuildResult{Signature(1)};
    if (job.plan() == nullptr) return outcome;
    const auto& defines = job.plan()->programs[0].defines;
    const double step_seconds = std::stod(defines.at("BX")) * 1e-6;
    outcome.result = VerifyResult{{0, step_seconds}, {}, 1};
    const auto* sample = std::get_if<SampleJob>(&job.task);
    if (sample == nullptr) return outcome;
    turns.push_back(defines.at("BX"));
    // The machine slows down all the while, and now and then something else runs.
    drift_ *= 1 + noise_ / 5;
    const double disturbance = std::bernoulli_distribution(noise_)(random_) ? 3 : 1;
    const double jitter = std::exp(noise_ * std::normal_distribution()(random_));
    outcome.result = SampleResult{
        {{step_seconds * static_cast<double>(sample->steps) * drift_ * disturbance * jitter}}};
    return outcome;
  }

  std::vector<std::string> turns;

 private:
  std::mt19937 random_;
  double noise_;
  double drift_ = 1;
};

Report simulated(SimulatedRunner& runner, const std::string& microseconds, std::size_t copies = 1,
                 const ComparisonOptions& options = {}) {
  ExperimentText text;
  text.target = "iso3dfd";
  text.values = {"4", "4", "4"};
  text.kernels.assign(copies, "5_blocked");
  text.defines = {"BX=" + microseconds};
  Session session(runner);
  return run_comparison(session, parse_experiment(text, "compare", Sweeps::yes), options);
}

Measurement measured(const Report& report, std::size_t index) {
  return report.results.at(index).measurement.value_or(Measurement());
}

TEST_CASE("under drift and noise, a kernel ties with itself and beats one with 20% more work") {
  int ties = 0;
  int slower = 0;
  int covered = 0;
  for (unsigned seed = 0; seed < 50; ++seed) {
    SimulatedRunner runner(seed, 0.05);
    const Report report = simulated(runner, "1000,1200", 2);
    const Measurement more = measured(report, 1);
    ties += static_cast<int>(measured(report, 2).verdict == SpeedVerdict::tie);
    slower += static_cast<int>(more.verdict == SpeedVerdict::slower);
    covered += static_cast<int>(more.speedup_low < 1 / 1.2 && more.speedup_high > 1 / 1.2);
  }
  CHECK(ties >= 48);
  CHECK(slower >= 46);
  CHECK(covered >= 48);
}

TEST_CASE("a difference under 2% is a tie however certain, and ties share a rank") {
  SimulatedRunner runner(0, 0);
  const Report report = simulated(runner, "1000,1015,900");
  CHECK(measured(report, 1).verdict == SpeedVerdict::tie);
  CHECK(measured(report, 2).verdict == SpeedVerdict::faster);
  CHECK(measured(report, 0).ties == std::vector<std::size_t>{1});
  CHECK(std::vector{measured(report, 0).rank, measured(report, 1).rank, measured(report, 2).rank} ==
        Shape{2, 2, 1});
  check_has(render_comparison(report), {"2 tie", "1.11 (1.11-1.11)"});
  CHECK(report.notices.empty());
}

TEST_CASE("noise gets a warning with a remedy") {
  SimulatedRunner runner(0, 0.3);
  check_has(join(simulated(runner, "1000,1200").notices), {"noisy", "stop other programs"});
}

TEST_CASE("configurations take turns, and a slow one gets fewer steps and turns") {
  SimulatedRunner runner(0, 0);
  const Report report = simulated(runner, "100,200");
  REQUIRE(runner.turns.size() == 40);
  for (std::size_t turn = 0; turn < 40; turn += 2)
    CHECK(runner.turns[turn] != runner.turns[turn + 1]);
  CHECK(measured(report, 0).steps_timed == 100);
  const Measurement slow = measured(simulated(runner, "100,5000000"), 1);
  CHECK(slow.steps_timed == 1);
  CHECK(slow.samples.size() == 3);
  CHECK(slow.speedup.value_or(0) == doctest::Approx(100 / 5e6));
}

TEST_CASE("too few rounds give no interval, and rounds apart are compared unpaired") {
  CHECK_FALSE(compare_rounds({{0, 2}, {1, 2}}, {{0, 1}, {1, 1}}, 2).low.has_value());
  const Rounds early{{0, 1.0}, {1, 1.1}, {2, 0.9}};
  CHECK(compare_rounds(early, {{3, 1.2}, {4, 1.0}, {5, 1.1}}, 1 / 1.1).tie);
  CHECK_FALSE(compare_rounds(early, {{3, 3.0}, {4, 3.3}, {5, 2.7}}, 1 / 3.0).tie);
}

TEST_CASE("one outlier in three rounds does not hide a hundredfold difference") {
  CHECK_FALSE(
      compare_rounds({{0, 100}, {1, 101}, {2, 900}}, {{0, 1}, {1, 1.1}, {2, 3}}, 101 / 1.1).tie);
}

TEST_CASE("configurations are grouped by whether their workers fit in memory together") {
  std::vector<Execution> executions;
  for (std::int64_t i = 0; i < 4; ++i) {
    Prepared prepared;
    prepared.configuration.workload = std::make_shared<Workload>();
    prepared.configuration.device.memory_bytes = 1 << 30;
    prepared.plan.placement.threads = i % 2;
    prepared.plan.buffers = {{"a", {}, make_layout({250}), {}, true}};
    executions.emplace_back(prepared);
  }
  CHECK(group_by_memory(executions, 2000).size() == 1);
  CHECK(group_by_memory(executions, 1999) ==
        std::vector<Group>{{executions.data(), &executions[2]}, {&executions[1], &executions[3]}});
}

TEST_CASE("text stays text in CSV") {
  Report report;
  Result& result = report.results.emplace_back();
  result.kernel = "=1+1";
  result.message = "a \"b\",\nc";
  result.params["N"] = "-3";
  check_has(render_csv(report), {",'=1+1,", ",\"a \"\"b\"\",\nc\",-3\n"});
}

TEST_CASE("a large sweep keeps its ranks, and lists only the nearest ties") {
  // 300 configurations are within 1% of each other, and another 300 take twice as long.
  std::vector<std::int64_t> times(600);
  for (std::size_t i = 0; i < times.size(); ++i)
    times[i] = (i % 2 == 0 ? 100000 : 200000) + static_cast<std::int64_t>(i);
  SimulatedRunner runner(0, 0);
  const Report report = simulated(runner, join(times, ","));
  CHECK(measured(report, 0).ties.size() == 299);
  for (std::size_t i = 1; i < times.size(); ++i) {
    CHECK(measured(report, i).rank == (i % 2 == 0 ? 1 : 301));
    CHECK(measured(report, i).ties.size() <= 33);
  }
}

TEST_CASE("the slowdown gate samples until it can tell 10% from noise") {
  ComparisonOptions gate;
  gate.slowdown_threshold = 0.05;
  std::map<std::string, int> verdicts;
  for (unsigned seed = 0; seed < 20; ++seed) {
    SimulatedRunner runner(seed, 0.05);
    const Report report = simulated(runner, "1000,1001,1100", 1, gate);
    CHECK(report.changes.at(0).verdict != SpeedVerdict::slower);
    ++verdicts[name_of(report.changes.at(1).verdict)];
  }
  CHECK(verdicts["slower"] >= 18);
  SimulatedRunner runner(0, 0);
  check_has(error_of([&] { simulated(runner, "1000", 1, gate); }), {"two configurations"});
}

TEST_CASE("Markdown has the table, and users' text stays text") {
  SimulatedRunner runner(0, 0);
  Report report = simulated(runner, "1000,500");
  report.results[1].label = "a|<b>\n*c*";
  check_has(render_markdown(report),
            {"| kernel | status |", "| ---: |", "| 5_blocked BX=1000 | ok |", R"(a\|\<b\> \*c\* |)",
             "| 2.00 (2.00-2.00) |"});
}

TEST_CASE("only the private caches of the cores in use count") {
  Device device;
  device.caches = {{"L2", 2 << 20, 4}, {"L3", 32 << 20, 1}};
  device.hardware_threads = 4;
  device.compute_units = 1;
  CHECK(level_that_holds(800 << 10, device, 1) == "L3");
  CHECK(level_that_holds(800 << 10, device, 2) == "L2");
}

}  // namespace
}  // namespace cldyno
