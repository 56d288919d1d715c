// `analyze` for GPUs that are not there: simulated cards, and a driver that answers as theirs do.
#include "helpers/program.hpp"

namespace cldyno {
namespace {

Json simulated(const Shell& shell, const std::string& card, const std::string& words) {
  return shell.report("analyze " + words + " --simulate-device " + card)["results"];
}

double total_of(const Json& rows, const char* key) {
  double sum = 0;
  for (const Json& row : rows) sum += row[key].is_null() ? 0 : row[key].get<double>();
  return sum;
}

TEST_CASE("bank conflicts are counted by line, and padding removes them") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(__kernel void k(__global T* a) {
  __local T rows[32][32 + PAD];
  const int x = get_local_id(0), y = get_local_id(1);
  const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  rows[y][x] = a[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[at] = rows[x][y] + rows[0][y];
})");
  const std::string launch = "k.cl --global 2048,2048 --local 32,32 -D PAD=0,1 ";
  const Json results = simulated(shell, "h100", launch + "-D T=float");
  const Json& first = results[0]["findings"][0];
  CHECK(first["rule"] == "bank-conflicts");
  CHECK(first["line"] == 7);
  CHECK(total_of(results[0]["analysis"]["counts"]["accesses"], "bank_conflicts") ==
        doctest::Approx(31.0 * 2048 * 2048 / 32));
  CHECK(total_of(results[1]["analysis"]["counts"]["accesses"], "bank_conflicts") == 0);
  CHECK(results[1]["findings"][0]["rule"] != "bank-conflicts");
  CHECK(results[0]["seconds"]["kernel"].is_null());
  CHECK(results[0]["traffic"]["DRAM"]["bytes_per_second"].is_null());

  // Eight-byte values are served half a warp at a time.
  const Json wide =
      simulated(shell, "h100", "k.cl --global 32,32 --local 32,32 -D PAD=0,1 -D T=float2");
  CHECK(total_of(wide[0]["analysis"]["counts"]["accesses"], "bank_conflicts") == 2 * 15 * 32);
  CHECK(total_of(wide[1]["analysis"]["counts"]["accesses"], "bank_conflicts") == 0);
}

TEST_CASE("divergence depends on the warp's size, and is found inside loops") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(__kernel void k(__global float* a) {
  float v = a[get_global_id(0)];
  for (int round = 0; round < 4; ++round) {
    if ((get_global_id(0) / RUN + round) % 2 == 0) {
      for (int i = 0; i < 100; ++i) v = v * 0.5f + 1;
    } else {
      for (int i = 0; i < 101; ++i) v = v * v;
    }
  }
  a[get_global_id(0)] = v;
})");
  const auto idle = [](const Json& result) {
    const Json& lines = result["analysis"]["counts"]["lines"];
    return total_of(lines, "idle_instructions") / total_of(lines, "instructions");
  };
  const std::string launch = "k.cl --global 262144 --local 256 -D RUN=1,32";
  const Json narrow = simulated(shell, "rx6800", launch);
  CHECK(idle(narrow[0]) == doctest::Approx(1).epsilon(0.02));
  CHECK(narrow[0]["findings"][0]["rule"] == "divergence");
  CHECK(narrow[0]["findings"][0]["line"] == 4);
  CHECK(idle(narrow[1]) == 0);
  CHECK(narrow[1]["findings"][0]["rule"] != "divergence");
  CHECK(simulated(shell, "mi250", launch)[1]["findings"][0]["rule"] == "divergence");
}

TEST_CASE("partial warps, constant tables, private arrays and doubles are named") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  const auto top = [&](const std::string& body, const std::string& local,
                       const char* card = "h100") {
    shell.write("k.cl",
                "__kernel void k(__global float* a, __constant float* c) {\n"
                "const int i = get_global_id(0); float v = a[i];\n" +
                    body + "\na[i] = v; }");
    return simulated(shell, card,
                     "k.cl c=1:128 --global 270336 --local " + local)[0]["findings"][0];
  };
  const std::string floats = "for (int k = 0; k < 200; ++k) v = v * v + c[0];";
  CHECK(top(floats, "33")["rule"] == "partial-warps");
  CHECK(top(floats, "64")["rule"] != "partial-warps");
  CHECK(top("for (int k = 0; k < 64; ++k) v += c[(i + k) & 127];", "256")["rule"] ==
        "constant-access");
  CHECK(top("for (int k = 0; k < 64; ++k) v += c[k];", "256")["rule"] != "constant-access");
  CHECK(top("float h[64]; for (int k = 0; k < 64; ++k) h[k] = v * k; v = h[i & 63];",
            "256")["rule"] == "private-arrays");
  const std::string doubles = "for (int k = 0; k < 24; ++k) v = v * 0.1 + 0.1;";
  check_has(top(doubles, "256", "rtx3090")["text"], {"double-precision", "Use float"});
}

TEST_CASE("what limits occupancy is named") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(__kernel void k(__global float* a, __local float* more) {
  __local float4 own[OWN];
  own[get_local_id(0) % OWN] = more[0] = 1;
  a[get_global_id(0)] = own[get_local_id(0) % OWN].x;
})");
  for (const auto& [words, limit, occupancy] :
       {std::tuple("262144 --local 256 -D OWN=1024 more=local:4000", "local memory", 0.5),
        {"262144 --local 32 -D OWN=1 more=local:1", "work-group size", 0.5},
        {"16384 --local 128 -D OWN=1 more=local:1", "launch size", 128.0 / 1536}}) {
    const Json model =
        simulated(shell, "rtx4090", std::string("k.cl --global ") + words)[0]["analysis"]["model"];
    CHECK(model["occupancy_limit"] == limit);
    CHECK(model["occupancy"] == doctest::Approx(occupancy));
  }
}

