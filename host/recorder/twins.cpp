#include "recorder/twins.hpp"

#include "recorder/command_times.hpp"

namespace cldyno::recorder {
namespace {

Owned<cl_kernel> new_kernel(const Api& api, cl_program program, const std::string& name) {
  cl_kernel kernel =
      program != nullptr ? api.clCreateKernel(program, name.c_str(), nullptr) : nullptr;
  return kernel != nullptr ? Owned<cl_kernel>(kernel, api.clReleaseKernel) : nullptr;
}

// This is the very binary that was verified.
Owned<cl_program> load_twin(const Api& api, const Launch& launch, const Entries& settings) {
  const CheckTimer timer(launch.tracked);
  const std::string binary = settings.text("binary");
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  cl_program handle = api.clCreateProgramWithBinary(
      value_of<cl_context>(api.clGetKernelInfo, launch.kernel, cl_uint{CL_KERNEL_CONTEXT}), 1,
      &launch.queue.device, &size, &bytes, nullptr, nullptr);
  if (handle == nullptr) return nullptr;
  Owned<cl_program> program(handle, api.clReleaseProgram);
  const cl_int status = api.clBuildProgram(handle, 1, &launch.queue.device,
                                           settings.text("options").c_str(), nullptr, nullptr);
  return status == CL_SUCCESS ? program : nullptr;
}

Owned<cl_kernel> create_twin(const Api& api, const Launch& launch, const Replacement& replacement) {
  auto& twins = launch.tracked.program->twins;
  const std::pair key(&replacement, launch.queue.device);
  std::optional<Owned<cl_program>> program;
  {
    const Lock lock;
    if (twins.contains(key)) program = twins.at(key);
  }
  if (!program) {
    program = load_twin(api, launch, replacement.settings);
    const Lock lock;
    twins.emplace(key, *program);
  }
  return new_kernel(api, program->get(), replacement.settings.text("entry"));
}

bool pass_argument(const Api& api, cl_kernel to, std::size_t parameter, const Launch& launch,
                   std::size_t from, std::span<const cl_mem> copies) {
  const KernelArgument& argument = launch.tracked.arguments[from];
  const void* value = argument.kind == KernelArgument::Kind::null ? nullptr : argument.bytes.data();
  if (!copies.empty() && copies[from] != nullptr) value = &copies[from];
  return api.clSetKernelArg(to, static_cast<cl_uint>(parameter), argument.size, value) ==
         CL_SUCCESS;
}

}  // namespace

cl_kernel ready_twin(const Api& api, const Launch& launch, const Replacement& replacement,
                     const TwinLaunch& twin, std::span<const cl_mem> copies) {
  const auto [known, is_new] =
      launch.tracked.twins.try_emplace({&replacement, launch.queue.device});
  if (is_new) known->second = create_twin(api, launch, replacement);
  cl_kernel kernel = known->second.get();
  for (std::size_t i = 0; kernel != nullptr && i < replacement.parameters.size(); ++i) {
    const bool is_set =
        twin.local_bytes[i] != 0
            ? api.clSetKernelArg(kernel, static_cast<cl_uint>(i), twin.local_bytes[i], nullptr) ==
                  CL_SUCCESS
            : pass_argument(api, kernel, i, launch, replacement.parameters[i], copies);
    if (!is_set) return nullptr;
  }
  return kernel;
}

Owned<cl_kernel> second_original(const Api& api, const Launch& launch,
                                 std::span<const cl_mem> copies) {
  auto kernel = new_kernel(
      api, value_of<cl_program>(api.clGetKernelInfo, launch.kernel, cl_uint{CL_KERNEL_PROGRAM}),
      launch.tracked.name);
  for (std::size_t i = 0; kernel && i < launch.tracked.arguments.size(); ++i) {
    if (!pass_argument(api, kernel.get(), i, launch, i, copies)) return nullptr;
  }
  return kernel;
}

}  // namespace cldyno::recorder
