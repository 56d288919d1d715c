#include "backend/opencl/drivers.hpp"

#include <filesystem>
#include <fstream>

#include "support/format.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::vector<std::filesystem::path> icd_files(const char* chosen_folder) {
  std::vector<std::filesystem::path> files;
  std::error_code missing;
  const char* folder = chosen_folder != nullptr ? chosen_folder : "/etc/OpenCL/vendors";
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  return files;
}

}  // namespace

std::vector<std::string> diagnose_drivers(const std::vector<Device>& found) {
  std::vector<std::string> notices;
  const char* chosen_folder = std::getenv("OCL_ICD_VENDORS");
  bool nvidia_known =
      std::ranges::any_of(found, [](const Device& device) { return device.hardware.nvidia; });
  for (const auto& file : icd_files(chosen_folder)) {
    std::string library;
    std::ifstream(file) >> library;
    nvidia_known = nvidia_known || library.find("nvidia") != std::string::npos;
    if (const std::string error = SharedLibrary(library).error(); !error.empty()) {
      notices.push_back(fmt::format("the driver that {} names does not load: {}; reinstall it",
                                    file.string(), error));
    }
  }
  if (!nvidia_known && chosen_folder == nullptr &&
      SharedLibrary("libnvidia-opencl.so.1").error().empty()) {
    notices.emplace_back(
        "NVIDIA's OpenCL driver is installed, but no .icd file names it; as root, run: mkdir -p "
        "/etc/OpenCL/vendors && echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd");
  }
  return notices;
}

}  // namespace cldyno