TEST_CASE("structs in local memory limit occupancy as vectors of their size do") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", R"(typedef struct { float x, y; } Pair;
__kernel void k(__global float* a) {
  __local T tile[5632];
  tile[get_local_id(0)].x = a[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = tile[63 - get_local_id(0)].x;
})");
  const Json results = simulated(shell, "h100", "k.cl --global 262144 --local 64 -D T=float2,Pair");
  REQUIRE(results.size() == 2);
  for (const Json& result : results) {
    CHECK(result["analysis"]["model"]["occupancy_limit"] == "local memory");
    CHECK(result["analysis"]["model"]["occupancy"] == doctest::Approx(5 * 64.0 / 2048));
  }
}

TEST_CASE("an H100's L2 holds less than its size of what all compute units read") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write(
      "k.cl",
      R"(__kernel void k(__global const float* table, __global const uint* at, __global float* out) {
  out[get_global_id(0)] = table[at[get_global_id(0)]];
})");
  const auto read = [&](const std::string& card, int mib) {
    return simulated(shell, card,
                     fmt::format("k.cl table=1:{0} 'at=random(0,{0})' --global 2097152 --local 256",
                                 mib << 18))[0]["traffic"]["DRAM"]["read_bytes"]
        .get<double>();
  };
  CHECK(read("h100", 8) < 2e6);
  CHECK(read("h100", 32) > 1e7);
  CHECK(read("rtx4090", 32) < 1e6);
}

TEST_CASE("L2 gets each part of a wide store, and each atomic that a warp cannot combine") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  const auto sectors_per_warp = [&](const std::string& body) {
    shell.write("k.cl",
                "__kernel void k(__global int* a) { const int i = get_global_id(0);" + body + ";}");
    const Json results =
        simulated(shell, "h100", "k.cl a=zeros:4194304 --global 262144 --local 256");
    return results[0]["traffic"]["L2"]["bytes"].get<double>() / 32 / (262144.0 / 32);
  };
  CHECK(sectors_per_warp("((__global int4*)a)[i] = i") == 16);
  CHECK(sectors_per_warp("((__global int16*)a)[i] = i") == 128);
  CHECK(sectors_per_warp("atomic_add(a, i)") == 1);
  CHECK(sectors_per_warp("atomic_add(a + i, i)") == 4);
  CHECK(sectors_per_warp("atomic_add(a + i % 8, i)") == 4);
  CHECK(sectors_per_warp("atomic_add(a + i / 32, i)") == doctest::Approx(32).epsilon(0.01));
}

TEST_CASE("every card simulates the stencil, and its report can be saved and shown") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  for (const std::string card : {"h100", "rtx4090", "rx6800", "mi250", "a770"}) {
    const auto run = shell.run(
        "analyze iso3dfd 64 64 64 --json a.json --html a.html --csv a.csv --markdown a.md "
        "--simulate-device " +
        card);
    REQUIRE(run.code == 0);
    check_has(run.out, {"6_gpu", "(simulated)", "assumed"});
    CHECK(shell.run("report a.json").out == run.out);
  }
  shell.refuses("analyze iso3dfd --simulate-device h1000", 2, {"h100, h200"});
  shell.refuses("analyze iso3dfd --simulate-device h100 --device cpu", 2, {"runs nothing"});
}

TEST_CASE("a GPU's traits come from its vendor's queries") {
  const Shell shell;
  const auto as = [&](const std::string& vendor, const std::string& arguments) {
    return shell
        .script(
            "export ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 DRIVER_FAULT=" + vendor +
            " LD_PRELOAD='" BUILD_FOLDER "/tests/libfaulty_driver.so'; cldyno " + arguments)
        .out;
  };
  shell.write("k.cl",
              "__attribute__((reqd_work_group_size(512, 1, 1))) __kernel void k(__global int* a) { "
              "a[0] = 1; }");
  const std::string run =
      "run k.cl --global 512 --local 512 --samples 1 --json - -D W=device.warp_size -D "
      "N=device.resident_items --device ";

  const Json amd = Json::parse(as("amd", run + "radeon"))["results"][0];
  CHECK(amd["status"] == "unverified");
  CHECK(amd["params"]["W"] == 32);
  CHECK(amd["device"]["caches"][1]["bytes"] == 128 << 20);
  check_has(as("amd", "devices"), {"RX 6800", "L2 4.00 MiB (assumed)"});

  CHECK(Json::parse(as("intel", run + "gpu"))["results"][0]["params"]["N"] == 96 * 224);
  // Each of the 160 vector engines has 64 KiB of registers.
  CHECK(Json::parse(as("xe2", run + "gpu -D R=device.registers"))["results"][0]["params"]["R"] ==
        160 * 16384);
  // PoCL also drives NVIDIA's GPUs, but refuses the options of NVIDIA's compiler.
  CHECK(as("nvidia", "compile k.cl --global 512 --emit asm --device gpu -o k.txt >&2; echo $?") ==
        "0\n");
}

TEST_CASE("a kernel that crashes in the simulator is not blamed on a driver") {
  const Shell shell;
  if (!shell.has_program("clang")) return;
  shell.write("k.cl", "__kernel void k(__global int* a) { a[get_global_id(0) << 30] = 1; }");
  check_has(shell.run("analyze k.cl --global 64 --simulate-device h100").err,
            {"crashed in the simulator"});
}

}  // namespace
}  // namespace cldyno
