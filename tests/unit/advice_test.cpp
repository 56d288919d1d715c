// `analyze` from end to end, with the real simulation and a device whose times are given.
#include <cstdlib>
#include "backend/openmp/openmp.hpp"
#include "cli/experiment_text.hpp"
#include "cli/option_values.hpp"
#include "engine/stores/peaks_store.hpp"
#include "features/analyze/analyze.hpp"
#include "features/peaks/peak_meter.hpp"
#include "helpers/scratch.hpp"
#include "simulator/tracer.hpp"
#include "support/encoding.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

// The times are those of two EPYC cores and of an H100.
class GivenMachine final : public Runner {
 public:
  GivenMachine() {
    ::setenv("XDG_CACHE_HOME", home.path("cache").c_str(), 1);
    ::setenv("XDG_STATE_HOME", home.path("state").c_str(), 1);
    ::setenv("CLDYNO_KERNELS", SOURCE_FOLDER "/kernels", 1);
    for (const Device& device : inventory().devices) {
      const double scale = device.type == DeviceType::gpu ? 128e9 : 1e9;
      store_peaks({device,
                   device.compute_units,
                   "now",
                   {{"fma_float", 80 * scale}},
                   {{"L1", 160 * scale},
                    {"L2", 120 * scale},
                    {"L3", 80 * scale},
                    {"DRAM", 25 * scale},
                    {"local", 160 * scale},
                    {"upload", 40e9},
                    {"download", 40e9}},
                   {}});
    }
  }

  static Inventory inventory() {
    Device cpu;
    cpu.type = DeviceType::cpu;
    cpu.name = "cpu";
    cpu.compute_units = 2;
    cpu.vector_width = 8;
    cpu.memory_bytes = cpu.max_buffer_bytes = 1 << 30;
    cpu.local_memory_bytes = cpu.constant_memory_bytes = 48 << 10;
    cpu.max_work_group = 1024;
    cpu.max_work_items = {1024, 1024, 1024};
    cpu.features = {"images"};
    cpu.images.max_2d = {1024, 1024};
    cpu.caches = {{"L1", 64 << 10, 2, 8}, {"L2", 256 << 10, 2, 8}, {"L3", 2 << 20, 1, 16}};
    Device gpu = cpu;
    gpu.index = 1;
    gpu.type = DeviceType::gpu;
    gpu.name = "gpu";
    gpu.uses_host_memory = false;
    gpu.caches = {{"L2", 512 << 10}};
    gpu.hardware.sector_bytes = 32;
    Device host = cpu;
    host.index = 2;
    host.type = DeviceType::openmp;
    host.name = "host";
    return {{cpu, gpu, host}, {}};
  }
  Inventory devices() override { return inventory(); }
  Device host() override { return inventory().devices.back(); }
  void release() override {}

  Outcome run(const Job& job, const ProgressListener& /*listener*/) override {
    Outcome outcome;
    outcome.result = VerifyResult{{0, step_seconds}, {}, 2};
    if (const auto* build = std::get_if<BuildJob>(&job.task)) {
      const Program& program = build->program.value();
      outcome.result = BuildResult{program.function.empty()
                                       ? compile_portable(program, Route::spir, 60).signature
                                       : make_openmp_executor(1)->build(program),
                                   build_seconds};
    }
    if (const auto* trace = std::get_if<TraceJob>(&job.task))
      outcome.result = TraceResult{trace_step(trace->plan, trace->machine)};
    if (const auto* sample = std::get_if<SampleJob>(&job.task))
      outcome.result = SampleResult{{{step_seconds * static_cast<double>(sample->steps)}}};
    return outcome;
  }

  Result analyse(const std::string& target, const std::string& kernel, const std::string& device,
                 const std::string& values, double seconds) {
    step_seconds = seconds;
    text.target = target;
    text.kernels = words_of(kernel);
    text.devices = {device};
    text.values = words_of(values);
    text.verify = "off";
    Session session(*this, {}, {.build_cache = false});
    const Report report =
        run_analysis(session, parse_experiment(text, "analyze", Sweeps::yes), options);
    notices = join(report.notices, "\n");
    REQUIRE_MESSAGE(report.results[0].analysis.value_or(Analysis()).trace, notices);
    return report.results[0];
  }

  Result variant(const std::string& kernel, const std::string& device, double seconds_per_point) {
    return analyse("iso3dfd", kernel, device, "64 64 64", seconds_per_point * points);
  }

  static constexpr double points = 64 * 64 * 64;
  Scratch home;
  ExperimentText text;
  AnalyzeOptions options;
  std::string notices;
  double step_seconds = 0, build_seconds = 1;
};

std::vector<std::string> rules_of(const Result& result) {
  std::vector<std::string> rules;
  for (const Finding& finding : result.analysis.value_or(Analysis()).findings)
    rules.push_back(name_of(finding.rule));
  return rules;
}

