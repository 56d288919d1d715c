// Reading what compilers and simulators write.
#include "engine/routes.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"
#include "toolchain/code_summary.hpp"
#include "toolchain/data_flow.hpp"
#include "toolchain/tool.hpp"

namespace cldyno {
namespace {

TEST_CASE("x86 code is counted by width, with its spills and calls") {
  CodeSummary summary;
  count_x86(R"(0000000000001800 <work>:
    1800:	vfmadd231ps %ymm1,%ymm2,%ymm0
    1804:	vaddps 0x20(%rsp),%ymm0,%ymm0
    1808:	mulsd  %xmm1,%xmm0
    180c:	vmovups %ymm0,0x40(%rsp)
    1810:	vmovups %ymm0,0x40(%rbp)
    1814:	mov    %rax,0x8(%rsp)
    1818:	call   1000 <acoshf@plt>
			1c77: R_X86_64_64	__ocl_svml_l9_expf8
			1c78: R_X86_64_64	.lrodata.cst4
    1820:	call   *%rax
)",
            summary);
  CHECK(summary.instructions == 8);
  CHECK(summary.arithmetic_bits == std::map<std::int64_t, std::int64_t>{{64, 1}, {256, 2}});
  CHECK(summary.spills == 1);
  CHECK(summary.reloads == 1);
  CHECK(keys_of(summary.calls) == std::vector<std::string>{"__ocl_svml_l9_expf8", "acoshf"});
}

TEST_CASE("PTX is counted, and its registers come from the kernel's own part of the log") {
  CodeSummary summary;
  summary.entry = "second";
  count_ptx(
      "\t.reg .f32 %f<9>;\n\tld.global.nc.v4.f32 {%f1, %f2, %f3, %f4}, [%rd1];\n\t@%p1 fma.rn.f32 "
      "%f5, %f1, %f2, %f3;\n"
      "\tcall.uni (retval0),\n\tslow_path,\n\t(param0);\n\tst.global.u8 [%rd2], %rs1;\n",
      "Compiling entry function 'first' for 'sm_90'\n Used 8 registers\nCompiling entry function "
      "'second' for 'sm_90'\n"
      " 16 bytes stack frame, 12 bytes spill stores, 20 bytes spill loads\n Used 127 registers, "
      "4096 bytes smem\n",
      summary);
  CHECK(summary.arithmetic_bits == std::map<std::int64_t, std::int64_t>{{32, 1}});
  CHECK(summary.access_bits == std::map<std::int64_t, std::int64_t>{{8, 1}, {128, 1}});
  CHECK(keys_of(summary.calls) == std::vector<std::string>{"slow_path"});
  CHECK(summary.registers == 127);
  CHECK(summary.spill_bytes == 12);
  CHECK(summary.reload_bytes == 20);
  CHECK(summary.local_memory_bytes == 4096);
}

TEST_CASE("a tool that fails gives its output, and one that hangs is ended") {
  const ToolResult result =
      run_tool({find_program("sh"), "-c", "echo out; echo error >&2; exit 1"}, 100);
  CHECK_FALSE(result.succeeded());
  CHECK(result.output == "out\nerror\n");
  check_has(error_of(
                [] {
                  run_tool({find_program("sleep"), "1000"}, 0.05);
                },
                Exit::crashed),
            {"took longer"});
}

TEST_CASE("a slower precompiled kernel breaks even with the source after a number of launches") {
  Prepared prepared;
  prepared.configuration.workload = std::make_shared<Workload>();
  std::vector<Execution> executions(3, Execution(prepared));
  executions[0].samples.cold_starts = {1};
  Report report;
  report.results.resize(3);
  const auto set = [&](std::size_t index, Route route, double cold, double warm, double step) {
    report.results[index].route = route;
    Measurement& measured = report.results[index].measurement.emplace();
    measured.startup_seconds = cold;
    measured.warm_startup_seconds = warm;
    measured.step_seconds = step;
  };
  set(0, Route::source, 9, 1.5, 1);
  set(1, Route::spir, 1, 1, 1.25);
  set(2, Route::binary, 1, 1, 0.75);
  add_break_even(executions, report);
  const auto measured = [&](std::size_t index) {
    return report.results[index].measurement.value_or(Measurement());
  };
  CHECK(measured(1).break_even_cold == 32);
  CHECK(measured(1).break_even_warm == 2);
  CHECK_FALSE(measured(2).break_even_cold.has_value());
}

TEST_CASE("values that reach an address or a loop bound are found, through memory too") {
  const auto indices_in = [](const std::string& body) {
    Program program;
    program.source =
        "__kernel void k(__global int* a, __global int* b, __global int* o) { "
        "__local int t[64]; const int i = get_global_id(0); " +
        body + " }";
    auto flows = trace_data_flow(program, 60).value_or(std::map<std::string, DataFlow>());
    REQUIRE(flows.contains("k"));
    return flows["k"].indices;
  };
  using Set = std::set<std::size_t>;
  CHECK(indices_in("o[i] = a[i] < b[i] ? a[i] / 2 : b[i];").empty());
  CHECK(indices_in("int m = 0; for (int j = 0; j < i; ++j) m = max(m, a[j]); atomic_add(o, m);")
            .empty());
  CHECK(indices_in("vstore4(vload4(i, a), i, o);").empty());
  CHECK(indices_in("o[i] = b[a[i] + 1];") == Set{0});
  CHECK(indices_in("atomic_inc(o + b[i]);") == Set{1});
  CHECK(indices_in("vstore4(vload4(b[i], a), i, o);") == Set{1});
  CHECK(indices_in("t[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); o[t[i ^ 1]] = b[i];") == Set{0});
  CHECK(indices_in("int s = 0; for (int j = 0; j < b[i]; ++j) s += a[j]; o[i] = s;") == Set{1});
}

}  // namespace
}  // namespace cldyno
