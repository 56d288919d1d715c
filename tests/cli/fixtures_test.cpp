// What a release has stored must open, whole, in every later one.
#include "engine/execution.hpp"
#include "engine/stores/tuned_store.hpp"
#include "features/record/capture.hpp"
#include "features/record/capture_manifest.hpp"
#include "helpers/program.hpp"
#include "report/json/json.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

const std::string fixtures = SOURCE_FOLDER "/tests/fixtures/format_1/";

const std::string second_fixtures = SOURCE_FOLDER "/tests/fixtures/version_0_2/";

// Later versions may add fields.
void check_keeps(const Json& old, const Json& now) {
  const Json kept = now.flatten();
  const Json fields = old.flatten();
  for (const auto& field : fields.items()) {
    if (!field.value().is_null())
      CHECK_MESSAGE(kept.value(field.key(), Json()) == field.value(), field.key());
  }
}

TEST_CASE("a stored result is shown, and written again with every field") {
  const Shell shell;
  const std::string report = "report " + shell_word(fixtures + "result.json");
  check_has(shell.run(report).out,
            {"scale W=8", "ok: all 20 values agree with plain.cl", "13.4 Mitems/s"});
  check_keeps(Json::parse(read_text(fixtures + "result.json")),
              Json::parse(shell.run(report + " --json -").out));
}

TEST_CASE("a stored journal gives its trials") {
  const auto lines = lines_of(read_text(fixtures + "journal.jsonl"));
  REQUIRE(lines.size() == 2);
  for (const std::string& line : lines) {
    const Trial trial = parse_trial(line);
    CHECK(trial.result.status == Status::ok);
    check_keeps(Json::parse(line), Json::parse(json_line(trial)));
  }
}

TEST_CASE("a stored winner is found, and a stored result keeps its id, on their device") {
  const Result stored = load_report(fixtures + "result.json").results.at(0);
  Configuration configuration;
  configuration.workload = std::make_shared<Workload>(load_workload(fixtures + "scale.toml"));
  configuration.kernel = load_kernel(fixtures + "scale.cl");
  configuration.device = stored.device;
  ::setenv("XDG_STATE_HOME", (fixtures + "state").c_str(), 1);
  std::vector<std::string> notices;
  const auto winner = TunedStore(configuration).find(notices);
  ::unsetenv("XDG_STATE_HOME");
  CHECK(notices.empty());
  CHECK(winner.verified);
  CHECK(winner.params == std::map<std::string, std::string>{{"W", "8"}});
  CHECK(result_id(stored) == stored.id);
}

TEST_CASE("a stored workload file runs, from its source and from a stored precompiled file") {
  const Shell shell;
  const std::string run = "run " + shell_word(fixtures + "scale.toml") + " --device cpu ";
  CHECK(shell.result(run + "--save out=out.npy")["status"] == "ok");
  CHECK(shell.read_array("out.npy").back() == 19 * 1.5);

  const auto code = load_kernel(fixtures + "scale.clb").precompiled;
  CHECK(code->route == Route::spirv);
  CHECK(code->defines.at("W") == "8");
  CHECK(names_of(code->signature.at(0).parameters) == words_of("in out n by"));
  if (shell.device_has("spirv"))
    CHECK(shell.result(run + "--kernel " + shell_word(fixtures + "scale.clb"))["status"] == "ok");
}

TEST_CASE("a stored recording and a stored analysis are shown, and keep every field") {
  const Shell shell;
  for (const auto& [name, shown] : {std::pair("recording.json", "Hotspots"),
                                    {"analysis.json", "unit stride across work-items"}}) {
    const std::string report = "report " + shell_word(second_fixtures + name);
    check_has(shell.run(report).out, {shown});
    check_keeps(Json::parse(read_text(second_fixtures + name)),
                Json::parse(shell.run(report + " --json -").out));
  }
}

TEST_CASE("a stored capture replays, and replaces its application's launch") {
  const Shell shell;
  REQUIRE(shell.script("cp -r " + shell_word(second_fixtures) + "* .").code == 0);
  CHECK(shell.result("run scale --device cpu")["status"] == "ok");
  CHECK(folder_hash(shell.path("scale")) != read_manifest(shell.path("scale")).contents);
  CHECK(original_of(shell.path("scale")) == shell.path("scale"));
  REQUIRE(shell.script("rm scale/tuned.toml").code == 0);
  CHECK(folder_hash(shell.path("scale")) == read_manifest(shell.path("scale")).contents);
  const Ran ran = shell.run("record --replace scale --device cpu -- sh application.sh");
  check_has(ran.err, {"replaced 1 of 1"});
  CHECK(ran.out == "4192\n");
}

TEST_CASE("a capture's stored winner is found, also after its comments were edited") {
  const Device device = load_report(second_fixtures + "analysis.json").results.at(0).device;
  const std::string folder = second_fixtures + "scale";
  Configuration configuration;
  configuration.workload = std::make_shared<Workload>(load_workload(folder + "/workload.toml"));
  configuration.kernel = load_kernel(folder + "/kernel.cl");
  configuration.kernel.source = configuration.kernel.source + "// a remark\n";
  configuration.device = device;
  Experiment tuned;
  REQUIRE(use_winner(folder, device, tuned));
  configuration.flags = tuned.common.flags;
  CHECK(configuration.flags.defines.at("W").spelling() == "32");
  ::setenv("XDG_STATE_HOME", (second_fixtures + "state").c_str(), 1);
  std::vector<std::string> notices;
  const auto winner = TunedStore(configuration).find(notices);
  ::unsetenv("XDG_STATE_HOME");
  CHECK(winner.params == std::map<std::string, std::string>{{"W", "32"}});
}

}  // namespace
}  // namespace cldyno
