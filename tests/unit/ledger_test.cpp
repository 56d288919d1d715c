// Summing up a recorder's log, and the findings that follow, on logs whose times are known.
#include "features/record/ledger.hpp"
#include "features/record/capture_arguments.hpp"
#include "helpers/made_up_log.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

using recorder::Activity;
using recorder::Function;
using recorder::Role;

struct Summed {
  [[nodiscard]] double phase(const char* name) const {
    return find_named(report.phases, name)->seconds;
  }

  Report report;
  Application application;
  std::map<std::string, double> findings;  // each one's cost
};

Summed sum_up(const MadeUpLog& log, double wall_seconds) {
  Ledger ledger(MadeUpLog::origin, 10);
  ledger.read("process", log.bytes);
  Summed summed;
  ledger.summarise(wall_seconds, summed.report);
  summed.application = summed.report.application.value_or(Application());
  for (const auto& finding : findings_of(summed.report, ledger.habits))
    summed.findings[finding.rule] = finding.seconds;
  return summed;
}

auto about(double value) { return doctest::Approx(value).epsilon(0.001).scale(0); }

TEST_CASE("time that threads or queues share counts once") {
  MadeUpLog log;
  log.call(Function::clBuildProgram, Role::build, 1, 2);
  log.call(Function::clFinish, Role::wait, 1.5, 4, 2);
  log.call(Function::clFinish, Role::wait, 3, 5);
  log.call(Function::clCreateBuffer, Role::other, 4.5, 6, 2);
  log.command(Activity::launch, 2, 2, 4);
  log.command(Activity::launch, 2, 3, 4.5);
  log.command(Activity::download, 2, 4, 5);
  const Summed summed = sum_up(log, 10);
  CHECK(summed.phase(building_phase) == about(1));
  CHECK(summed.phase(waiting_phase) == about(3));
  CHECK(summed.phase(calling_phase) == about(1));
  CHECK(summed.phase(outside_phase) == about(5));
  CHECK(summed.application.waits.at(0).seconds == about(4.5));
  CHECK(summed.application.kernels.at(0).seconds == about(3.5));
  CHECK(summed.application.kernels.at(0).share.value_or(0) == about(3.5 / 4.5));
  CHECK(summed.application.devices.at(0).kernel_seconds == about(2.5));
  CHECK(summed.application.devices.at(0).busy == about(0.3));
}

TEST_CASE("a first launch's delay is a build, unless the device was at work") {
  MadeUpLog log;
  log.command(Activity::launch, 0, 2, 3, true);
  log.command(Activity::launch, 0, 3, 4, true);
  log.command(Activity::launch, 4, 5, 6);
  const Summed summed = sum_up(log, 6);
  REQUIRE(summed.application.builds.size() == 1);
  CHECK(summed.application.builds[0].kind == BuildStage::first_launch);
  CHECK(summed.application.builds[0].seconds == about(2));
  CHECK(summed.phase(building_phase) == about(2));
}

TEST_CASE("a first launch that waited for the compiler counts as the others do, everywhere") {
  MadeUpLog log(true);
  log.call(Function::clBuildProgram, Role::build, 0, 1);
  log.command(Activity::launch, 0, 0, 1, true);
  for (int i = 0; i < 3; ++i) log.command(Activity::launch, 1, 1 + i * 0.1, 1.1 + i * 0.1);
  const Summed summed = sum_up(log, 1.3);
  CHECK(summed.application.kernels.at(0).seconds == about(0.4));
  CHECK(summed.application.devices.at(0).kernel_seconds == about(0.4));
  for (const Span& span : summed.report.timeline)
    CHECK((span.geometry.empty() || span.end - span.start == about(0.1)));
}

TEST_CASE("each habit has its finding and its cost, and a busy application has none") {
  MadeUpLog busy;
  for (int i = 0; i < 1000; ++i) busy.command(Activity::launch, 0, i * 1e-3, (i + 1) * 1e-3);
  busy.call(Function::clFinish, Role::wait, 0, 1);
  const Summed good = sum_up(busy, 1);
  CHECK(good.findings.empty());
  CHECK(good.application.kernels.at(0).median_seconds.value_or(0) == about(1e-3));
  CHECK((good.report.timeline.size() == 10 && good.report.spans_left_out == 1991));

  MadeUpLog building = busy;
  building.call(Function::clBuildProgram, Role::build, 1, 1.5);
  building.add(recorder::Record::build,
               recorder::BuildRecord{500'000'000, 7, recorder::BuildKind::source});
  CHECK(sum_up(building, 1.5).findings.at("cacheable-builds") == about(0.5));

  MadeUpLog idle;
  for (int i = 0; i < 1000; ++i) idle.command(Activity::launch, 0, i * 4e-3, i * 4e-3 + 1e-3);
  CHECK(sum_up(idle, 4).findings.at("idle-device") == about(3));

  for (const bool shares_memory : {false, true}) {
    MadeUpLog uploading(shares_memory);
    uploading.command(Activity::launch, 0, 0, 1);
    uploading.command(Activity::upload, 0, 1, 2);
    uploading.command(Activity::upload, 0, 2, 2.5, true);
    const auto findings = sum_up(uploading, 2.5).findings;
    CHECK(findings.size() == 2);
    CHECK(findings.at("repeated-uploads") == about(0.5));
    CHECK(findings.at(shares_memory ? "mappable-transfers" : "serial-transfers") ==
          about(shares_memory ? 1.5 : 1));
  }

  MadeUpLog waiting;
  waiting.enqueue_seconds = 10e-6;
  for (int i = 0; i < 1000; ++i) {
    const double start = i * 30e-6;
    waiting.command(Activity::launch, start, start + 15e-6, start + 20e-6);
    waiting.call(Function::clFinish, Role::wait, start + 10e-6, start + 30e-6);
  }
  const auto findings = sum_up(waiting, 0.03).findings;
  CHECK(findings.at("wait-per-launch") == about(0.025));
  CHECK(findings.at("tiny-launches") == about(0.01));
}