double traffic_at(const Result& result, const std::string& level) {
  const Roofline roofline = result.roofline.value_or(Roofline());
  return find_named(roofline.levels, level)->bytes;
}

Trace trace_of(const Result& result) {
  return result.analysis.value_or(Analysis()).trace.value_or(Trace());
}

auto within(double value, double share) { return doctest::Approx(value).epsilon(share); }

bool has_clang() {
  try {
    return !find_clang().empty();
  } catch (const Error&) {
    fmt::print("Skipped what needs clang\n");
    return false;
  }
}

TEST_CASE("the top advice leads from each OpenMP variant to the next") {
  GivenMachine machine;
  CHECK(rules_of(machine.variant("1_serial", "openmp", 160e-9))[0] == "stride");
  CHECK(rules_of(machine.variant("2_simd", "openmp", 135e-9))[0] == "stride");
  const Result reordered = machine.variant("3_reordered", "openmp", 6e-9);
  CHECK(rules_of(reordered)[0] == "threads");
  CHECK(trace_of(reordered).operations.flops == 61 * GivenMachine::points);
  CHECK(trace_of(reordered).loads == 51 * GivenMachine::points);
  CHECK(traffic_at(reordered, "DRAM") < 24 * GivenMachine::points);

  machine.options.caches = parse_caches("L2=64K,L3=256K");  // 17 planes take 510 KiB
  const Result threaded = machine.variant("4_threaded", "openmp", 4e-9);
  CHECK(rules_of(threaded)[0] == "blocking");
  CHECK(traffic_at(threaded, "DRAM") == within(84 * GivenMachine::points, 0.1));
  machine.text.defines = {"BY=8"};
  CHECK(traffic_at(machine.variant("5_blocked", "openmp", 3e-9), "DRAM") <
        traffic_at(threaded, "DRAM") / 2);
}

TEST_CASE("a stream's traffic is its bytes at every level, also if it is extrapolated") {
  if (!has_clang()) return;
  GivenMachine machine;
  for (const std::string device : {"openmp", "cpu", "gpu"}) {
    for (const double seconds : {600.0, 1e-9}) {
      INFO(device, seconds);
      machine.options.simulation_seconds = seconds;
      machine.options.caches = parse_caches(device == "gpu" ? "L1=4K,L2=8K" : "L1=2K,L2=4K,L3=8K");
      const Result result =
          machine.analyse("triad", device == "openmp" ? "simd" : "vector", device, "4000000", 1);
      // One work-group is too little to fill even these caches.
      for (const std::string& level :
           words_of(seconds > 1 || device == "openmp" ? "L1 L2 DRAM" : "L1"))
        CHECK(traffic_at(result, level) == within(16 * 4e6, 0.05));
      CHECK(trace_of(result).operations.flops == within(2 * 4e6, 0.001));
      if (seconds < 1) CHECK(trace_of(result).simulated_fraction < 1);
    }
  }
}

TEST_CASE("data that fits a cache stays there from step to step, unless the caches are cold") {
  GivenMachine machine;
  const Result warm = machine.analyse("triad", "simd", "openmp", "65536", 1);
  CHECK(traffic_at(warm, "L3") == within(16 * 65536, 0.01));
  CHECK(traffic_at(warm, "DRAM") == 0);
  machine.text.cold_caches = true;
  CHECK(traffic_at(machine.analyse("triad", "simd", "openmp", "65536", 1), "DRAM") ==
        within(16 * 65536, 0.01));
}

TEST_CASE("a dot above its roof is flagged, and keeps its place") {
  GivenMachine machine;
  const Result result = machine.analyse("triad", "simd", "openmp", "4000000", 16 * 4e6 / 50e9);
  const Roofline roofline = result.roofline.value_or(Roofline());
  CHECK(roofline.above_roof == std::vector<std::string>{"DRAM"});
  CHECK(roofline.headroom.value_or(0) == within(0.5, 0.01));
  check_has(machine.notices, {"above the roof of DRAM"});
  CHECK(rules_of(machine.analyse("triad", "simd", "openmp", "4000000", 16 * 4e6 / 23e9)) ==
        std::vector<std::string>{"at-limit"});
}

