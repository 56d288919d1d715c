// Hostile surroundings lose no result, and leave no worker and no file behind.
#include <optional>
#include "helpers/program.hpp"

namespace cldyno {
namespace {

// Its temporary folder is tmp/, and its processes can be told from those of other tests.
struct Stressed : Shell {
  Stressed() {
    cache_kib = 100000;
    write("k.cl", "__kernel void k(__global float* a) { a[get_global_id(0)] *= F; }");
  }
  [[nodiscard]] Ran stress(const std::string& text) const {
    return script(R"(
      mkdir -p tmp; export TMPDIR=$PWD/tmp
      k='k.cl a=iota:64 --global 64 --local 8 --device cpu --samples 1'
      strays() {
        for _ in $(seq 100); do
          left=$(for p in $(pgrep 'cldyno|clang'); do grep -lsF "TMPDIR=$TMPDIR" /proc/$p/environ; done)
          [[ $left ]] || break
          sleep 0.05
        done
        echo -n "$left"
        find tmp . "$XDG_CACHE_HOME" "$XDG_STATE_HOME" -name 'cldyno-tmp-*' -o -name '*.part' 2>/dev/null
        true
      }
      )" + text);
  }
  // The text runs with tiny/ a file system of 64 KiB, and ro/ one that cannot be written.
  [[nodiscard]] std::optional<Ran> with_mounts(const std::string& text) const {
    if (!unless_skipped(script("unshare -rm mount -t tmpfs none .").code == 0, "mounts of its own"))
      return std::nullopt;
    write("inner", "mount -t tmpfs -o size=64k none tiny; mount -t tmpfs -o ro none ro\n" + text);
    return stress("mkdir -p tiny ro; export k; unshare -rm bash inner; strays");
  }
};

TEST_CASE("eight runs at once share one cache and one output file") {
  const Stressed shell;
  const Ran ran = shell.stress(R"(
    for i in {1..8}; do cldyno run $k -D F=$((i % 2 + 2)) --save a=$i.npy --json all.json >/dev/null & pids+=($!); done
    for pid in "${pids[@]}"; do wait $pid || exit; done
    strays; ls "$XDG_CACHE_HOME/cldyno/builds" | wc -l)");
  REQUIRE_MESSAGE(ran.code == 0, ran.err);
  CHECK(ran.out == "2\n");
  for (int i = 1; i <= 8; ++i)
    CHECK(shell.read_array(fmt::format("{}.npy", i)).back() == 63 * (i % 2 + 2));
  CHECK(shell.run("report all.json").code == 0);
}

TEST_CASE("after kill -9 at any moment the output is whole, and the next run tidies up") {
  const Stressed shell;
  const Ran ran = shell.stress(R"(
    command="cldyno compare $k -D F=2 --route source,binary --json r.json"
    $command >/dev/null || exit
    for i in {1..8}; do
      $command >/dev/null & sleep $((RANDOM % 2)).$RANDOM; kill -9 $!; wait
      cldyno report r.json >/dev/null || exit
    done
    mkdir tmp/cldyno-tmp-empty
    cldyno compile k.cl -D F=2 --local 8 --device cpu --emit asm -o k.s >/dev/null && strays)");
  CHECK_MESSAGE(ran.code == 0, ran.err);
  CHECK(ran.out == "");
}

TEST_CASE("a closed pipe ends a run quietly, and its files are still written") {
  const Stressed shell;
  const Ran ran = shell.stress(R"(
    cldyno run $k -D F=2 --json r.json 2>&1 | true; echo ${PIPESTATUS[0]}
    cldyno run $k -D F=2 --json - --csv r.csv | true; echo ${PIPESTATUS[0]}
    cldyno run $k -D F=2 --json closed.json <&- >&- 2>&-
    cldyno report r.json closed.json >/dev/null && test -s r.csv && strays)");
  CHECK_MESSAGE(ran.code == 0, ran.err);
  CHECK(ran.out == "0\n0\n");
}

TEST_CASE("a full disk is named, keeps the old file, and costs no other output") {
  const auto ran = Stressed().with_mounts(R"(
    echo old > tiny/r.json; cat /dev/zero > tiny/filler 2>/dev/null
    cldyno run $k -D F=2 --json tiny/r.json --csv r.csv > text; echo $? $(cat tiny/r.json) $(ls -A tiny)
    grep -c unverified text r.csv
    cldyno run $k -D F=2 --save a=tiny/a.npy --json s.json >/dev/null; echo $? $(grep -c unverified s.json)
    XDG_CACHE_HOME=tiny XDG_STATE_HOME=tiny cldyno tune ${k/--local 8/--local L} -D F=2 -D L=4,8 --json t.json >/dev/null 2>&1
    grep -c '"best": {' t.json)");
  if (!ran) return;
  CHECK(ran->out == "6 old filler r.json\ntext:1\nr.csv:1\n6 1\n1\n");
  check_has(ran->err, {"cannot write tiny/r.json: No space left"});
}

TEST_CASE("check finds no kernel clean that it had no room to compile") {
  const Stressed shell;
  if (!shell.has_program("clang")) return;
  const auto ran = shell.with_mounts(R"(cat /dev/zero > tiny/filler 2>/dev/null
    TMPDIR=tiny cldyno check k.cl a=iota:60 --global 64 -D F=2; echo $?)");
  if (!ran) return;
  CHECK(ran->out == "6\n");
  check_has(ran->err, {"No space left"});
}

TEST_CASE("an output replaces neither a log that the shell appends to, nor the expected values") {
  const Stressed shell;
  const Ran ran = shell.stress(R"(echo old > log
    cldyno run $k -D F=2 --save a=a.npy --csv /dev/stdout >> log
    cldyno run $k -D F=3 --expect a=a.npy --save a=a.npy)");
  CHECK(shell.read("log").starts_with("old\n"));
  check_has(shell.read("log"), {"params.F"});
  CHECK(ran.code == 2);
  CHECK(shell.read_array("a.npy").back() == 126);
}

TEST_CASE("a home that cannot be written costs only the caches") {
  const auto ran = Stressed().with_mounts(R"(
    unset XDG_CACHE_HOME XDG_STATE_HOME POCL_CACHE_DIR
    HOME=$PWD/ro cldyno run $k -D F=2 --save a=a.npy >/dev/null; echo $?)");
  if (!ran) return;
  CHECK_MESSAGE(ran->out == "0\n", ran->err);
  check_has(ran->err, {"XDG_CACHE_HOME"});
}

#ifndef __SANITIZE_ADDRESS__  // which reserves terabytes of addresses
TEST_CASE("a cap on memory is named as the cause") {
  const Stressed shell;
  for (const char* device : {"openmp", "cpu"}) {
    const Ran ran = shell.stress(fmt::format(
        "ulimit -v 2000000; cldyno run triad n=2e8 --device {} >/dev/null; echo $?; strays",
        device));
    CHECK(ran.out == "5\n");
    check_has(ran.err, {"memory", "smaller sizes"});
  }
}
#endif

}  // namespace
}  // namespace cldyno
