// Verification and sampling, on a fake executor whose kernel is a C++ function.
#include "worker/server/harness.hpp"

#include <cmath>

#include "data/fill.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t fake_length = 64;

using FakeKernel = std::function<void(float* in, float* out, std::int64_t step)>;

void doubles(const float* in, float* out, std::int64_t /*step*/) {
  for (std::int64_t i = 0; i < fake_length; ++i) out[i] = 2 * in[i];
}

// The right kernel, followed by a fault.
FakeKernel with_fault(const FakeKernel& fault) {
  return [fault](float* in, float* out, std::int64_t step) {
    doubles(in, out, step);
    fault(in, out, step);
  };
}

class FakeExecutor final : public Executor {
 public:
  explicit FakeExecutor(FakeKernel kernel) : kernel_(std::move(kernel)) {}

  [[nodiscard]] std::int64_t compute_units() const override { return 1; }
  Signature build(const Program& /*program*/) override { return {}; }
  Binary binary(const Program& /*program*/, const std::vector<Launch>& /*launches*/) override {
    return {};
  }
  void allocate(const Plan& plan) override {
    memory_.clear();
    for (const Buffer& buffer : plan.buffers)
      memory_[buffer.name] = Pages::guarded(static_cast<std::size_t>(buffer.bytes()), 1);
  }
  void write(const std::string& buffer, const Visitor& produce) override {
    produce(0, memory_.at(buffer).bytes());
  }
  void read(const std::string& buffer, const Visitor& consume) override {
    consume(0, memory_.at(buffer).bytes());
  }
  std::optional<Overrun> overrun(const std::string& buffer) override {
    return memory_.at(buffer).overrun();
  }
  void evict_caches(std::int64_t /*bytes*/) override {}
  std::vector<Span> take_commands() override { return {}; }

  Timing advance(const Plan& plan, const Stage& stage, const StepDone& /*step_done*/) override {
    Timing timing;
    run_steps(stage, plan.swap, memory_, [&](std::int64_t step) {
      timing.kernel += *memory_.at("out").as<float>() == 2 ? seconds_if_done : 1e-3;
      kernel_(memory_.at("in").as<float>(), memory_.at("out").as<float>(), step);
    });
    return timing;
  }

  double seconds_if_done = 1e-3;  // a step's time if the output already holds its result

 private:
  FakeKernel kernel_;
  std::map<std::string, Pages> memory_;
};

// `in` holds 1 to 64, and each step doubles it into `out`. With more steps, the two are swapped.
Plan doubling_plan(std::int64_t steps = 1) {
  Plan plan;
  plan.programs.emplace_back();
  plan.launches.emplace_back();
  plan.steps = steps;
  plan.buffers = {
      {"in", {}, make_layout({fake_length}), {parse_expression("1 + index")}, true, steps > 1},
      {"out", {}, make_layout({fake_length}), {parse_expression("-1")}, true, true}};
  if (steps > 1) plan.swap = {"in", "out"};
  plan.outputs = {steps > 1 ? "in" : "out"};
  plan.reference = "doubling";
  plan.verifications = {{VerificationRun::Kind::run, steps, plan.buffers}};
  return plan;
}

class FakeWorker {
 public:
  explicit FakeWorker(const FakeKernel& kernel)
      : executor(kernel),
        harness_(
            executor, monitor_,
            [this](const Plan& plan, const VerificationRun& run, auto&) {
              return reference(plan, run);
            },
            [this]() -> Executor& { return executor; }) {}

  template <class Task>
  OutcomeOf<typename Task::Result> run(const Task& task) {
    outcome = {};
    harness_.run({task}, outcome);
    return OutcomeOf<typename Task::Result>(outcome);
  }
  OutcomeOf<VerifyResult> verify(const Plan& plan) { return run(VerifyJob{plan}); }
  std::string refusal(const Plan& plan) {
    return error_of([&] { verify(plan); }, Exit::wrong);
  }

