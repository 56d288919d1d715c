// Asking every platform for its devices.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "backend/nvidia/nvidia.hpp"
#include "backend/opencl/api.hpp"
#include "backend/opencl/device_image.hpp"
#include "backend/opencl/opencl.hpp"
#include "backend/opencl/vendors.hpp"
#include "model/device.hpp"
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

// Returns a notice, with its remedy, for each driver that does not load or that the ICD loader
// cannot find.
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

// A driver rejects another vendor's query, which leaves the answer zero.
template <class T>
T vendor_answer(const cl::Device& handle, cl_device_info query) {
  T answer{};
  return ::clGetDeviceInfo(handle(), query, sizeof answer, &answer, nullptr) == CL_SUCCESS ? answer
                                                                                           : T{};
}

// Sets the board, the caches and the traits of a device whose other members are known.
void describe_gpu(const cl::Device& handle, Device& device) {
  const auto number = [&](cl_device_info query) { return vendor_answer<cl_uint>(handle, query); };
  device.board =
      trimmed(vendor_answer<std::array<char, 256>>(handle, CL_DEVICE_BOARD_NAME_AMD).data());
  // A figure as small as this is one compute unit's L1.
  const auto bytes = static_cast<std::int64_t>(handle.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  if (bytes > (128 << 10)) device.caches = {{"L2", bytes}};
  set_hardware(
      {number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV), number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
       number(CL_DEVICE_WAVEFRONT_WIDTH_AMD),
       static_cast<std::int64_t>(
           vendor_answer<std::size_t>(handle, CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD)),
       number(CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), number(CL_DEVICE_NUM_THREADS_PER_EU_INTEL),
       static_cast<std::int64_t>(
           vendor_answer<std::array<std::size_t, 8>>(handle, CL_DEVICE_SUB_GROUP_SIZES_INTEL)[0])},
      device);
  if (!device.hardware.nvidia) return;
  // NVIDIA's OpenCL driver reports the sum of the L1 caches as its cache size.
  if (const std::int64_t l2 = cuda_l2_bytes(device.name); l2 != 0) device.caches = {{"L2", l2}};
  const auto uuid = vendor_answer<Uuid>(handle, CL_DEVICE_UUID_KHR);
  if (std::ranges::any_of(uuid, [](auto byte) { return byte != 0; })) device.uuid = uuid_text(uuid);
}

std::vector<cl::Platform> all_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) rethrow(error, "listing the platforms");
  }
  return platforms;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  try {
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  } catch (const cl::Error&) {
    devices.clear();  // one broken platform must not hide the others; it gets a notice
  }
  return devices;
}