TEST_CASE("the findings are of the steady state, and a long start has its own") {
  MadeUpLog log;
  log.command(Activity::upload, 0, 0, 0.5);
  log.command(Activity::upload, 0, 0.5, 1, true);
  for (int i = 0; i < 1000; ++i) log.command(Activity::launch, 3, 3 + i * 1e-3, 3.001 + i * 1e-3);
  const Summed summed = sum_up(log, 4);
  const SteadyState steady = summed.application.steady_state.value_or(SteadyState());
  CHECK((steady.start == about(3) && steady.end == about(4) && steady.busy > 0.99));
  CHECK(keys_of(summed.findings) == std::vector<std::string>{"start-up"});
  CHECK(summed.findings.at("start-up") == about(3));
}

TEST_CASE("cldyno's own time is no wait of the application, and is never blamed on it") {
  MadeUpLog log;
  for (int i = 0; i < 100; ++i) {
    const double start = i * 0.01;
    log.command(Activity::launch, start, start, start + 0.002);
    log.command(Activity::capture, start, start + 0.002, start + 0.008);
    log.call(Function::clFinish, Role::wait, start, start + 0.008);
    log.add(recorder::Record::own,
            recorder::OwnRecord{MadeUpLog::at(start + 0.008), MadeUpLog::at(start + 0.01), 1, 0});
  }
  const Summed summed = sum_up(log, 1);
  CHECK(summed.application.overhead_seconds == about(0.8));
  CHECK(summed.phase(own_phase) == about(0.8));
  CHECK(summed.phase(waiting_phase) == about(0.2).epsilon(0.01));
  CHECK(summed.application.waits.at(0).seconds == about(0.2).epsilon(0.01));
  CHECK(summed.application.devices.at(0).busy == about(1));
  CHECK(summed.findings.empty());
  const SteadyState steady = summed.application.steady_state.value_or(SteadyState());
  CHECK(steady.seconds == doctest::Approx(0.2).epsilon(0.05).scale(0));
}

TEST_CASE("a launch during a build keeps its time, unless others show that it was waiting") {
  MadeUpLog log(true);
  log.call(Function::clBuildProgram, Role::build, 0, 1);
  log.command(Activity::launch, 0, 0, 0.5, true);
  const Hotspot alone = sum_up(log, 2).application.kernels.at(0);
  CHECK((alone.seconds == about(0.5) && alone.is_upper_bound));
  log.command(Activity::launch, 1, 1, 1.01);
  const Hotspot both = sum_up(log, 2).application.kernels.at(0);
  CHECK((both.seconds == about(0.02) && both.estimated == 1 && !both.is_upper_bound));
}

TEST_CASE("constant event times are left out, with a note") {
  MadeUpLog log;
  recorder::CommandRecord launch{};
  launch.kernel = 1;
  launch.is_timed = 1;
  log.add(recorder::Record::enqueued, launch);
  log.add(recorder::Record::completed, recorder::CompletionRecord{launch, 0, 1, 2, 3, 0, 0});
  const Summed summed = sum_up(log, 1);
  CHECK((summed.application.kernels.at(0).launches == 1 &&
         summed.application.kernels.at(0).timed == 0));
  check_has(summed.report.notices.at(0), {"no real times"});
  CHECK(summed.findings.empty());
}

TEST_CASE("bytes are taken for reals only if nothing else explains them") {
  const auto guess = [](const auto& values, const char* code) {
    return reals_in_bytes(
        "", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]},
        ProgramCode(code));
  };
  std::vector<float> floats;
  std::vector<double> doubles;
  std::vector<std::uint8_t> grey;
  std::vector<std::uint16_t> deep;
  for (int i = 1; i <= 400; ++i) {
    floats.push_back(std::sin(static_cast<float>(i)));
    doubles.push_back(std::sin(i));
    grey.push_back(static_cast<std::uint8_t>(60 + i * i % 7));
    deep.push_back(static_cast<std::uint16_t>(16000 + i * i % 700));
  }
  CHECK(guess(floats, "float double") == Scalar::f32);
  CHECK(guess(doubles, "float double") == Scalar::f64);
  CHECK_FALSE(guess(floats, "int"));
  CHECK_FALSE(guess(grey, "float double"));
  CHECK_FALSE(guess(deep, "float double"));
}

}  // namespace
}  // namespace cldyno
