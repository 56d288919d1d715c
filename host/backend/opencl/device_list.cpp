// Asking every platform for its devices.
#include "backend/opencl/api.hpp"
#include "backend/opencl/device_image.hpp"
#include "backend/opencl/drivers.hpp"
#include "backend/opencl/gpu_queries.hpp"
#include "backend/opencl/opencl.hpp"
#include "backend/opencl/vendors.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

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

std::vector<std::string> features_of(const cl::Device& handle) {
  std::vector<std::string> features;
  const std::string extensions = handle.getInfo<CL_DEVICE_EXTENSIONS>();
  const auto note = [&](bool present, const char* name) {
    if (present) features.emplace_back(name);
  };
  note(mentions(extensions, "cl_khr_fp64"), "double");
  note(mentions(extensions, "cl_khr_fp16"), "half");
  note(mentions(extensions, "cl_khr_subgroups"), "sub-groups");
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
