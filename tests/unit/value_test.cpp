// The kinds of value, and the command line's parsing into an Experiment.
#include "expr/value.hpp"

#include "cli/experiment_text.hpp"
#include "cli/option_values.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Names every kind that the value claims to be.
std::string kinds_of(const std::string& text) {
  const Value value(text, "here");
  std::vector<std::string> kinds;
  if (value.file() != nullptr) kinds.push_back("file " + *value.file());
  if (const auto count = value.local_count()) kinds.push_back("local " + count->spelling());
  if (const auto count = value.count())
    kinds.push_back(count->spelling() + " of " + value.without_count().spelling());
  if (value.generator()) kinds.emplace_back("generator");
  if (value.large_unsigned()) kinds.emplace_back("unsigned");
  if (value.is_formula()) kinds.emplace_back("formula");
  return join(kinds);
}

TEST_CASE("a value's text decides its kind") {
  CHECK(kinds_of("@a:b,c.npy") == "file a:b,c.npy");
  CHECK(kinds_of("local:W + 2") == "local W + 2");
  CHECK(kinds_of("random(0, 2) :n*n") == "n*n of random(0, 2)");
  CHECK(kinds_of("zeros") == "generator");
  CHECK(kinds_of("iota") == "generator, formula");  // a variable may have that name
  CHECK(kinds_of("9223372036854775807") == "formula");
  CHECK(kinds_of("9223372036854775808") == "unsigned");
  CHECK(kinds_of("0xFFFFFFFFFFFFFFFF") == "unsigned");
  CHECK(kinds_of("").empty());
}

TEST_CASE("a value keeps its spelling, and a mistake in it cites its origin once it is needed") {
  const Value half("0.50f", "-D A");
  CHECK(half.spelling() == "0.50f");
  CHECK(half.literal() == Number(0.5));
  const Value macro("x ? (float)y", "w.toml:3");
  CHECK(macro.mentions("y"));
  check_has(error_of([&] { return macro.names(); }), {"w.toml:3: cannot read"});
  check_has(error_of([] { return Value("@a.npy", "--steps").expression(); }),
            {"--steps", "expected a number"});
}

TEST_CASE("the command line becomes typed axes") {
  ExperimentText text;
  text.target = "w";
  text.values = {"8,16", "a=random(0,2),zeros", "b=@x,y.npy"};
  text.defines = {"FAST", "W=4,8"};
  text.kernels = {"all", "fastest", "mine.cl"};
  text.devices = {"GPU", "2", "4090"};
  text.queues = "in-order,out-of-order";
  text.threads = "1,2";
  const Experiment experiment = parse_experiment(text, "compare", Sweeps::yes);
  const Axes& axes = experiment.axes;
  CHECK(join(names_of(axes.bindings)) == ", a, b");
  CHECK(axes.bindings[0].values[1].literal() == Number(16));
  CHECK(spellings_of(axes.bindings[1].values) == std::vector<std::string>{"random(0,2)", "zeros"});
  CHECK(*axes.bindings[2].values.at(0).file() == "x,y.npy");
  CHECK(axes.defines[0].values.at(0).spelling() == "1");
  CHECK(axes.queues == std::vector{QueueMode::in_order, QueueMode::out_of_order});
  CHECK(axes.threads == Shape{1, 2});
  CHECK(experiment.kernels[0].kind == KernelChoice::Kind::all);
  CHECK(experiment.kernels[1].kind == KernelChoice::Kind::fastest);
  CHECK(experiment.devices == std::vector<DeviceChoice>{DeviceChoice::of_type(DeviceType::gpu),
                                                        {DeviceChoice::Kind::index, "2"},
                                                        {DeviceChoice::Kind::name, "4090"}});
  check_has(error_of([&] { parse_experiment(text, "run", Sweeps::no); }), {"'8,16'", "run takes"});
}

TEST_CASE("cache sizes take units, and levels in order or by name") {
  CHECK(parse_caches("32k,1.5 MiB") == CacheSizes{{"L1", 32 << 10}, {"L2", 3 << 19}});
  CHECK(parse_caches("L3=0,l2=4096B") == CacheSizes{{"L2", 4096}, {"L3", 0}});
  for (const char* text : {"L4=1M", "L2=", "L2=-1K", "L2=nan", "1x", "L1=0", "L2=1G", "4K,L1=8K"})
    check_has(error_of([&] { parse_caches(text); }), {"--simulate-caches"});
}

}  // namespace

}  // namespace cldyno
