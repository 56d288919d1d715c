// Seeded mutations of valid input, and the limits on its size. tools/fuzz searches further.
#include "helpers/parsers.hpp"
#include <bit>
#include <random>
#include "helpers/scratch.hpp"
#include "support/half.hpp"
#include "support/text.hpp"
#include "workload/precompiled.hpp"

namespace cldyno {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  const std::vector<std::string> pieces{"(",    ")",   "-",  "\"", "'",     "[",
                                        "{",    ",",   "\n", "0",  "1e999", "9223372036854775807",
                                        {'\0'}, "\xFF"};
  for (auto edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    switch (random() % 5) {
      case 0: bytes[at] = static_cast<char>(random()); break;
      case 1: bytes[at] = bytes[random() % bytes.size()]; break;
      case 2: bytes.erase(at, 1 + random() % 8); break;
      case 3: bytes.insert(at, pieces[random() % pieces.size()]); break;
      default: bytes.resize(at);
    }
  }
  return bytes;
}

TEST_CASE("a parser accepts its input or refuses it with an Error") {
  for (const ParserTarget& target : parser_targets()) {
    INFO(target.name);
    std::mt19937 random(1);
    int refused = 0;
    constexpr int trials = 2000;
    for (const std::string& seed : target.seeds) CHECK_NOTHROW(target.parse(seed));
    for (int trial = 0; trial < trials; ++trial) {
      const std::string bytes = mutated(target.seeds[random() % target.seeds.size()], random);
      try {
        target.parse(bytes);
      } catch (const Error&) {
        ++refused;
      } catch (const std::exception& fault) {
        FAIL_CHECK(fmt::format("{} for: {}", fault.what(), bytes));
      }
    }
    CHECK((refused > 0 && refused < trials));
  }
}

TEST_CASE("no changed bit and no cut gets past a wrapper's checksum") {
  const std::string whole = find_named(parser_targets(), "wrapper")->seeds.front();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ 1 << at % 8);
    check_has(error_of([&] { parse_precompiled(flipped, "k.clb"); }), {"damaged"});
    check_has(error_of([&] { parse_precompiled(whole.substr(0, at), "k.clb"); }), {"cut"});
  }
}

TEST_CASE("SPIR-V tells its kernels' arguments") {
  const Signature signature =
      signature_in_spirv(find_named(parser_targets(), "spirv")->seeds.front());
  CHECK(signature == Signature{{"k", {{"a", "float4", Parameter::Space::global}}, 0, {}}});
}

TEST_CASE("input past a limit is refused at once") {
  const auto refusal = [](const std::string& toml) {
    return error_of([&] {
      find_named(parser_targets(), "workload")
          ->parse("format = 1\nkernels = []\nglobal = [1]\n" + toml);
    });
  };
  check_has(refusal("#" + std::string(2 << 20, ' ')), {"1 MiB"});
  check_has(refusal("steps = " + std::string(5000, '[')), {"nested"});
  check_has(refusal("steps = '" + std::string(5000, '(') + "'"), {"1000 operands"});
  check_has(refusal("[[\na = 1"), {"not valid TOML"});
  check_has(refusal("steps = [1\xEF\xBB\xB7]"), {"beyond ASCII"});
  std::string dotted;
  for (int i = 0; i < 9000; ++i) dotted += "a.";
  check_has(refusal(dotted + "a = 1"), {"nested over 32"});
  check_has(refusal(dotted + dotted + "a = 1"), {"10000 dots"});
  std::string many;
  std::string doubling = "buffers.b0 = { type = 'float', shape = [1] }\n";
  for (int i = 0; i < 600; ++i) many += fmt::format("variables.v{} = 1\n", i);
  for (int i = 0; i < 60; ++i)
    doubling += fmt::format("buffers.b{0} = {{ like = 'b0', fill = 'b{1} + b{1}' }}\n", i + 1, i);
  check_has(refusal(many), {"at most 500"});
  check_has(refusal(doubling), {"over 10000 terms"});
}

TEST_CASE("a chain of long expressions is computed, or refused before it fills the stack") {
  // Each of 30 names is `before`, the name below it, and `after`, each of those 450 times.
  const auto plan = [](const std::string& start, const char* line, const char* before,
                       const char* after) {
    std::string toml = "format = 1\nkernels = []\nglobal = [1]\n" + start;
    for (int i = 30; i > 0; --i) {
      std::string text = fmt::format("v{}", i - 1);
      for (int term = 0; term < 450; ++term) text.insert(0, before).append(after);
      toml += fmt::format(fmt::runtime(line), i, text);
    }
    find_named(parser_targets(), "workload")->parse(toml);
  };
  for (const std::string table : {"variables", "formulas", "define"}) {
    const std::string start = "steps = 'v30'\n[" + table + "]\nv0 = 1\n";
    CHECK_NOTHROW(plan(start, "v{} = '{}'\n", "", "+0+0"));
    check_has(error_of([&] { plan(start, "v{} = '{}'\n", "0+(", ")"); }), {"3000"});
  }
  const char* first = "buffers.v0 = { type = 'float', shape = [1] }\n";
  check_has(error_of([&] {
              plan(first, "buffers.v{} = {{ like = 'v0', fill = '{}' }}\n", "", "+index");
            }),
            {"3000"});
}

TEST_CASE("every half converts to a double and back, and others round to the nearest") {
  for (int bits = 0; bits < 0x7C01; ++bits) {
    const auto value = static_cast<double>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    REQUIRE(std::bit_cast<std::uint16_t>(Half(-value)) == (bits | 0x8000));
  }
  CHECK(static_cast<double>(Half(2049)) == 2048);
  CHECK(static_cast<double>(Half(4095)) == 4096);
  CHECK(static_cast<double>(Half(0.1)) == 0.0999755859375);
}

}  // namespace
}  // namespace cldyno