  // The plan must be found wrong by its values, and the message must have `fact`.
  ErrorSummary errors(const Plan& plan, const std::string& fact) {
    check_has(refusal(plan), {fact});
    return std::get<VerifyResult>(outcome.result).error_summaries.at(0);
  }

  FakeExecutor executor;
  Outcome outcome;
  int references = 0;

 private:
  Arrays reference(const Plan& plan, const VerificationRun& run) {
    ++references;
    const Array values = fill_dense(run.buffers, "in", Scalar::f64);
    for (double& value : std::span(values.memory.as<double>(), fake_length))
      value = std::ldexp(value, static_cast<int>(run.steps));
    return {{plan.outputs.front(), values}};
  }

  Heartbeat heartbeat_{};
  Monitor monitor_{heartbeat_};
  Harness harness_;
};

TEST_CASE("a right kernel is ok only if a check has compared it") {
  FakeWorker worker(doubles);
  Plan plan = doubling_plan();
  const auto checked = worker.verify(plan);
  CHECK(checked.status == Status::ok);
  CHECK(checked.error_summaries.at(0).compared == fake_length);
  plan.verifications.clear();
  CHECK(worker.verify(plan).status == Status::unverified);
}

TEST_CASE("a wrong value is found, counted and located") {
  FakeWorker worker(with_fault([](float*, float* out, auto) { out[5] = out[40] = 0; }));
  const ErrorSummary errors = worker.errors(doubling_plan(), "out[5]");
  CHECK(errors.mismatches == 2);
  CHECK(errors.max_error == 82);
  const Mismatch first = errors.first_mismatch.value_or(Mismatch());
  CHECK(std::tuple(first.position, first.actual, first.expected) ==
        std::tuple(Shape{5}, 0.0, 12.0));
}

TEST_CASE("NaN, and an output that was never written, are wrong") {
  FakeWorker writes_nan(with_fault([](float*, float* out, auto) { out[9] = NAN; }));
  CHECK(writes_nan.errors(doubling_plan(), "out[9]").mismatches == 1);
  CHECK(FakeWorker([](float*, float*, auto) {}).errors(doubling_plan(), "out[0]").mismatches ==
        fake_length);
}

TEST_CASE("the tolerance is a fraction of the largest value, and a ULP bound is per value") {
  FakeWorker worker(with_fault([](float*, float* out, auto) { out[0] += 0.125F; }));
  Plan plan = doubling_plan();
  plan.tolerance = 0.126 / 128;
  CHECK(worker.verify(plan).status == Status::ok);
  plan.tolerance = 0.124 / 128;
  CHECK(worker.errors(plan, "out[0]").max_error == 0.125);

  plan.ulp = 0x1p19;  // floats near 2 are 2^-22 apart
  CHECK(worker.verify(plan).error_summaries.at(0).max_ulp == 0x1p19);
  plan.ulp -= 1;
  CHECK(worker.errors(plan, "ULP").allowed_ulp == plan.ulp);
}

TEST_CASE("a check follows the swaps, and sees a fault in its last step") {
  CHECK(FakeWorker(doubles).verify(doubling_plan(4)).status == Status::ok);
  FakeWorker worker(with_fault([](float*, float* out, std::int64_t step) {
    if (step == 3) out[0] = 0;
  }));
  CHECK(worker.verify(doubling_plan(3)).status == Status::ok);
  CHECK(worker.errors(doubling_plan(4), "in[0]").steps == 4);
}

TEST_CASE("a write outside a buffer, or to an input, is wrong even if the outputs are right") {
  check_has(FakeWorker(with_fault([](float*, float* out, auto) {
              out[fake_length + 1] = 0;
            })).refusal(doubling_plan()),
            {"element 65"});
  check_has(
      FakeWorker(with_fault([](float* in, float*, auto) { in[7] = 0; })).refusal(doubling_plan()),
      {"in[7]"});
}

TEST_CASE("the reference runs again only if the inputs differ") {
  FakeWorker worker(doubles);
  Plan plan = doubling_plan();
  worker.verify(plan);
  worker.verify(plan);
  CHECK(worker.references == 1);
  plan.buffers[0].fill.expression = parse_expression("2 + index");
  plan.verifications[0].buffers = plan.buffers;
  CHECK(worker.verify(plan).status == Status::ok);
  CHECK(worker.references == 2);
}

