// The build cache.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

const std::string run_one = "run one.cl --global 4 --device cpu ";

struct Caching : Shell {
  Caching() {
    cache_kib = 100000;
    write(
        "one.cl",
        "#include <value.h>\n__kernel void one(__global int* a) { a[get_global_id(0)] = VALUE; }");
    write("inc/value.h", "#define VALUE 1");
  }
  // The outcome reads like "hit 1": whether the build was cached, and what the kernel wrote.
  [[nodiscard]] std::string outcome(const std::string& options = "-I inc") const {
    const Json ran = result(run_one + options);
    return fmt::format("{} {}", ran["build_cache"].get<std::string>(),
                       ran["outputs"]["a"]["max"].get<double>());
  }
  [[nodiscard]] std::string entries() const {
    return script("ls -A $XDG_CACHE_HOME/cldyno/builds | grep -vc notes").out;
  }
};

TEST_CASE("a second run hits, and any change to what is compiled misses") {
  const Caching shell;
  CHECK(shell.outcome() == "miss 1");
  CHECK(shell.outcome() == "hit 1");
  CHECK(shell.outcome("-I inc --no-cache") == "off 1");
  CHECK(shell.outcome("-I inc --denormals flush") == "miss 1");
  const std::string by_option = "--build-options '-I inc'";
  CHECK(shell.outcome(by_option) == "miss 1");
  shell.write("inc/value.h", "#define VALUE 2");
  CHECK(shell.outcome() == "miss 2");
  CHECK(shell.outcome(by_option) == "miss 2");
}

TEST_CASE("a source whose includes cannot be followed is not cached") {
  const Caching shell;
  shell.write("one.cl", replaced(shell.read("one.cl"), "#include <value.h>",
                                 "#define NAME <value.h>\n#include NAME"));
  CHECK(shell.outcome() == "off 1");
  shell.write(
      "one.cl",
      "__kernel void one(__global int* a) {\n#if __has_include(<value.h>)\n*a = 500;\n#endif\n}");
  CHECK(shell.outcome() == "off 500");
}

TEST_CASE("a damaged entry is built again, with a notice") {
  const Caching shell;
  CHECK(shell.outcome() == "miss 1");
  CHECK(shell.script("truncate -s 700 $XDG_CACHE_HOME/cldyno/builds/*").code == 0);
  const Json report = shell.report(run_one + "-I inc");
  CHECK(report["results"][0]["build_cache"] == "miss");
  check_has(report["notices"].dump(), {"was damaged"});
  CHECK(shell.outcome() == "hit 1");
}

TEST_CASE("runs at the same time leave one whole entry, also if some are killed") {
  const Caching shell;
  const Ran ran = shell.script(fmt::format(R"(
    for i in 1 2 3; do cldyno {0} -I inc --samples 1 & pids+=($!); done
    for delay in 0.1 0.2 0.4; do timeout -s KILL $delay cldyno {0} -I inc --samples 1; done
    for pid in "${{pids[@]}}"; do wait $pid || exit; done)",
                                           run_one));
  CHECK_MESSAGE(ran.code == 0, ran.err);
  CHECK(ran.err.find("damaged") == std::string::npos);
  CHECK(shell.entries() == "1\n");
  CHECK(shell.outcome() == "hit 1");
}

TEST_CASE("the least recently used entry is evicted first") {
  const Caching shell;
  CHECK(shell.outcome() == "miss 1");
  const Ran ran = shell.script(fmt::format(R"(
    cd $XDG_CACHE_HOME/cldyno/builds
    truncate -s 900K old.clb new.clb
    touch -d yesterday old.clb .cldyno-1.part
    cd - && CLDYNO_CACHE_KIB=1500 cldyno {} -I inc --denormals flush --samples 1 && ls -A $XDG_CACHE_HOME/cldyno/builds)",
                                           run_one));
  check_has(ran.out, {"new.clb"});
  CHECK(shell.entries() == "3\n");
}

TEST_CASE("a cache that cannot be written costs only a notice") {
  const Caching shell;
  const Ran ran = shell.script("XDG_CACHE_HOME=/dev/null cldyno " + run_one + "-I inc --samples 1");
  CHECK(ran.code == 0);
  check_has(ran.err, {"build cache cannot be written", "XDG_CACHE_HOME"});
}

TEST_CASE("a file with many kernels that are not launched is cached only where that is cheap") {
  Shell shell;
  shell.cache_kib = 1 << 16;
  std::string source;
  for (int i = 0; i < 20; ++i)
    source += fmt::format("__kernel void k{}(__global int* o) {{}}\n", i);
  shell.write("many.cl", source);
  const std::string run = "run many.cl --entry k5 --global 4 --device cpu";
  CHECK(shell.result(run)["build_cache"] == "miss");
  const bool lazy = shell.device()["platform"].get<std::string>().starts_with("Portable");
  CHECK(shell.result(run)["build_cache"] == (lazy ? "miss" : "hit"));
}

}  // namespace
}  // namespace cldyno
