#include "recorder/launch_description.hpp"

#include <algorithm>

#include "recorder/tracked_queues.hpp"
#include "recorder/transfers.hpp"
#include "recorder/trust.hpp"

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
  region.format =
      value_of<cl_image_format>(api.clGetImageInfo, region.memory, cl_uint{CL_IMAGE_FORMAT});
}

Region region_around(const Api& api, std::span<const View> views, std::size_t end) {
  const View& first = views.front();
  const bool is_one_object =
      std::ranges::count(views, first.memory, &View::memory) == std::ssize(views);
  Region region;
  region.memory = is_one_object ? first.memory : first.root;
  region.start = is_one_object ? 0 : first.start;
  region.bytes = end - first.start;
  region.name = 1 + std::ranges::min(views, {}, &View::argument).argument;
  region.flags = memory_value<cl_mem_flags>(api, region.memory, CL_MEM_FLAGS);
  if (!is_buffer(api, region.memory)) describe_image(api, region);
  return region;
}

// Groups the views that overlap, and tells each argument its region.
void add_regions(const Api& api, std::vector<View> views, LaunchMemory& memory) {
  std::ranges::sort(views, {}, [](const View& view) {
    return std::pair(reinterpret_cast<std::uintptr_t>(view.root), view.start);
  });
  for (auto first = views.begin(), next = first; first != views.end(); first = next) {
    std::size_t end = first->start + std::max<std::size_t>(first->bytes, 1);
    for (; next != views.end() && next->root == first->root && next->start < end; ++next)
      end = std::max(end, next->start + next->bytes);
    const Region& region = memory.regions.emplace_back(region_around(api, {first, next}, end));
    for (const View& view : std::span(first, next)) {
      ArgumentShape& shape = memory.arguments[view.argument];
      // The size that a driver gives for an image includes padding of its own choice.
      shape.bytes = region.is_image() ? region.bytes : view.bytes;
      shape.region = region.name;
      shape.offset = view.start - first->start;
      shape.channel_order = region.format.image_channel_order;
      shape.channel_type = region.format.image_channel_data_type;
      std::ranges::copy(region.pixels, shape.pixels.begin());
    }
  }
}

void describe_sampler(const Api& api, cl_sampler sampler, ArgumentShape& shape) {
  const auto mode = [&](cl_uint name) {
    return value_of<cl_uint>(api.clGetSamplerInfo, sampler, name);
  };
  shape.is_sampler = 1;
  shape.addressing = mode(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE;
  shape.is_linear = mode(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 1 : 0;
  shape.is_normalised = mode(CL_SAMPLER_NORMALIZED_COORDS) != 0 ? 1 : 0;
}

std::string sampler_modes(const ArgumentShape& shape) {
  constexpr std::array addressing{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
  return std::string(shape.is_linear != 0 ? "linear+" : "nearest+") +
         addressing.at(shape.addressing % addressing.size()) +
         (shape.is_normalised != 0 ? "+normalized" : "");
}

}  // namespace

std::string missing_source(const TrackedProgram& program) {
  if (program.varies_by_device) return "its program was built with other options for each device";
  if (!program.units.empty()) return {};
  if (program.origin == BuildKind::il) return "its program is SPIR-V, and a capture needs source";
  if (program.origin == BuildKind::source) return "its program has no source";
  return "its program came from a binary whose source is not known; empty the application's cache "
         "of kernels, and record it again, so that cldyno sees it built";
}

std::string unknown_in_arguments(const TrackedKernel& kernel) {
  using Kind = KernelArgument::Kind;
  if (kernel.has_indirect_memory ||
      std::ranges::count(kernel.arguments, Kind::shared_pointer, &KernelArgument::kind) != 0)
    return "it uses shared virtual memory, whose pointers would be invalid in a replay";
  if (std::ranges::count(kernel.arguments, Kind::unset, &KernelArgument::kind) != 0)
    return "an argument was never set, or was set by an extension function that cldyno does not "
           "see";
  return {};
}

std::size_t LaunchMemory::region_of(std::size_t argument) const {
  return static_cast<std::size_t>(
      std::ranges::find(regions, arguments[argument].region, &Region::name) - regions.begin());
}

LaunchMemory memory_of(const Api& api, const TrackedKernel& kernel) {
  LaunchMemory memory{std::vector<ArgumentShape>(kernel.arguments.size()), {}};
  std::vector<View> views;
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    memory.arguments[i].bytes = kernel.arguments[i].size;
    void* handle = kernel.arguments[i].as_handle();
    if (handle == nullptr) continue;
    if (state().memory.find(handle)) {
      views.push_back(view_of(api, i, static_cast<cl_mem>(handle)));
    } else if (state().samplers.find(handle)) {
      describe_sampler(api, static_cast<cl_sampler>(handle), memory.arguments[i]);
    }
  }
  add_regions(api, std::move(views), memory);
  return memory;
}

std::uint64_t inputs_of_launch(std::uint64_t number) {
  return mixed(mixed(settings().command, state().uploads), number);
}

Entries describe_launch(const TrackedQueue& queue, const TrackedKernel& kernel,
                        const Geometry& geometry, const LaunchMemory& memory,
                        std::uint64_t number) {
  Entries all;
  all.add("kernel", kernel.name).add("device", queue.device_name);
  all.add("identity", kernel.program->identity).add("folder", kernel.program->folder);
  all.add_struct("geometry", geometry).add("number", number);
  all.add("inputs", inputs_of_launch(number));
  for (const Entries& unit : kernel.program->units) all.add("unit", unit);
  for (std::size_t i = 0; i < memory.arguments.size(); ++i) {
    const ArgumentShape& shape = memory.arguments[i];
    Entries argument;
    argument.add("extent", shape.bytes).add("bytes", kernel.arguments[i].bytes);
    if (shape.region != 0) argument.add("region", memory.region_of(i)).add("offset", shape.offset);
    if (shape.is_sampler != 0) argument.add("sampler", sampler_modes(shape));
    all.add("argument", argument);
  }
  for (const Region& region : memory.regions)
    all.add("region", Entries()
                          .add("order", region.format.image_channel_order)
                          .add("type", region.format.image_channel_data_type)
                          .add_struct("pixels", region.pixels));
  return all;
}

}  // namespace cldyno::recorder