TEST_CASE("every sample starts from the initial inputs") {
  FakeWorker worker(doubles);
  SampleJob job{doubling_plan(3), 3};
  job.read_back = true;
  for (int sample = 0; sample < 2; ++sample)
    CHECK(worker.run(job).outputs.at(0).max == 8 * fake_length);
}

// Returns the right kernel, except that its launch of this number, from 1, gets one value wrong.
FakeKernel wrong_once(int launch) {
  return with_fault([launch, count = std::make_shared<int>()](float*, float* out, auto) {
    if (++*count == launch) out[7] = 0;
  });
}

TEST_CASE("a kernel that passes its check and then errs in one timed sample is wrong") {
  SampleJob job{doubling_plan(), 1, false, 100};
  for (const int launch : {2, 9, 26}) {
    FakeWorker worker(wrong_once(launch));
    REQUIRE(worker.verify(job.plan).status == Status::ok);
    check_has(error_of([&] { worker.run(job); }, Exit::wrong), {"data race"});
    CHECK(std::get<SampleResult>(worker.outcome.result).error_summaries.at(0).kind ==
          VerificationRun::Kind::timed);
    CHECK(worker.references == 1);
  }
}

TEST_CASE(
    "samples longer than the check are compared with each other, and then with the reference") {
  SampleJob job{doubling_plan(4), 4, false, 100};
  job.plan.verifications[0].steps = 2;
  FakeWorker right(doubles);
  right.verify(job.plan);
  CHECK(right.run(job).samples.size() == 25);
  CHECK(right.references == 1);
  FakeWorker racy(wrong_once(20));
  racy.verify(job.plan);
  error_of([&] { racy.run(job); }, Exit::wrong);
  CHECK(std::get<SampleResult>(racy.outcome.result).error_summaries.at(0).steps == 4);
}

TEST_CASE("with no reference, samples that differ get a notice") {
  SampleJob job{doubling_plan(), 1, false, 100};
  job.plan.verifications.clear();
  job.plan.reference.clear();
  CHECK(FakeWorker(doubles).run(job).notices.empty());
  check_has(join(FakeWorker(wrong_once(9)).run(job).notices), {"differ from run to run"});
}

TEST_CASE("a winner's verification is repeated") {
  const VerifyJob job{doubling_plan(), true};
  FakeWorker worker(wrong_once(20));
  error_of([&] { worker.run(job); }, Exit::wrong);
  CHECK(std::get<VerifyResult>(worker.outcome.result).error_summaries.back().kind ==
        VerificationRun::Kind::repeat);
}

TEST_CASE("no sample finds the answer already in a write-only output") {
  int fresh = 0;
  FakeWorker worker([&](float* in, float* out, std::int64_t step) {
    fresh += static_cast<int>(out[0] == -1);
    doubles(in, out, step);
  });
  SampleJob job{doubling_plan(), 1, false, 100};
  job.plan.buffers[1].write_only = true;
  worker.verify(job.plan);
  worker.run(job);
  CHECK(fresh == 1 + job.max_repeats);
}

TEST_CASE("a kernel that is faster once its output holds the answer gets a notice") {
  SampleJob job{doubling_plan(), 10};
  job.read_back = true;
  job.plan.verifications.clear();
  FakeWorker worker(doubles);
  CHECK(worker.run(job).notices.empty());
  worker.executor.seconds_if_done = 1e-5;
  check_has(join(worker.run(job).notices), {"the second step is 100 times as fast"});
}

TEST_CASE("the message says where the wrong values cluster") {
  check_has(FakeWorker(with_fault([](float*, float* out, auto) {
              for (int i = 19; i < 40; i += 4) out[i] += 3;
            })).refusal(doubling_plan()),
            {"6 of 64", "the worst by 3", "out[19:40]", "multiples of 4"});
}

}  // namespace

}  // namespace cldyno