Device describe_device(const cl::Device& handle) {
  const auto number = [](auto value) { return static_cast<std::int64_t>(value); };
  const cl_device_type type = handle.getInfo<CL_DEVICE_TYPE>();
  const bool cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  const bool gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  Device device;
  device.type = gpu ? DeviceType::gpu : DeviceType::accelerator;
  if (cpu) device.type = DeviceType::cpu;
  device.name = trimmed(handle.getInfo<CL_DEVICE_NAME>());
  device.vendor = trimmed(handle.getInfo<CL_DEVICE_VENDOR>());
  device.platform =
      trimmed(cl::Platform(handle.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>());
  device.driver_traits = driver_traits(device.platform);

  // Intel's FPGA emulator has "Emulation" in its platform name.
  device.simulator = claims_every_type(handle) || mentions(device.platform, "Emulation");
  device.driver = trimmed(handle.getInfo<CL_DRIVER_VERSION>());
  device.language = trimmed(handle.getInfo<CL_DEVICE_OPENCL_C_VERSION>());
  device.compute_units = handle.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  device.vector_width = handle.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
  device.memory_bytes = number(handle.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  device.max_buffer_bytes = number(handle.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());

  device.uses_host_memory = cpu || shares_host_memory(handle);
  device.local_memory_bytes = number(handle.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  device.constant_memory_bytes = number(handle.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>());
  device.max_work_group = number(handle.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  for (const auto size : handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()) {
    device.max_work_items.push_back(number(size));
  }
  device.view_alignment_bytes =
      std::max<std::int64_t>(1, handle.getInfo<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8);
  device.images = image_limits(handle);
  device.features = features_of(handle);
  if (!cpu) describe_gpu(handle, device);
  return device;
}

}  // namespace

double opencl_version(const cl::Device& handle) {
  const auto words = words_of(handle.getInfo<CL_DEVICE_VERSION>());
  return words.size() < 2 ? 0 : std::strtod(words[1].c_str(), nullptr);
}

std::string modern_language(const cl::Device& handle) {
  const double version = opencl_version(handle);
  if (version < 3) return version < 2 ? "" : "CL2.0";
  const auto all =
      vendor_answer<std::array<cl_name_version, 16>>(handle, CL_DEVICE_OPENCL_C_ALL_VERSIONS);
  return contains(all, cl_version{CL_MAKE_VERSION(2, 0, 0)}, &cl_name_version::version) ? "CL2.0"
                                                                                        : "CL3.0";
}

std::vector<std::string> features_of(const cl::Device& handle) {
  std::vector<std::string> features;
  const std::string extensions = handle.getInfo<CL_DEVICE_EXTENSIONS>();
  const auto note = [&](bool present, const char* name) {
    if (present) features.emplace_back(name);
  };
  note(mentions(extensions, "cl_khr_fp64"), "double");
  note(mentions(extensions, "cl_khr_fp16"), "half");
  note(mentions(extensions, "cl_khr_subgroups") ||
           vendor_answer<cl_uint>(handle, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0,
       "sub-groups");
  const double version = opencl_version(handle);
  note(version >= 3 ? vendor_answer<cl_bool>(handle, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0
                    : version >= 2,
       "non-uniform");
  note(handle.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE, "images");
  note(mentions(extensions, "cl_khr_spir"), "spir");
  std::array<char, 1024> languages{};  // a driver older than OpenCL 2.1 rejects this query
  ::clGetDeviceInfo(handle(), CL_DEVICE_IL_VERSION, languages.size() - 1, languages.data(),
                    nullptr);
  note(std::string_view(languages.data()).find("SPIR-V") != std::string_view::npos, "spirv");
  cl_command_queue_properties queues = 0;
  handle.getInfo(CL_DEVICE_QUEUE_PROPERTIES, &queues);
  note((queues & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, "out-of-order");
  std::vector<cl_device_partition_property> partitions;
  handle.getInfo(CL_DEVICE_PARTITION_PROPERTIES, &partitions);
  note(contains(partitions, CL_DEVICE_PARTITION_EQUALLY), "partition-equally");
  note(contains(partitions, CL_DEVICE_PARTITION_BY_COUNTS), "partition-counts");
  note(contains(partitions, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN), "partition-numa");
  return features;
}

const std::vector<cl::Device>& opencl_handles() {
  static const auto handles = [] {
    std::vector<cl::Device> all;
    for (const cl::Platform& platform : all_platforms()) append(all, devices_of(platform));
    return all;
  }();
  return handles;
}

Inventory opencl_devices() {
  return with_cl_errors("describing the devices", [] {
    // The settings are read first, because a driver may set variables of its own as it loads.
    const std::string settings = driver_settings();
    Inventory inventory;
    for (const cl::Device& handle : opencl_handles()) {
      Device device = describe_device(handle);
      device.driver_traits.settings = settings;
      device.index = std::ssize(inventory.devices);
      device.same_name_index = std::ranges::count(inventory.devices, device.name, &Device::name);
      inventory.devices.push_back(device);
    }
    inventory.notices = diagnose_drivers(inventory.devices);
    for (const cl::Platform& platform : all_platforms()) {
      if (!devices_of(platform).empty()) continue;
      const std::string name = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
      if (const std::string remedy = empty_platform_remedy(name); !remedy.empty())
        inventory.notices.push_back(
            fmt::format("the platform {} offers no device; {}", name, remedy));
    }
    return inventory;
  });
}

}  // namespace cldyno
