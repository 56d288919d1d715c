// Power and hardware counters, from stand-ins for NVIDIA's libraries, with the kernels on the CPU.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

constexpr const char* fake_sampler = BUILD_FOLDER "/tests/libfake_sampler.so";

struct FakeCard : Shell {
  FakeCard() {
    write("k.cl", R"(__kernel void k(__global float* a) {
  for (int i = 0; i < 50; ++i) a[get_global_id(0)] = sqrt(a[get_global_id(0)] + 1);
})");
  }

  [[nodiscard]] Ran with(const std::string& variables, const std::string& command) const {
    Ran ran = script(fmt::format(
        "export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 DRIVER_FAULT=nvidia "
        "LD_LIBRARY_PATH='{0}/fake_card' LD_PRELOAD='{0}/libfaulty_driver.so {1}' {2}; "
        "cldyno {3} k.cl --global 65536 --local 64 --steps 3 --samples 4 --device gpu --json "
        "a.json",
        BUILD_FOLDER "/tests", command == "analyze" ? fake_sampler : "", variables, command));
    REQUIRE_MESSAGE(ran.code == 0, ran.err);
    return ran;
  }
  [[nodiscard]] Json saved() const { return Json::parse(script("cat a.json").out)["results"][0]; }
};

TEST_CASE("power is null unless it can be read, and throttling is reported") {
  const FakeCard card;
  CHECK(card.result("run k.cl --global 64").at("power").is_null());
  (void)card.with("LD_LIBRARY_PATH=", "run");
  CHECK(card.saved().at("power").is_null());

  // An idle card, or one whose clock the user has set, is not throttled.
  const Ran idle = card.with("FAKE_THROTTLE=3", "run");
  const Json power = card.saved()["power"];
  CHECK(power["watts"] == doctest::Approx(300).epsilon(0.3));
  CHECK(power["joules_per_step"] > 0);
  CHECK(power["clock_hz"] == 1.5e9);
  CHECK(power["throttled"] == false);
  CHECK(idle.err.find("throttled") == std::string::npos);

  const Ran capped = card.with("FAKE_THROTTLE=4", "run");
  CHECK(card.saved()["power"]["throttled"] == true);
  check_has(capped.err, {"throttled by its power cap, to 1500 MHz"});
  CHECK(card.run("report a.json").out == capped.out);
  check_has(card.with("FAKE_THROTTLE=0x48", "compare").err, {"throttled by its temperature"});
}

TEST_CASE("measured counters lead, and without them a note says why") {
  const FakeCard card;
  if (!card.has_program("clang") || !unless_skipped(std::filesystem::exists(fake_sampler), "CUPTI"))
    return;
  for (const std::string chip : {"GH100", "AD102", "GB202"}) {
    CAPTURE(chip);
    const Ran ran = card.with("FAKE_CHIP=" + chip, "analyze");
    const Json result = card.saved();
    const Json& counters = result["analysis"]["counters"];
    REQUIRE_MESSAGE(!counters.is_null(), ran.err);
    CHECK(counters["passes"] > 1);
    CHECK(counters["dram_read_bytes"] == 3000);
    CHECK(counters["warp_instructions"] == 90);
    CHECK(counters["bank_conflicts"] == 7);
    CHECK(counters["occupancy"] == 0.25);
    CHECK(counters["stalls"].value("barrier", 0.0) == (chip == "GH100" ? 0 : 0.5));
    CHECK(result["traffic"]["DRAM"]["bytes"] == 3500);
    CHECK(result["traffic"]["L2"]["bytes"] == doctest::Approx(6400));
    CHECK(result["traffic"]["L2"]["source"] == "measured");
    CHECK(result["traffic"]["L2"]["simulated_bytes"] >= 2 * 4 * 65536);
    check_has(ran.out, {"achieved occupancy 25%"});
    CHECK(card.run("report a.json").out == ran.out);
  }
  check_has(card.with("FAKE_CHIP=GH100 FAKE_BUSY=1", "analyze").out,
            {"Bound by instruction issue"});
  for (const std::string buffer : {"hardware", "image"}) {
    check_has(card.with("FAKE_CHIP=GH100 FAKE_FULL=" + buffer, "analyze").err,
              {"samples were lost"});
    CHECK(card.saved()["analysis"]["counters"].is_null());
  }
  check_has(card.with("", "analyze").err, {"the traffic is the model's", "restricts them to root"});
  CHECK(card.saved()["traffic"]["L2"]["source"] == "simulated");
}

}  // namespace
}  // namespace cldyno
