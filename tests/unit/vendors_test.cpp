// What cldyno concludes from the names and answers of drivers and systems that this machine lacks.
#include "backend/opencl/vendors.hpp"

#include "helpers/scratch.hpp"
#include "support/process.hpp"

namespace cldyno {
namespace {

Device gpu_named(const std::string& vendor, const std::string& name, std::int64_t units,
                 const VendorAnswers& answers = {}) {
  Device device;
  device.type = DeviceType::gpu;
  device.vendor = vendor;
  device.name = name;
  device.compute_units = units;
  set_hardware(answers, device);
  return device;
}

TEST_CASE("a GPU has the same architecture and cores under Mesa as under its vendor's driver") {
  struct Row {
    const char *vendor, *name;
    std::int64_t units;
    std::string architecture;
    std::int64_t cores;
  };
  for (const Row& row : std::vector<Row>{
           {"Advanced Micro Devices, Inc.", "gfx1030", 30, "gfx1030", 30},
           {"AMD", "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 19.1.7, DRM 3.61)", 60, "gfx1030",
            30},
           {"AMD", "AMD Radeon RX 9070 XT (radeonsi, gfx1201, ACO)", 64, "gfx1201", 32},
           {"AMD", "AMD Radeon 780M (gfx1103_r1, LLVM 15.0.6)", 12, "gfx1103", 6},
           {"AMD", "AMD Radeon RX 580 Series (polaris10, LLVM 15.0.6)", 36, "gfx8", 36},
           {"AMD", "AMD Radeon HD 7970 (tahiti, LLVM 15.0.6)", 32, "", 32},
           {"Intel", "Mesa Intel(R) Arc(tm) A770 Graphics (DG2)", 32, "xe-hpg", 32},
           {"Intel", "Mesa Intel(R) Arc(tm) B580 Graphics (BMG G21)", 20, "xe2", 20},
           {"Intel", "Mesa Intel(R) Xe Graphics (TGL GT2)", 6, "xe", 6}}) {
    CAPTURE(row.name);
    const HardwareTraits hardware = gpu_named(row.vendor, row.name, row.units).hardware;
    CHECK(hardware.architecture == row.architecture);
    CHECK(row.units / hardware.units_per_core == row.cores);
  }
}

TEST_CASE("an Instinct GPU does not get the figures of Vega, whose name starts alike") {
  const std::string amd = "Advanced Micro Devices, Inc.";
  const Device mi350 = gpu_named(amd, "gfx950:sramecc+:xnack-", 256);
  CHECK(mi350.hardware.local_bytes_per_core == 160 << 10);
  CHECK(mi350.hardware.l1_bytes_per_core == 32 << 10);
  REQUIRE(mi350.caches.size() == 2);
  CHECK(mi350.caches[0].bytes == 32 << 20);
  CHECK(mi350.caches[1].bytes == 256 << 20);
  CHECK(gpu_named(amd, "gfx906", 60).hardware.l1_bytes_per_core == 16 << 10);
  CHECK(gpu_named(amd, "gfx990", 60).hardware.architecture.empty());
}

TEST_CASE("an Xe-core has 512 KiB of registers, in 16 narrow vector engines or in 8 wide ones") {
  for (const std::int64_t width : {8, 16}) {
    const VendorAnswers answers{
        .units_per_core = 128 / width, .threads_per_unit = 8, .least_sub_group = width};
    CHECK(4 * gpu_named("Intel(R) Corporation", "Arc", 128, answers).hardware.registers_per_core ==
          512 << 10);
  }
}

TEST_CASE("only NVIDIA's own platform gets the options of NVIDIA's compiler") {
  CHECK(driver_traits("NVIDIA CUDA").verbose_option == "-cl-nv-verbose");
  CHECK(driver_traits("Portable Computing Language").verbose_option.empty());
  CHECK(driver_traits("rusticl").verbose_option.empty());
}

TEST_CASE("a package is named as the distribution or its parent names it") {
  const Scratch folder;
  const auto on = [&](const std::string& release, const std::string& package) {
    return package_name(package, folder.write("os-release", release));
  };
  CHECK(on("ID=ubuntu\nID_LIKE=debian\nNAME=\"not arch\"\n", "llvm-spirv-18") == "llvm-spirv-18");
  CHECK(on("ID=fedora\n", "llvm-spirv-21") == "spirv-llvm-translator");
  CHECK(on("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n", "libopenmpi-dev") == "openmpi-devel");
  CHECK(on("ID=manjaro\nID_LIKE=arch\n", "libopenmpi-dev") == "openmpi");
  CHECK(on("ID=arch\n", "clang") == "clang");
}

}  // namespace
}  // namespace cldyno
