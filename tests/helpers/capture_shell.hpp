// Running the scenarios under `record`.
#pragma once

#include "helpers/program.hpp"

namespace cldyno {

class CaptureShell : public Shell {
 public:
  // Runs a scenario under `record` with these options, and returns the report's application. The
  // exit status must be `code`.
  Json record(const std::string& options, const std::string& scenario, int code = 0) {
    ran = run(fmt::format("record --json r.json {} -- scenarios {}", options, scenario));
    REQUIRE_MESSAGE(ran.code == code, ran.err);
    return Json::parse(read("r.json"))["application"];
  }

  // The scenario must print what it prints alone, and every capture must replay as `ok`.
  void capture_all(const std::string& scenario, std::size_t count = 1) {
    CAPTURE(scenario);
    const Json captures = record("--capture all", scenario)["captures"];
    CHECK(ran.out == script("scenarios " + scenario).out);
    CHECK(captures.size() == count);
    for (const Json& capture : captures) CHECK_MESSAGE(capture["status"] == "ok", capture.dump());
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    write(file, replaced(read(file), from, to));
  }

  Ran ran;
};

}  // namespace cldyno
