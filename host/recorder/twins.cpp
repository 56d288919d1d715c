#include "recorder/twins.hpp"

#include <algorithm>
#include <filesystem>

#include "recorder/launch_description.hpp"

namespace cldyno::recorder {
namespace {

// A replacement lists the sizes and the values that it depends on, as they were when it was
// verified.
bool has_verified_sizes(const Api& api, const TrackedKernel& kernel, const Geometry& geometry,
                        const Entries& replacement) {
  if (replacement.has("geometry") &&
      replacement.as_struct<Geometry>("verified_geometry") != geometry)
    return false;
  return std::ranges::all_of(replacement.all("requirement"), [&](const Entries& wanted) {
    if (wanted.number("argument") >= kernel.arguments.size()) return false;
    const KernelArgument& argument = kernel.arguments[wanted.number("argument")];
    // A kernel that was verified with one buffer in two arguments may depend on that, or the
    // reverse.
    if (wanted.has("same_as")) {
      const void* handle = argument.as_handle();
      const auto first = std::ranges::find(kernel.arguments, handle, &KernelArgument::as_handle);
      const std::uint64_t place = handle != nullptr
                                      ? static_cast<std::uint64_t>(first - kernel.arguments.begin())
                                      : wanted.number("argument");
      return place == wanted.number("same_as");
    }
    return wanted.has("bytes") ? wanted.text("bytes") == argument.bytes
                               : wanted.number("extent") == extent_of(api, argument);
  });
}

// The same source and options can reach other files, from another folder or on another day.
bool has_captured_includes(TrackedProgram& program, const Entries& replacement) {
  {
    const Lock lock;
    if (program.has_includes_of.contains(&replacement))
      return program.has_includes_of.at(&replacement);
  }
  const bool same = std::ranges::all_of(replacement.all("include"), [&](const Entries& include) {
    return hash_of(get_file(std::filesystem::path(program.folder) / include.text("path"))) ==
           include.number("hash");
  });
  const Lock lock;
  return program.has_includes_of[&replacement] = same;
}

Owned<cl_program> build_twin(const Api& api, cl_context context, cl_device_id device,
                             const Entries& replacement) {
  const std::string source = replacement.text("source");
  const char* text = source.c_str();
  cl_program handle = api.clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
  if (handle == nullptr) return nullptr;
  Owned<cl_program> program(handle, api.clReleaseProgram);
  Call build(api, Function::clBuildProgram);
  build.record.role = Role::build;
  const cl_int status = build(api.clBuildProgram, handle, 1U, &device,
                              replacement.text("options").c_str(), nullptr, nullptr);
  log_record(Record::build,
             BuildRecord{build.record.end - build.record.start, hash_of(source), BuildKind::source},
             "the replacement of " + replacement.text("kernel"));
  return status == CL_SUCCESS ? program : nullptr;
}

Owned<cl_kernel> create_twin(const Api& api, cl_device_id device, cl_kernel original,
                             TrackedProgram& own, const Entries& replacement) {
  const std::pair key(&replacement, device);
  Owned<cl_program> program;
  bool is_known = false;
  {
    const Lock lock;
    is_known = own.twins.contains(key);
    if (is_known) program = own.twins.at(key);
  }
  if (!is_known) {
    program = build_twin(
        api, value_of<cl_context>(api.clGetKernelInfo, original, cl_uint{CL_KERNEL_CONTEXT}),
        device, replacement);
    const Lock lock;
    own.twins.emplace(key, program);
  }
  cl_kernel twin =
      program ? api.clCreateKernel(program.get(), replacement.text("entry").c_str(), nullptr)
              : nullptr;
  return twin != nullptr ? Owned<cl_kernel>(twin, api.clReleaseKernel) : nullptr;
}

}  // namespace

const Entries* find_replacement(const Api& api, const TrackedQueue& queue,
                                const TrackedKernel& kernel, const Geometry& geometry,
                                Swap& reason) {
  for (const Entries* replacement : kernel.replacements) {
    Swap obstacle = Swap::none;
    if (replacement->number("identity") != kernel.program->identity ||
        kernel.program->varies_by_device || !has_captured_includes(*kernel.program, *replacement)) {
      obstacle = kernel.program->units.empty() ? Swap::unknown_source : Swap::other_program;
    } else if (replacement->text("device") != queue.device_name) {
      obstacle = Swap::other_device;
    } else if (!has_verified_sizes(api, kernel, geometry, *replacement)) {
      obstacle = Swap::other_size;
    } else if (!unknown_in_arguments(kernel).empty()) {
      obstacle = Swap::failed;
    } else {
      return replacement;
    }
    reason = std::max(reason, obstacle);
  }
  return nullptr;
}

cl_kernel ready_twin(const Api& api, const TrackedQueue& queue, cl_kernel original,
                     TrackedKernel& kernel, const Entries& replacement) {
  const auto [known, is_new] = kernel.twins.try_emplace({&replacement, queue.device});
  if (is_new)
    known->second = create_twin(api, queue.device, original, *kernel.program, replacement);
  cl_kernel twin = known->second.get();
  cl_uint index = 0;
  for (const Entries& parameter : replacement.all("parameter")) {
    const std::size_t from = parameter.number("argument");
    if (twin == nullptr || from >= kernel.arguments.size()) return nullptr;
    const KernelArgument& argument = kernel.arguments[from];
    const std::size_t size =
        parameter.has("local_bytes") ? parameter.number("local_bytes") : argument.size;
    const char* value =
        argument.kind == KernelArgument::Kind::null ? nullptr : argument.bytes.data();
    if (api.clSetKernelArg(twin, index++, size, value) != CL_SUCCESS) return nullptr;
  }
  return twin;
}

}  // namespace cldyno::recorder
