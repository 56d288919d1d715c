// What becomes of the winners of `tune`: at several sizes, in exports, and in later commands.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// PLAN 1 is the fastest below n=512, and PLAN 2 from there on. PLAN 3 is nowhere far behind.
// At n=2048, PLAN 2 is wrong.
constexpr const char* planned =
    R"(__kernel void k(__global float* out, __global const float* in, int n) {
  const int i = get_global_id(0);
  const int turns = PLAN == 3 ? 900 : PLAN == (n < 512 ? 1 : 2) ? 300 : 20000;
  float idle = in[i];
  for (int k = 0; k < turns; ++k) idle = idle * 0.5f + in[i];
  out[i] = PLAN == 2 && n == 2048 ? 0 : in[i] + idle * 1e-20f;
})";

struct Planned : Shell {
  Planned() {
    write("k.cl", std::string("#ifndef PLAN\n#define PLAN 0\n#endif\n") + planned);
    write("plain.cl",
          "__kernel void k(__global float* out, __global const float* in) { out[get_global_id(0)] "
          "= in[get_global_id(0)]; }");
  }
  [[nodiscard]] Json at(const std::string& command, const std::string& rest) const {
    return report(command +
                  " k.cl in=random:n out=zeros:n --global n --local 8 --device cpu "
                  "--reference plain.cl " +
                  rest);
  }
};

constexpr const char* host_program = R"(
#include <stdio.h>
#include "winners.h"

int main(int count, char** words) {
  const char* device = words[count - 1];
  const winners_config* small = winners_find(device, 300);
  const winners_config* large = winners_find(device, 5000);
  const size_t* local = large->local;
  printf("%lld %lld %lld; n=%lld %s %zu/%zu; %d\n", small->params.PLAN, large->params.PLAN,
         winners_overall(device)->params.PLAN, large->size.n, large->options, large->global[0],
         local[0], winners_find("another device", 300) == NULL);
  return 0;
})";

TEST_CASE("a header compiles as C++ although a size and a parameter are named as its keywords") {
  const Planned shell;
  REQUIRE(shell.at("tune", "new=256,512 n=new -D PLAN=3 -D class=1,2 --export w.h")["searches"]
              .size() == 2);
  shell.write(
      "host.cpp",
      "#include \"w.h\"\n"
      "int main() { return w_find(0, 500)->size.new_ != 512 || w_winners[0].params.class_ < 1; }");
  const Ran ran = shell.script("c++ host.cpp -o host && ./host");
  CHECK_MESSAGE(ran.code == 0, ran.err);
}

TEST_CASE("an export gives the length of a buffer in elements, whatever filled it") {
  const Planned shell;
  const std::string launch = " --global 256 --device cpu";
  REQUIRE(shell.run("run plain.cl in=random:256 out=zeros:256 --save out=in.npy" + launch).code ==
          0);
  const Json report =
      shell.report("tune plain.cl in=@in.npy out=zeros:256 --local W -D W=8,16" + launch);
  CHECK(report["searches"][0]["size"] == Json{{"in", 256}, {"out", 256}});
}

TEST_CASE("each size gets a winner, and a host program finds them in the exported header") {
  const Planned shell;
  const Json report =
      shell.at("tune", "n=256,1024 -D PLAN=0..3 --budget all --export winners.h --html page.html");
  shell.write("report.json", report.dump());
  REQUIRE(report["searches"].size() == 2);
  CHECK(report["best_overall"] == Json{{"PLAN", 3}});
  for (const Json& search : report["searches"]) {
    CHECK(search["overall_slowdown"] > 1);
    CHECK(report["results"][search["winner"].get<std::size_t>()]["params"]["PLAN"] ==
          (search["size"]["n"] == 256 ? 1 : 2));
  }
  check_has(shell.run("report report.json").out, {"over all sizes is PLAN=3"});
  check_has(shell.read("page.html"), {"over all sizes is PLAN=3"});
  CHECK(shell.at("run", "n=256")["results"][0]["params"]["PLAN"] == 1);
  CHECK(shell.at("run", "n=1024")["results"][0]["params"]["PLAN"] == 2);

  shell.write("host.c", host_program);
  const std::string device = shell_word(shell.device()["name"]);
  for (const char* compiler : {"cc -std=c99", "c++ -x c++"}) {
    const Ran ran = shell.script(fmt::format(
        "{} -Wall -Wextra -pedantic -Werror host.c -o host && ./host {}", compiler, device));
    CHECK_MESSAGE(ran.out == "1 2 3; n=1024 -D PLAN=2 1024/8; 1\n", ran.err);
  }

  REQUIRE(shell.run("report report.json --export winners.json").code == 0);
  const Json exported = Json::parse(shell.read("winners.json"));
  CHECK(exported["winners"][1]["size"] == Json{{"n", 1024}});
  CHECK(exported["winners"][1]["params"] == Json{{"PLAN", 2}});
  CHECK(exported["overall"][0]["params"] == Json{{"PLAN", 3}});
  CHECK(shell.run("report report.json --export winners.h").code == 0);
  shell.write("mine.h", "int mine;");
  shell.refuses("report report.json --export mine.h", 2, {"would replace"});
  shell.refuses("report report.json --export winners.txt", 2, {".json", ".h"});
}

TEST_CASE("a winner survives comments and white space, and is offered after other changes") {
  const Planned shell;
  const auto plan_of = [](const Json& report) {
    return report["results"][0]["params"].value("PLAN", 0);
  };
  CHECK(shell.at("tune", "n=1024 -D PLAN=0,2")["best"] == Json{{"PLAN", 2}});
  shell.write("k.cl", "// A note.\r\n" +
                          replaced(shell.read("k.cl"), "idle * 0.5f", "idle /* half */\n\t*0.5f"));
  CHECK(plan_of(shell.at("run", "n=1024")) == 2);

  const Json larger = shell.at("run", "n=512");
  CHECK(plan_of(larger) == 0);
  check_has(larger["notices"].dump(), {"tuned at in=1024 n=1024", "-D PLAN=2", "--nearest-tuned"});
  const Json borrowed = shell.at("run", "n=512 --nearest-tuned");
  CHECK(plan_of(borrowed) == 2);
  check_has(borrowed["notices"].dump(), {"verify here"});
  const Json refused = shell.at("run", "n=2048 --nearest-tuned");
  CHECK(plan_of(refused) == 0);
  check_has(refused["notices"].dump(), {"does not use PLAN=2", "wrong"});

  shell.write("new.cl", replaced(shell.read("k.cl"), "20000", "20001"));
  const std::string gate = "n=1024 --kernel new.cl --fail-on-slowdown --threshold 1e6 --samples 3";
  check_has(shell.at("compare", gate)["notices"].dump(),
            {"with new, which has none", "--no-tuned"});

  shell.write("k.cl", replaced(shell.read("k.cl"), "20000", "21000"));
  const Json edited = shell.at("run", "n=1024");
  CHECK(plan_of(edited) == 0);
  check_has(edited["notices"].dump(), {"before its source was edited", "-D PLAN=2"});
  const Json again = shell.at("tune", "n=1024 -D PLAN=0,2,4..200 --budget 2trials");
  CHECK(again["best"] == Json{{"PLAN", 2}});
  check_has(again["notices"].dump(), {"the search starts from PLAN=2"});
}

}  // namespace
}  // namespace cldyno
