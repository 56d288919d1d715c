// Whole searches on a simulated machine, whose times are known.
#include "features/tune/tuner.hpp"

#include "cli/experiment_text.hpp"
#include "helpers/scratch.hpp"
#include "report/html/page.hpp"
#include "report/text/renderers.hpp"
#include "workload/catalog.hpp"

namespace cldyno {
namespace {

// A step takes BX * (1 + BY / 100) milliseconds, whatever BZ is.
class ModelRunner final : public Runner {
 public:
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
    const double step_seconds =
        std::stod(defines.at("BX")) * (1 + std::stod(defines.at("BY")) / 100) * 1e-3;
    outcome.result = VerifyResult{{0, step_seconds}, {}, 1};
    const auto* sample = std::get_if<SampleJob>(&job.task);
    if (sample == nullptr) return outcome;
    const bool busy = defines.at("BX") == disturbed && busy_samples-- > 0;
    outcome.result =
        SampleResult{{{step_seconds * static_cast<double>(sample->steps) * (busy ? 50 : 1)}}};
    return outcome;
  }

  std::string disturbed;  // the BX whose first samples meet a busy moment
  int busy_samples = 0;
};

Report tuned(ModelRunner& runner, const std::vector<std::string>& defines,
             const TuneOptions& options = {.budget = {}}) {
  const Scratch state;
  ::setenv("XDG_STATE_HOME", state.path().c_str(), 1);
  ExperimentText text;
  text.target = "iso3dfd";
  text.values = {"4", "4", "4"};
  text.kernels = {"5_blocked"};
  text.defines = defines;
  Session session(runner);
  Team alone;
  return run_tuning(
      session, parse_experiment(text, "tune", Sweeps::defines), options,
      [] { return std::make_unique<ModelRunner>(); }, alone);
}

TEST_CASE("a configuration that meets a busy moment can still win") {
  ModelRunner runner;
  runner.disturbed = "1";
  runner.busy_samples = 1;
  const Report report = tuned(runner, {"BX=2,1,3..20", "BY=1", "BZ=1"});
  CHECK(runner.busy_samples < 0);
  CHECK(report.results.at(report.searches.at(0).winner.value_or(0)).params.at("BX") == "1");
}

// Returns a rival whose step takes `bx` * 1.01 milliseconds. Its workload counts other items.
Rival rival_in(const Scratch& folder, const std::string& label, int bx) {
  copy_workload("iso3dfd", folder.path(label));
  const std::string file = label + "/workload.toml";
  std::string text =
      replaced(folder.read(file), R"(openmp = "6_tuned")", R"(openmp = "5_blocked")");
  text = replaced(text, R"("nx * ny * nz")", "1");
  text += fmt::format("\n[flags]\ndefine = {{ BX = {}, BY = 1, BZ = 1 }}\n", bx);
  return {label, folder.write(file, text)};
}

TEST_CASE("speedups are over the first rival, whatever the budget") {
  const Scratch folder;
  ModelRunner runner;
  const Report report = tuned(runner, {"BX=100,2", "BY=1", "BZ=1"},
                              {.budget = {.trials = 2},
                               .rivals = {rival_in(folder, "old", 8), rival_in(folder, "new", 4)}});
  const Search& search = report.searches.at(0);
  REQUIRE(search.rivals == std::vector<std::size_t>{2, 3});
  CHECK((search.tried == 2 && search.stored && !search.unbeaten));
  const auto speedup = [&](std::size_t place) {
    return report.results.at(place).measurement.value_or(Measurement()).speedup.value_or(0);
  };
  CHECK(speedup(search.winner.value_or(0)) == doctest::Approx(4));
  CHECK(speedup(0) == doctest::Approx(0.08));
  CHECK(speedup(3) == doctest::Approx(2));
  CHECK(report.results[2].variables.at("nx") == Number(4));
  check_has(render_text(report), {"4.00 times as fast as 'old'"});
  check_has(render_html(report), {"The winner is 4.00 times as fast"});
}

TEST_CASE("a configuration must be clearly faster than every rival to win") {
  for (const int bx : {99, 100, 101}) {
    CAPTURE(bx);
    const Scratch folder;
    ModelRunner runner;
    const Report report = tuned(
        runner, {"BX=200,100", "BY=1", "BZ=1"},
        {.budget = {}, .rivals = {rival_in(folder, "old", 400), rival_in(folder, "new", bx)}});
    const Search& search = report.searches.at(0);
    CHECK((!search.winner && !search.stored));
    CHECK(report.results.at(search.unbeaten.value_or(0)).label == "new");
  }
}

TEST_CASE("a finalist that ties with a rival gives way to a later one that beats it") {
  const Scratch folder;
  ModelRunner runner;
  const Report report = tuned(runner, {"BX=1000,985", "BY=1", "BZ=1"},
                              {.budget = {}, .rivals = {rival_in(folder, "old", 1015)}});
  CHECK(report.results.at(report.searches.at(0).winner.value_or(0)).params.at("BX") == "985");
}

TEST_CASE("a rival that cannot run does not keep a search from its winner") {
  ModelRunner runner;
  const Report report = tuned(runner, {"BX=2,1", "BY=1", "BZ=1"},
                              {.budget = {}, .rivals = {{"old", "missing/workload.toml"}}});
  CHECK((report.searches.at(0).stored && report.searches.at(0).rivals.empty()));
  check_has(join(report.notices), {"'old' fails"});
}

TEST_CASE("the text and the page say which parameters mattered") {
  ModelRunner runner;
  const Report report = tuned(runner, {"BX=1,2,4", "BY=200,100", "BZ=1..3"});
  const auto& effects = report.searches.at(0).effects;
  INFO(render_text(report));
  REQUIRE(join(names_of(effects)) == "BX, BY, BZ");
  CHECK(effects[0].slowdown == doctest::Approx(4));
  CHECK(effects[1].slowdown == doctest::Approx(1.5));
  CHECK(effects[1].best == "100");
  CHECK(effects[2].share == doctest::Approx(0));
  CHECK(effects[0].share + effects[1].share == doctest::Approx(1));
  check_has(render_text(report), {"4.00x", "1.50x"});
  check_has(render_html(report), {"4.00x", "1.50x"});
}

}  // namespace
}  // namespace cldyno
