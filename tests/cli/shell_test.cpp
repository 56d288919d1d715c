// What surrounds the commands: copies of workloads, colour, the man page and completion.
#include "helpers/program.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

TEST_CASE("a copied workload stands alone, and its kernels find it") {
  const Shell shell;
  check_has(shell.run("copy shot").out, {"7 files", "cldyno compare ./my_shot"});
  CHECK(shell.read("my_shot/workload.toml").find("../") == std::string::npos);
  const Json shot = shell.result("run my_shot 24 24 24 3 sponge=4 --device cpu --kernel 3_linear");
  CHECK(shot["workload"] == "my_shot");
  CHECK(shot["status"] == "ok");

  CHECK(shell.run("copy triad 'a b/c'").code == 0);
  const Ran ran = shell.run("run './a b/c/vector.cl' n=64 --device cpu --samples 1");
  check_has(ran.out, {"problem  c ", "ok: all 64"});
  CHECK(ran.err.find("written for") == std::string::npos);
}

TEST_CASE("a copy replaces nothing, and one that fails leaves nothing") {
  const Shell shell;
  shell.write("mine/workload.toml", "precious");
  shell.refuses("copy triad mine", 2, {"mine exists already"});
  CHECK(shell.read("mine/workload.toml") == "precious");
  shell.refuses("copy tried", 2, {"triad"});
  CHECK(shell.script("ulimit -f 2; cldyno copy iso3dfd new").code == 6);
  CHECK(shell.script("test -e new").code == 1);
}

TEST_CASE("list shows a column that only its first row fills") {
  const Shell shell;
  shell.write("w.toml",
              "format = 1\n[variables]\nn = { default = 1, help = 'how many' }\nm = "
              "2\n[buffers]\na = { type = 'int', shape = ['n'] }");
  shell.write("only.cl", "/* cldyno\ntune.W.default = 1\n*/");
  check_has(shell.run("list w.toml").out, {"how many", "only"});
}

TEST_CASE("a workload that was written from a command suits the next kernel too") {
  const Shell shell;
  shell.write("one.cl", "__kernel void k(__global int* a) { a[get_global_id(0)] += 1; }");
  shell.write("four.cl",
              "/* cldyno\nglobal = ['n / 4']\n*/\n__kernel void k(__global int4* a) { "
              "a[get_global_id(0)] += 1; }");
  const Ran first = shell.run(
      "run one.cl n=64 --global n --reference one.cl --items n --flops 1 --samples 1 "
      "--write-workload w.toml");
  check_has(first.out, {"unverified", "its own reference"});
  const Ran both =
      shell.run("compare w.toml --kernel one --kernel four.cl --device cpu --samples 3");
  CHECK_MESSAGE(both.code == 0, both.err);
  check_has(both.out, {"FLOP/s", "Fastest on "});
  check_has(shell.run("list w.toml").out, {"cldyno run w.toml"});
  check_has(shell.run("compile w.toml --kernel four.cl").out, {"k(int4* a)"});
}

TEST_CASE("a comparison gives the files of same-named kernels, and a common working set once") {
  const Shell shell;
  for (const char* path : {"old/k.cl", "new/k.cl"})
    shell.write(path, "__kernel void k(__global int* a) { a[get_global_id(0)] = 1; }");
  const Ran ran =
      shell.run("compare old/k.cl --kernel new/k.cl --global 64 --device cpu --samples 1");
  check_has(ran.out, {"k is old/k.cl\nk#2 is new/k.cl\n", ", working set 256 B L1\n"});
  check_has(shell.run("compare triad n=64,128 --device openmp --samples 1").out,
            {"status  working set  "});
}

TEST_CASE("colour is for terminals alone, and NO_COLOR turns it off") {
  const Shell shell;
  const std::string run = "cldyno run triad 64 --device openmp --samples 1";
  const auto on_terminal = [&](const std::string& command) {
    return shell.script("env -u NO_COLOR TERM=xterm script -qec '" + command + "' /dev/null").out;
  };
  const std::string green = "\033[32m";
  check_has(on_terminal(run), {green + "ok\033[0m: all 64"});
  check_has(on_terminal("cldyno run nothing"), {"\033[31mcldyno:"});
  for (const std::string& command :
       {"NO_COLOR=1 " + run, "TERM=dumb " + run, run + " | cat", run + " --csv -"}) {
    const std::string text = on_terminal(command);
    CHECK_MESSAGE(text.find(green) == std::string::npos, command);
    check_has(text, {"triad"});
  }
}

TEST_CASE("the man page is valid, and it and the manual have every option of the help") {
  const Shell shell;
  if (!shell.has_program("man")) return;
  const Ran page = shell.script("cldyno --man-page > c.1 && MANWIDTH=200 man --warnings -l c.1");
  CHECK(page.err.empty());
  check_has(page.out, {"cldyno run TARGET [VALUES...]", "cldyno copy WORKLOAD [FOLDER]", "130"});
  const auto options = words_of(shell
                                    .script(R"(
    for command in $(cldyno --help | sed -n '/^Examples/q; s/^  \([a-z]\+\) .*/\1/p'); do
      cldyno $command --help
    done | grep -oE '^  (-.,)?--[a-z0-9-]+' | grep -oE -- '--.*' | sort -u)")
                                    .out);
  CHECK(options.size() > 50);
  check_has(page.out, options);
  check_has(shell.script("cat '" SOURCE_FOLDER "'/docs/*.md").out, options);
}

TEST_CASE("bash completes commands, options, workloads, kernels, choices and files") {
  const Shell shell;
  shell.write("mine.cl", "");
  const auto offers = [&](const std::string& line) {
    return shell
        .script("source <(cldyno --bash-completion); COMP_WORDS=(" + line + R"()
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cldyno cldyno; echo -n "${COMPREPLY[*]}")")
        .out;
  };
  CHECK(offers("cldyno co") == "compare compile copy");
  CHECK(offers("cldyno tune --re") == "--restart --replay --require --reference");
  CHECK(offers("cldyno run m") == "modulate mine.cl");
  CHECK(offers("cldyno run iso3dfd --kernel 5") == "5_local 5_blocked");
  CHECK(offers("cldyno compile mine.cl --emit sp") == "spirv spir");
  CHECK(offers("cldyno compare vecadd --buffers m") == "mapped");
}

}  // namespace
}  // namespace cldyno
