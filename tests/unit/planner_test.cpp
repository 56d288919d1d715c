#include "planner/planner.hpp"
#include "engine/execution.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/kernel_file.hpp"
#include "workload/workload_file.hpp"

namespace cldyno {
namespace {

constexpr const char* small_workload = R"(format = 1
global = ["n"]
local = [1]
[variables]
twice = "2 * n"
n = 8
[buffers]
a = { type = "float", shape = ["n"] }
)";

Configuration on_small_gpu(const Kernel& kernel) {
  Configuration configuration;
  configuration.kernel = kernel;
  configuration.device.type = DeviceType::gpu;
  configuration.device.compute_units = 8;
  configuration.device.max_work_group = 256;
  configuration.device.local_memory_bytes = 32768;
  configuration.device.memory_bytes = configuration.device.max_buffer_bytes = 1 << 30;
  return configuration;
}

Prepared prepared(const Workload& workload, Configuration configuration) {
  configuration.workload = std::make_shared<Workload>(workload);
  Notices notices;
  return prepare(configuration, notices);
}

TEST_CASE("flags override the header, and the header overrides the workload") {
  const Scratch scratch;
  const Workload workload = load_workload(scratch.write("w.toml", small_workload));
  Configuration configuration = on_small_gpu(load_kernel(scratch.write("bare.cl", "")));
  CHECK(prepared(workload, configuration).plan.launches[0].local == Shape{1});
  configuration.kernel = load_kernel(scratch.write(
      "k.cl",
      "/* a note */\n/* cldyno\nlocal = ['W']\ntune.W.default = 'n / 4'\ndefine.T = 'twice'\n*/"));
  CHECK(prepared(workload, configuration).plan.launches[0].local == Shape{2});
  CHECK(prepared(workload, configuration).plan.programs[0].defines ==
        std::map<std::string, std::string>{{"T", "16"}, {"W", "2"}});
  configuration.flags.defines = {
      {"W", {"4", ""}}, {"REAL", {"float", ""}}, {"HALF", {"0.5f", ""}}, {"M", {"n + W", ""}}};
  CHECK(prepared(workload, configuration).params ==
        std::map<std::string, std::string>{
            {"HALF", "0.5f"}, {"M", "12"}, {"REAL", "float"}, {"W", "4"}});
  configuration.flags.local = {{"n", ""}};
  CHECK(prepared(workload, configuration).plan.launches[0].local == Shape{8});
}

TEST_CASE("a mistake in a header names the file's true line") {
  const Scratch scratch;
  const auto message = [&](const std::string& header) {
    return error_of(
        [&] { load_kernel(scratch.write("k.cl", "\n\n/* cldyno\nworkload = 'w'\n" + header)); });
  };
  check_has(message("globl = [1]\n*/"), {"k.cl:5:", "did you mean 'global'"});
  check_has(message("global = [nx]\n*/"), {"k.cl:5:", "quotes"});
  check_has(message("global = 'nx'\n*/"), {"k.cl:5:", "list"});
  check_has(message("tune.W.values = [1]\n*/"), {"k.cl:5:", "'default'"});
  check_has(message(""), {"k.cl:3:", "never ends"});
}

TEST_CASE("a header with an unknown type loads, and fails only where that buffer is planned") {
  const Scratch scratch;
  const Kernel kernel = load_kernel(scratch.write("k.cl", "/* cldyno\ntype.a = 'real'\n*/"));
  const Workload workload = load_workload(scratch.write("w.toml", small_workload));
  check_has(error_of([&] { prepared(workload, on_small_gpu(kernel)); }),
            {"k.cl:2:", "unknown type"});
}

TEST_CASE("any text survives being written as TOML and read back") {
  const std::string text = "d\xC3\xA9j\xC3\xA0 ~41 \"vu\" \\\n~";
  CHECK(parse_document("a = " + toml_string(text), "a.toml")["a"].string() == text);
}

TEST_CASE("a mistake in a workload is explained") {
  const Scratch scratch;
  const auto message = [&](const std::string& from, const std::string& to) {
    return error_of([&] {
      prepared(load_workload(scratch.write("w.toml", replaced(small_workload, from, to))),
               on_small_gpu(load_kernel(scratch.write("k.cl", ""))));
    });
  };
  check_has(message("format = 1", "format = 2"), {"w.toml:1:", "newer"});
  check_has(message("n = 8", "n = 'twice'"), {"depends on itself"});
  check_has(message("2 * n", "2 * m"), {"w.toml:5:", "unknown name 'm'"});
  check_has(message("float", "real"), {"w.toml:8:", "unknown type"});
  check_has(message("] }", "], fill = 'a + 1' }"), {"w.toml:8:", "depends on itself"});
  check_has(message("] }", "], fill = [1, 2] }"), {"needs 8 values"});
  check_has(message("local = [1]", "swap = ['a', 'b']"), {"w.toml:3:", "no buffer 'b'"});
}

TEST_CASE("arguments are bound by name and converted, if they fit") {
  const Scratch scratch;
  const Workload workload = load_workload(scratch.write("w.toml", small_workload));
  Configuration configuration = on_small_gpu(load_kernel(scratch.write("k.cl", "")));
  configuration.bindings["n"] = {"2e2", ""};
  const auto bound = [&](const std::vector<Parameter>& parameters) {
    Entry entry;
    entry.parameters = parameters;
    Notices notices;
    return cldyno::bind(prepared(workload, configuration), {{entry}}, 1e9, notices);
  };
  const Plan plan = bound({{"twice", "short"}, {"a", "float4", Parameter::Space::global}});
  CHECK(plan.launches[0].arguments[0].bytes_in(0) == std::vector<std::uint8_t>{144, 1});
  CHECK(plan.buffers[0].written);
  CHECK_FALSE(bound({{"n", "int"}}).buffers[0].on_device);
  check_has(error_of([&] { bound({{"twice", "uchar"}}); }), {"'twice'", "400", "uchar"});
  check_has(error_of([&] { bound({{"twise", "int"}}); }), {"did you mean 'twice'"});
  check_has(error_of([&] {
              bound({{"a", "int", Parameter::Space::global}});
            }),
            {"points to int", "float"});
}

TEST_CASE("every built-in OpenCL kernel's defaults fit a small GPU") {
  for (const std::string& name : builtin_workloads()) {
    const Workload workload = find_workload(name);
    for (const std::string& path : workload.kernel_paths) {
      Configuration configuration = on_small_gpu(load_kernel(path));
      configuration.device.features = {"double"};
      CHECK(contains(builtin_workloads(), configuration.kernel.workload));
      CHECK_NOTHROW(prepared(workload, configuration));
    }
  }
}

TEST_CASE("a define is unread only if no code can reach it") {
  const Scratch scratch;
  const Workload workload = load_workload(scratch.write("w.toml", small_workload));
  const auto unread = [&](const std::string& source) {
    Configuration configuration = on_small_gpu(load_kernel(scratch.write("k.cl", source)));
    configuration.flags.defines = {
        {"A", {"1", ""}}, {"B", {"2", ""}}, {"C", {"D(x)", ""}}, {"D", {"4", ""}}};
    return join(prepared(workload, configuration).unread_defines);
  };
  CHECK(unread("/* A */ C // B") == "A, B");
  CHECK(unread("printf(\"\\\"/*\", A); /* B */") == "B, C");
  CHECK(unread("x ## y") == "A, B, C");
  CHECK(unread("#include NAME").empty());
}

TEST_CASE("the source hash covers includes") {
  const Scratch scratch;
  const Workload workload = load_workload(scratch.write("w.toml", small_workload));
  const Configuration configuration =
      on_small_gpu(load_kernel(scratch.write("k.cl", "# include \"sub/a.h\"")));
  scratch.write("sub/a.h", "#include \"b.h\"\n#include \"a.h\"");
  scratch.write("sub/b.h", "1");
  const Description before = describe_configuration(prepared(workload, configuration));
  scratch.write("sub/b.h", "2");
  const Description after = describe_configuration(prepared(workload, configuration));
  CHECK(before.source_hash != after.source_hash);
  CHECK(before.id == after.id);
}

}  // namespace
}  // namespace cldyno
