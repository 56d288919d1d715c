// A built program's kernel functions, and their parameters.

#include "backend/opencl/compiler.hpp"
#include "source/type_probe.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// Returns a name as the source has it. PoCL renames its built-in functions with macros, which also
// rename an argument called `step` to `_cl_step`.
std::string as_written(const std::string& name) {
  return trimmed(name.substr(name.starts_with("_cl_") ? 4 : 0));
}

// For precompiled code, a driver may know everything about an argument, only its type, or nothing.
Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  std::string name;
  try {
    name = as_written(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index));
  } catch (const cl::Error& error) {
    if (error.err() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
  }
  try {
    const auto address = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const auto qualifiers = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index);
    const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    auto space = Parameter::Space::value;
    if (address == CL_KERNEL_ARG_ADDRESS_GLOBAL) space = Parameter::Space::global;
    if (address == CL_KERNEL_ARG_ADDRESS_CONSTANT) space = Parameter::Space::constant;
    if (address == CL_KERNEL_ARG_ADDRESS_LOCAL) space = Parameter::Space::local;
    const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    Parameter parameter = declared_parameter(
        name, (qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0 ? "pipe " + type : type, space,
        (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0);
    if (parameter.is_image()) {
      parameter.read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
      parameter.write_only = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    }
    return parameter;
  } catch (const cl::Error& error) {
    if (error.err() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) throw;
    return {};
  }
}

Entry read_entry(const cl::Kernel& kernel, const cl::Device& device, const Signature& known) {
  Entry entry;
  entry.name = as_written(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (const Entry* declared = find_named(known, entry.name)) {
    entry.parameters = declared->parameters;
    if (entry.parameters.size() != count) {
      fail(Exit::usage,
           "{} takes {} as compiled, but {} in its source; give the source that it was compiled "
           "from",
           entry.name, counted(count, "argument"), entry.parameters.size());
    }
  } else {
    for (cl_uint i = 0; i < count; ++i) entry.parameters.push_back(read_parameter(kernel, i));
  }
  entry.local_memory_bytes =
      static_cast<std::int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device));
  for (const auto size : kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device)) {
    if (size != 0) entry.required_local.push_back(static_cast<std::int64_t>(size));
  }
  return entry;
}

std::vector<std::uint64_t> ask_driver(const cl::CommandQueue& queue, const Program& probe,
                                      std::size_t count) {
  cl::Kernel kernel;
  try {
    kernel = cl::Kernel(build_program(queue, probe), probe_kernel_name);
  } catch (const Error&) {
    return {};
  }
  return run_query_kernel<std::uint64_t>(queue, kernel, count, count, 1);
}

}  // namespace

BuiltProgram inspect_program(const cl::CommandQueue& queue, const Program& program,
                             const cl::Program& handle) {
  BuiltProgram built{handle, {}, {}};
  if (handle.getInfo<CL_PROGRAM_NUM_KERNELS>() == 0) return built;
  std::vector<cl::Kernel> kernels;
  if (program.route != Route::source || program.signature.empty()) {
    built.handle.createKernels(&kernels);
  } else {
    for (const Entry& entry : program.signature) kernels.emplace_back(handle, entry.name.c_str());
  }
  for (const cl::Kernel& kernel : kernels) {
    built.entries.push_back(
        read_entry(kernel, queue.getInfo<CL_QUEUE_DEVICE>(), program.signature));
    built.kernels[built.entries.back().name] = kernel;
  }
  if (program.route == Route::source && program.signature.empty())
    resolve_types(program, std::bind_front(ask_driver, queue), built.entries);
  return built;
}

}  // namespace cldyno
