// Reading what compilers and simulators write.
#include "engine/measure/measurements.hpp"
#include "helpers/scratch.hpp"
#include "support/text.hpp"
#include "toolchain/assembly.hpp"
#include "toolchain/clang.hpp"
#include "toolchain/llvm/llvm_questions.hpp"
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
  const auto flow_in = [](const std::string& body) {
    Program program;
    program.source =
        "__kernel void k(__global int* a, __global int* b, __global int* o) { "
        "__local int t[64]; const int i = get_global_id(0); " +
        body + " }";
    auto flows = trace_data_flow(program, 60).value_or(std::map<std::string, DataFlow>());
    REQUIRE(flows.contains("k"));
    return flows["k"];
  };
  const auto indices_in = [&](const std::string& body) { return flow_in(body).indices; };
  using Set = std::set<std::size_t>;
  CHECK(indices_in("o[i] = a[i] < b[i] ? a[i] / 2 : b[i];").empty());
  CHECK(indices_in("int m = 0; for (int j = 0; j < i; ++j) m = max(m, a[j]); atomic_add(o, m);")
            .empty());
  CHECK(indices_in("vstore4(vload4(i, a), i, o);").empty());
  CHECK(indices_in("o[i] = b[a[i] + 1];") == Set{0});
  const DataFlow counting = flow_in("if (a[i] > 0) atomic_inc(o + b[i]);");
  CHECK(counting.indices.empty());
  CHECK(counting.lookups == std::set<std::pair<std::size_t, std::size_t>>{{1, 2}});
  CHECK(counting.tested == Set{0});
  CHECK(parse_flows(flows_text({{"k", counting}})).value_or(DataFlows())["k"].lookups ==
        counting.lookups);
  CHECK(!parse_flows("{"));
  CHECK(indices_in("vstore4(vload4(b[i], a), i, o);") == Set{1});
  CHECK(indices_in("vstore4((int4)(1, 2, 3, 4), b[i], o);") == Set{1});
  CHECK(indices_in("t[i] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); o[t[i ^ 1]] = b[i];") == Set{0});
  CHECK(indices_in("int s = 0; for (int j = 0; j < b[i]; ++j) s += a[j]; o[i] = s;") == Set{1});
}

LlvmModule module_of(const std::string& source) {
  Program program;
  program.source = source;
  return LlvmModule(compile_to_llvm(program, 60));
}

TEST_CASE("a __local variable of any type has the size that the compiler gives it") {
  const std::vector<std::string> types{
      "bool",
      "short3",
      "double16",
      "struct { float x, y; }",
      "struct { char c; double d; char e; }",
      "struct { char c; float3 v; char3 w; }",
      "struct __attribute__((packed)) { char c; long l; short s; }",
      "struct { char c; struct __attribute__((packed)) { char d; int i; } p[3]; short s; }",
      "struct { char c; struct { short s; long3 v; } rows[2][3]; }",
      "struct { char c; int i __attribute__((aligned(64))); }",
      "union { char c[5]; int i; }",
      "struct { char c; union { float3 v; char d[17]; } u; }",
      "struct Node { char c; __local struct Node* next; }"};
  std::string source;
  std::vector<std::string> sizes;
  for (std::size_t i = 0; i < types.size(); ++i) {
    source += fmt::format(
        "typedef {1} T{0};\n__kernel void k{0}(__global ulong* p) {{ __local T{0} t[7]; *p = "
        "(ulong)t; }}\n",
        i, types[i]);
    sizes.push_back(fmt::format("sizeof(T{})", i));
  }
  const LlvmModule module = module_of("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" + source +
                                      "__constant ulong sizes[] = {" + join(sizes) + "};");
  const auto expected = array_values(module, "sizes");
  REQUIRE(expected.size() == types.size());
  for (std::size_t i = 0; i < types.size(); ++i)
    CHECK_MESSAGE(local_bytes_of(module, fmt::format("k{}", i)) == 7 * expected[i], types[i]);
}

TEST_CASE("__local variables are aligned one after another, whatever their kernel is called") {
  const LlvmModule module = module_of(R"(__kernel void größe(__global float* o) {
  __constant int table[2] = {1, 2};
  __local char a[3];
  __local float3 b;
  __local char c;
  __local short d __attribute__((aligned(32)));
  *o = a[0] + b.x + c + d + table[get_global_id(0)];
}
__kernel void caller(__global float* o) { größe(o); })");
  CHECK(signature_of(module).at(0).name == "größe");
  CHECK(local_bytes_of(module, "caller") == 66);
  CHECK(local_bytes_of(module, "größe") == 66);
  CHECK(local_bytes_of(module, "gr") == 0);
}

TEST_CASE("an access has its size and its memory, with typed and with opaque pointers") {
  const LlvmModule module("%struct.P = type { i8, %struct.Q }\n%struct.Q = type { i16 }\n");
  const auto last_access = [&](std::string_view text) {
    const LlvmInstruction instruction = module.instruction(text);
    const auto accesses = accesses_of(instruction);
    REQUIRE_FALSE(accesses.empty());
    const LlvmAccess& access = accesses.back();
    return fmt::format("{} in {} at {}", access.bytes, static_cast<int>(access.pointer.type.space),
                       access.pointer.value);
  };
  for (const auto& [text, expected] : std::map<std::string, std::string>{
           {"%v = load volatile <3 x float>, <3 x float> addrspace(1)* %p, align 16",
            "12 in 1 at %p"},
           {"%v = load %struct.P, ptr addrspace(2) @\"a, b\", !dbg !3", "4 in 2 at @\"a, b\""},
           {"store float addrspace(1)* %p, float addrspace(1)** %q", "8 in 0 at %q"},
           {"store <2 x i32> splat (i32 1), ptr addrspace(3) getelementptr inbounds nuw (i8, ptr "
            "addrspace(3) @t, i64 8)",
            "8 in 3 at getelementptr inbounds nuw (i8, ptr addrspace(3) @t, i64 8)"},
           {"%v = atomicrmw usub_sat ptr addrspace(1) %p, i64 1 syncscope(\"a\") acq_rel",
            "8 in 1 at %p"},
           {"tail call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 captures(address, "
            "read_provenance) "
            "initializes((0, 24)) %p, i8 0, i64 24, i1 false) #2",
            "24 in 1 at %p"}})
    CHECK(last_access(text) == expected);
}

TEST_CASE("text for the host loses SPIR's keywords, but its strings keep them") {
  CHECK(llvm_for_host("@s = constant [12 x i8] c\" spir_func \\00\"\n"
                      "declare dso_local spir_func i32 @printf(target(\"spirv.Image\", void, 1))\n",
                      "quiet") ==
        "@s = constant [12 x i8] c\" spir_func \\00\"\ndeclare i32 @quiet(ptr addrspace(1))\n");
}

}  // namespace
}  // namespace cldyno