TEST_CASE("advice on OpenCL kernels follows what they do, whatever they are called") {
  if (!has_clang()) return;
  GivenMachine machine;
  const auto copy = [&](const std::string& from, const std::string& name) {
    return machine.home.write(name, read_text(SOURCE_FOLDER "/kernels/" + from));
  };
  copy("iso3dfd/march.h", "march.h");
  const std::string along_x = copy("iso3dfd/4_private_k.cl", "3_linear.cl");
  CHECK(rules_of(machine.variant(along_x, "gpu", 150e-12))[0] == "stride");
  CHECK(contains(rules_of(machine.variant(along_x, "cpu", 9e-9)), "stride"));
  const std::string linear = copy("iso3dfd/3_linear.cl", "4_private_k.cl");
  for (const char* device : {"gpu", "cpu"})
    CHECK_FALSE(contains(rules_of(machine.variant(linear, device, 1e-8)), "stride"));

  const auto streaming =
      rules_of(machine.analyse("vecadd", copy("vecadd/paired.cl", "a.cl"), "gpu", "1000000", 8e-6));
  CHECK(streaming[0] == "at-limit");
  CHECK(contains(streaming, "build"));
  CHECK(contains(streaming, "transfers"));
  machine.build_seconds = 0.003;
  CHECK_FALSE(
      contains(rules_of(machine.analyse("vecadd", "paired", "gpu", "1000000", 8e-6)), "build"));

  const std::string bytes = copy("modulate/v1_uchar.cl", "b.cl");
  const auto large = rules_of(machine.analyse("modulate", bytes, "cpu", "2048 1024", 5e-4));
  CHECK(contains(large, "cache-step"));
  CHECK(contains(large, "narrow-access"));
  CHECK(rules_of(machine.analyse("modulate", copy("modulate/v7_stream.cl", "c.cl"), "cpu",
                                 "1024 1000", 1.2e-4))[0] == "cache-step");
  CHECK_FALSE(contains(rules_of(machine.analyse("modulate", bytes, "cpu", "1024 600", 1e-3)),
                       "cache-step"));
}

TEST_CASE("each access has its pattern, and each loop its trips") {
  if (!has_clang()) return;
  GivenMachine machine;
  const std::string file = machine.home.write("k.cl", R"(
__kernel void k(__global float* out, __global const float* a, __global const uint* where, int n) {
  const int i = get_global_id(0);
  float sum = a[n];
  sum += a[16 * i];
  sum += a[where[i]];
  for (int k = 0; k < n; ++k) sum += a[i + 100 * k];
  out[i] = sum + a[i / n + i % n];
})");
  machine.text.globals = {"4096"};
  machine.text.locals = {"4096 / 4"};
  const Result result =
      machine.analyse(file, "", "gpu", "n=37 a=random:65536 where=random(0,65536):4096", 1e-3);
  const Trace trace = trace_of(result);
  const auto at = [&](std::int64_t line, const std::string& buffer) {
    return *std::ranges::find_if(trace.accesses, [&](const LineAccess& access) {
      return access.site.line == line && access.buffer == buffer;
    });
  };
  CHECK(at(4, "a").across_items.pattern == Pattern::uniform);
  CHECK(at(5, "a").across_items == Stride{Pattern::strided, 64});
  CHECK(at(5, "a").moved_bytes == 32 * 4096);
  CHECK(at(6, "a").across_items.pattern == Pattern::random);
  CHECK(at(6, "a").coalesced == false);
  CHECK(at(6, "where").coalesced == true);
  CHECK(at(7, "a").across_items.pattern == Pattern::unit);
  CHECK(at(7, "a").along_loop == Stride{Pattern::strided, 400});
  REQUIRE(trace.loops.size() == 1);
  CHECK(trace.loops[0].line == 7);
  CHECK(trace.loops[0].trips == 37);
  CHECK(trace.operations.flops == 40 * 4096);
  CHECK(trace.operations.index_divisions >= 4096);
  CHECK(trace.busy_units == 2);
  machine.text.globals = machine.text.locals = {"64"};
  CHECK(contains(rules_of(machine.analyse(file, "", "gpu", "n=1 a=random:65536 where=zeros", 1e-3)),
                 "work-groups"));
}

TEST_CASE("stores keep their lines, and a loop around a branch its trips") {
  if (!has_clang()) return;
  GivenMachine machine;
  machine.text.globals = machine.text.locals = {"64"};
  const std::string file =
      machine.home.write("k.cl", R"(__kernel void k(__global int* a, __local int* sums) {
  const int me = get_local_id(0);
  sums[me] = a[me];
  for (int gap = 1; gap < get_local_size(0); gap += gap) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me % (gap + gap) == 0) sums[me] += sums[me + gap];
  }
  if (me == 0) a[0] = sums[0];
})");
  const Trace trace = trace_of(machine.analyse(file, "", "cpu", "sums=local:64", 1e-3));
  std::map<std::int64_t, double> stores;
  for (const LineAccess& access : trace.accesses) {
    if (access.site.kind == AccessKind::store) stores[access.site.line] += access.count;
  }
  CHECK(stores == std::map<std::int64_t, double>{{3, 64}, {6, 63}, {8, 1}});
  REQUIRE(trace.loops.size() == 1);
  CHECK(trace.loops[0].trips == 6);
}

