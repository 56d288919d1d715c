#include "recorder/launch_description.hpp"

#include <algorithm>

#include "recorder/transfers.hpp"

namespace cldyno::recorder {
namespace {

// A View is one argument's memory, as a range of the object that it is part of.
struct View {
  std::size_t argument;
  cl_mem memory, root;
  std::size_t start, bytes;
};

template <class Value>
Value memory_value(const Api& api, cl_mem memory, cl_uint name) {
  return value_of<Value>(api.clGetMemObjectInfo, memory, name);
}

bool is_buffer(const Api& api, cl_mem memory) {
  return memory_value<cl_mem_object_type>(api, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
}

View view_of(const Api& api, std::size_t argument, cl_mem memory) {
  cl_mem parent = is_buffer(api, memory)
                      ? memory_value<cl_mem>(api, memory, CL_MEM_ASSOCIATED_MEMOBJECT)
                      : nullptr;
  return {argument, memory, parent != nullptr ? parent : memory,
          parent != nullptr ? memory_value<std::size_t>(api, memory, CL_MEM_OFFSET) : 0,
          memory_value<std::size_t>(api, memory, CL_MEM_SIZE)};
}

void describe_image(const Api& api, Region& region) {
  const auto size = [&](cl_uint name) {
    return value_of<std::size_t>(api.clGetImageInfo, region.memory, name);
  };
  const auto type = memory_value<cl_mem_object_type>(api, region.memory, CL_MEM_TYPE);
  region.pixels = {
      size(CL_IMAGE_WIDTH),
      size(type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT),
      size(type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH)};
  for (std::size_t& length : region.pixels) length = std::max<std::size_t>(length, 1);
  region.bytes = volume_of(region.pixels.data()) * size(CL_IMAGE_ELEMENT_SIZE);
  const auto format =
      value_of<cl_image_format>(api.clGetImageInfo, region.memory, cl_uint{CL_IMAGE_FORMAT});
  region.description.add("order", format.image_channel_order)
      .add("type", format.image_channel_data_type)
      .add_struct("pixels", region.pixels);
}

Region region_of(const Api& api, std::span<const View> views, std::size_t end) {
  const View& first = views.front();
  const bool is_one_object =
      std::ranges::count(views, first.memory, &View::memory) == std::ssize(views);
  Region region;
  region.memory = is_one_object ? first.memory : first.root;
  region.start = is_one_object ? 0 : first.start;
  region.bytes = end - first.start;
  const auto flags = memory_value<cl_mem_flags>(api, region.memory, CL_MEM_FLAGS);
  region.is_read_only = (flags & CL_MEM_READ_ONLY) != 0;
  region.is_hidden_from_host = (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0;
  if (!is_buffer(api, region.memory)) describe_image(api, region);
  return region;
}

// Groups the views that overlap, and tells each argument its region.
std::vector<Region> regions_of(const Api& api, std::vector<View> views,
                               std::vector<Entries>& arguments) {
  std::ranges::stable_sort(views, {}, [](const View& view) {
    return std::pair(reinterpret_cast<std::uintptr_t>(view.root), view.start);
  });
  std::vector<Region> regions;
  for (auto first = views.begin(), next = first; first != views.end(); first = next) {
    std::size_t end = first->start + std::max<std::size_t>(first->bytes, 1);
    for (; next != views.end() && next->root == first->root && next->start < end; ++next) {
      end = std::max(end, next->start + next->bytes);
      arguments[next->argument]
          .add("region", regions.size())
          .add("offset", next->start - first->start);
    }
    regions.push_back(region_of(api, {first, next}, end));
  }
  return regions;
}

std::string sampler_modes(const Api& api, cl_sampler sampler) {
  constexpr std::array addressing{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
  const auto mode = [&](cl_uint name) {
    return value_of<cl_uint>(api.clGetSamplerInfo, sampler, name);
  };
  const std::size_t place = mode(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE;
  return std::string(mode(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? "linear+" : "nearest+") +
         addressing.at(place % addressing.size()) +
         (mode(CL_SAMPLER_NORMALIZED_COORDS) != 0 ? "+normalized" : "");
}

std::string missing_source(const TrackedProgram& program) {
  if (program.varies_by_device) return "its program was built with other options for each device";
  if (!program.units.empty()) return {};
  if (program.origin == BuildKind::il) return "its program is SPIR-V, and a capture needs source";
  if (program.origin == BuildKind::source) return "its program has no source";
  return "its program came from a binary whose source is not known; empty the application's cache "
         "of kernels, and record it again, so that cldyno sees it built";
}

}  // namespace

std::size_t extent_of(const Api& api, const KernelArgument& argument) {
  void* handle = argument.as_handle();
  if (!state().memory.find(handle)) return argument.size;
  return memory_value<std::size_t>(api, static_cast<cl_mem>(handle), CL_MEM_SIZE);
}

std::string unknown_in_arguments(const TrackedKernel& kernel) {
  using Kind = KernelArgument::Kind;
  if (kernel.has_indirect_memory ||
      std::ranges::count(kernel.arguments, Kind::shared_pointer, &KernelArgument::kind) != 0)
    return "it uses shared virtual memory, whose pointers would be invalid in a replay";
  if (state().hides_arguments ||
      std::ranges::count(kernel.arguments, Kind::unset, &KernelArgument::kind) != 0)
    return "its arguments may be set by an extension function, whose calls cldyno does not see";
  return {};
}

LaunchDescription describe_launch(const Api& api, cl_command_queue queue,
                                  const TrackedKernel& kernel, const Geometry& geometry) {
  LaunchDescription launch;
  launch.problem = missing_source(*kernel.program);
  if (launch.problem.empty()) launch.problem = unknown_in_arguments(kernel);
  if (!launch.problem.empty()) return launch;

  std::vector<Entries> arguments;
  std::vector<View> views;
  for (const KernelArgument& argument : kernel.arguments) {
    void* handle = argument.as_handle();
    if (state().memory.find(handle))
      views.push_back(view_of(api, arguments.size(), static_cast<cl_mem>(handle)));
    Entries& entries = arguments.emplace_back();
    entries.add("extent", extent_of(api, argument)).add("bytes", argument.bytes);
    if (state().samplers.find(handle))
      entries.add("sampler", sampler_modes(api, static_cast<cl_sampler>(handle)));
  }
  launch.regions = regions_of(api, views, arguments);

  Entries& all = launch.entries;
  all.add("kernel", kernel.name).add("device", tracked_queue(api, queue).device_name);
  all.add("identity", kernel.program->identity).add("folder", kernel.program->folder);
  all.add_struct("geometry", geometry);
  for (const Entries& unit : kernel.program->units) all.add("unit", unit);
  for (const Entries& argument : arguments) all.add("argument", argument);
  for (const Region& region : launch.regions) all.add("region", region.description);
  return launch;
}

}  // namespace cldyno::recorder