TEST_CASE("helpers, idle buffers, atomics and integer work don't mislead the advice") {
  if (!has_clang()) return;
  GivenMachine machine;
  machine.text.globals = {"4096"};
  const auto analyse = [&](const std::string& body, const std::string& values) {
    const std::string file = machine.home.write(
        "k.cl",
        "__attribute__((noinline)) uint f(__global uint* p, int i) { return p[i]; }\n"
        "__kernel void k(__global uint* a, __global uint* b) { int i = get_global_id(0); " +
            body + " }");
    return machine.analyse(file, "", "cpu", values, 1e-4);
  };
  const Result helped = analyse("a[i] = f(a, i) + f(b, i);", "a=random:400000 b=random:400000");
  CHECK(trace_of(helped).accesses.size() == 3);
  CHECK_FALSE(contains(rules_of(helped), "cache-step"));
  for (const std::string call :
       {"inc(a + b[i] % 16)", "max(a, b[i])", "min(a, b[i])", "cmpxchg(a, 1, b[i])"})
    CHECK(rules_of(analyse("atomic_" + call + ";", ""))[0] == "atomics");
  CHECK(rules_of(analyse("uint x = b[i]; for (int k = 0; k < 99; ++k) x ^= x * x >> 3; a[i] = x;",
                         ""))[0] == "integer-work");
}

TEST_CASE("reading images is named as the cost on a CPU, and not on a GPU") {
  if (!has_clang()) return;
  GivenMachine machine;
  CHECK(rules_of(machine.analyse("blur", "sampled", "cpu", "64 64", 1e-3))[0] == "images");
  CHECK_FALSE(
      contains(rules_of(machine.analyse("blur", "sampled", "gpu", "64 64", 1e-3)), "images"));
  CHECK_FALSE(contains(rules_of(machine.analyse("blur", "naive", "cpu", "64 64", 1e-3)), "images"));
}

TEST_CASE("a gain is a range that stops at what the fixed kernel would still need, or is absent") {
  if (!has_clang()) return;
  GivenMachine machine;
  const auto first = [&](const std::string& body, const std::string& values, double seconds) {
    const std::string file = machine.home.write(
        "k.cl",
        "__kernel void k(__global const uint* a, __global uint* b) { int i = get_global_id(0); " +
            body + " }");
    return machine.analyse(file, "", "cpu", values, seconds)
        .analysis.value_or(Analysis())
        .findings.at(0);
  };
  // Dense, this moves 8 MiB, which takes 0.34 ms at 25 GB/s.
  machine.text.globals = {"1048576"};
  const Finding strided = first("b[i] = a[16 * i];", "a=1:16777216", 5e-3);
  CHECK(strided.rule == Advice::stride);
  CHECK(strided.gain_high == strided.gain);
  CHECK(strided.gain > 5);
  CHECK(strided.gain <= 5 / 0.335);
  CHECK(3 * strided.gain_low.value_or(0) >= strided.gain);

  const Finding at_limit = first("b[i] = a[i];", "", 0.4e-3);
  CHECK(at_limit.rule == Advice::at_limit);
  CHECK(at_limit.gain == 1);
  CHECK_FALSE(at_limit.gain_high);

  // A private histogram is far from every ceiling, and yet has little to gain.
  machine.text.globals = {"64"};
  machine.text.locals = {"1"};
  const Finding good = first(
      "uint own[64] = {0}; for (int k = 0; k < 16384; ++k) ++own[a[i * 16384 + k]];"
      "for (int k = 0; k < 64; ++k) atomic_add(b + k, own[k]);",
      "a=random(0,64):1048576", 0.8e-3);
  CHECK(good.rule == Advice::scalar_work);
  CHECK_FALSE(good.gain_high);
}

TEST_CASE("the probes do the work that the ceilings take them to") {
  if (!has_clang()) return;
  GivenMachine machine;
  for (const Probe& probe : probes_for(GivenMachine::inventory().devices[1], 1)) {
    if (probe.ceiling == "DRAM" || probe.ceiling.empty()) continue;
    INFO(probe.entry);
    machine.text.entries = {probe.entry};
    const auto work = [&](int rounds) {
      std::string values = fmt::format("rounds={}", rounds);
      for (const auto& [name, value] : probe.variables)
        values += fmt::format(" {}={}", name, value);
      const Trace trace = trace_of(
          machine.analyse(SOURCE_FOLDER "/kernels/peaks/probes.toml", "probes", "gpu", values, 1));
      if (probe.kind == Probe::Kind::arithmetic) return trace.operations.flops;
      return trace.local_bytes + trace.flows[0].read + trace.flows[0].written;
    };
    if (mentions("fma_float read update", probe.entry))
      CHECK(work(3) - work(1) == within(2 * probe.work, 0.001));
  }
}

}  // namespace
}  // namespace cldyno
