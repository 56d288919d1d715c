#include "recorder/check_commands.hpp"

#include <unistd.h>

#include <algorithm>

#include "recorder/command_times.hpp"

namespace cldyno::recorder {
namespace {

constexpr std::array<std::size_t, 3> corner{};
constexpr std::size_t zero = 0;
constexpr cl_bool no_wait = CL_FALSE;

// As a float this is about 1e7, so a kernel that adds values from beyond a buffer shows too.
constexpr auto guard_zone = [] {
  std::array<char, check_guard_bytes> bytes{};
  bytes.fill(0x4B);
  return bytes;
}();

// Spare memory follows the guard zone, so that a longer overrun does not reach the application's.
std::size_t spare_bytes(const Region& region) {
  return std::clamp<std::size_t>(region.bytes, 32 << 10, 4 << 20);
}

std::size_t guarded_bytes(const Region& region) {
  return region.bytes + (region.is_image() ? 0 : 2 * check_guard_bytes);
}

// The original and the replacement each have a Side. They share the copies that neither writes.
struct Side {
  std::vector<cl_mem> regions;
  std::vector<cl_mem> arguments;     // null for those that are no memory
  std::vector<std::size_t> results;  // each region's place in the file, or 0 if it is not read
};

class CheckWriter {
 public:
  CheckWriter(CommandChain& chain, const Launch& launch, const CheckRequest& request)
      : chain_(chain),
        api_(chain.api),
        launch_(launch),
        request_(request),
        regions_(request.memory.regions),
        context_(value_of<cl_context>(api_.clGetKernelInfo, launch.kernel,
                                      cl_uint{CL_KERNEL_CONTEXT})) {}
  CheckWriter(const CheckWriter&) = delete;
  CheckWriter& operator=(const CheckWriter&) = delete;
  // NVIDIA's driver can crash if a buffer is released before its sub-buffers.
  ~CheckWriter() {
    while (!owned_.empty()) owned_.pop_back();
  }

  std::optional<PostedCheck> post() {
    allocate();
    if (is_short_of_memory_) return std::nullopt;
    const std::uint64_t number = board()->checks++;
    if (number >= board()->slots.size()) return std::nullopt;
    const std::string path = settings().folder + "/checks/" + std::to_string(number);
    const std::string description = describe().bytes();
    PostedCheck check{&board()->slots.at(number), Mapping(path, file_bytes_ + description.size())};
    if (check.file.size() == 0) {
      ::unlink(path.c_str());
      return std::nullopt;
    }
    description.copy(check.file.data() + file_bytes_, description.size());
    enqueue(check);
    check.slot->description_start = file_bytes_;
    return check;
  }

 private:
  // The driver keeps an object for as long as a command needs it.
  cl_mem own(cl_mem memory) {
    if (memory != nullptr) owned_.emplace_back(memory, api_.clReleaseMemObject);
    is_short_of_memory_ = is_short_of_memory_ || memory == nullptr;
    return memory;
  }

  cl_mem new_buffer(std::size_t bytes) {
    return own(api_.clCreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, nullptr));
  }

  cl_mem new_copy(const Region& region) {
    if (!region.is_image()) return new_buffer(guarded_bytes(region) + spare_bytes(region));
    cl_image_desc shape{};
    shape.image_type =
        value_of<cl_mem_object_type>(api_.clGetMemObjectInfo, region.memory, cl_uint{CL_MEM_TYPE});
    shape.image_width = region.pixels[0];
    shape.image_height = region.pixels[1];
    shape.image_depth = region.pixels[2];
    shape.image_array_size =
        region.pixels.at(shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2);
    if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) shape.buffer = new_buffer(region.bytes);
    if (api_.clCreateImage == nullptr) return own(nullptr);
    // A device may have a format for one kind of access only.
    const cl_mem_flags access = region.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    return own(api_.clCreateImage(context_, access, &region.format, &shape, nullptr, nullptr));
  }

  cl_mem view_in(const Side& side, std::size_t argument) {
    const auto& shapes = request_.memory.arguments;
    const ArgumentShape& shape = shapes[argument];
    if (shape.region == 0) return nullptr;
    const std::size_t region = request_.memory.region_of(argument);
    if (regions_[region].is_image() || side.regions[region] == nullptr) return side.regions[region];
    for (std::size_t i = 0; i < argument; ++i) {
      if (std::memcmp(&shapes[i], &shape, sizeof shape) == 0) return side.arguments[i];
    }
    const cl_buffer_region part{check_guard_bytes + shape.offset, shape.bytes};
    return own(api_.clCreateSubBuffer(side.regions[region], 0, CL_BUFFER_CREATE_TYPE_REGION, &part,
                                      nullptr));
  }

  // No place is 0, which stands for none.
  std::size_t place_in_file(std::size_t bytes) {
    constexpr std::size_t alignment = 128;
    return std::exchange(file_bytes_, file_bytes_ + (bytes / alignment + 1) * alignment);
  }

  void allocate() {
    place_in_file(0);
    for (const Region& region : regions_) {
      // A kernel can write any buffer, whatever its flags and its parameter say.
      const bool written = !region.is_image() || !region.is_read_only();
      before_.push_back(place_in_file(guarded_bytes(region)));
      original_.regions.push_back(new_copy(region));
      twin_.regions.push_back(written ? new_copy(region) : original_.regions.back());
      for (Side* side : {&original_, &twin_})
        side->results.push_back(written ? place_in_file(guarded_bytes(region)) : 0);
    }
    for (Side* side : {&original_, &twin_}) {
      for (std::size_t i = 0; i < request_.memory.arguments.size(); ++i)
        side->arguments.push_back(view_in(*side, i));
    }
    signal_ = new_buffer(sizeof(std::uint32_t));
  }

  [[nodiscard]] Entries describe() const {
    Entries entries = describe_launch(launch_.queue, launch_.tracked, launch_.geometry,
                                      request_.memory, request_.number);
    entries.add("replacement", request_.replacement.index).add_structs("marks", request_.marks);
    entries.add_struct("twin_geometry", request_.twin.geometry);
    entries.add_structs("twin_local_bytes", request_.twin.local_bytes);
    for (std::size_t i = 0; i < regions_.size(); ++i)
      entries.add("contents", Entries()
                                  .add("bytes", regions_[i].bytes)
                                  .add("guard", regions_[i].is_image() ? 0 : check_guard_bytes)
                                  .add("before", before_[i])
                                  .add("original", original_.results[i])
                                  .add("replacement", twin_.results[i]));
    return entries;
  }

  void copy_region(const Region& region, cl_mem from, std::size_t start, cl_mem to) {
    if (region.is_image())
      return chain_.enqueue(api_.clEnqueueCopyImage, from, to, corner.data(), corner.data(),
                            region.pixels.data());
    for (const std::size_t at : {zero, check_guard_bytes + region.bytes})
      chain_.enqueue(api_.clEnqueueWriteBuffer, to, no_wait, at, guard_zone.size(),
                     guard_zone.data());
    chain_.enqueue(api_.clEnqueueCopyBuffer, from, to, start, check_guard_bytes, region.bytes);
  }

  void read_regions(const Side& side, const std::vector<std::size_t>& places, char* file) {
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      if (places[i] != 0 && regions_[i].is_image()) {
        chain_.enqueue(api_.clEnqueueReadImage, side.regions[i], no_wait, corner.data(),
                       regions_[i].pixels.data(), zero, zero, file + places[i]);
      } else if (places[i] != 0) {
        chain_.enqueue(api_.clEnqueueReadBuffer, side.regions[i], no_wait, zero,
                       guarded_bytes(regions_[i]), file + places[i]);
      }
    }
  }

  void run(cl_kernel kernel, const Geometry& geometry) {
    if (kernel == nullptr && chain_.status == CL_SUCCESS) chain_.status = CL_INVALID_KERNEL;
    chain_.enqueue(api_.clEnqueueNDRangeKernel, kernel, static_cast<cl_uint>(geometry.axes),
                   geometry.offset.data(), geometry.global.data(),
                   geometry.local[0] != 0 ? geometry.local.data() : nullptr);
  }

  void signal(std::atomic<std::uint32_t>& flag) {
    chain_.enqueue(api_.clEnqueueReadBuffer, signal_, no_wait, zero, sizeof flag, &flag);
  }

  void enqueue(PostedCheck& check) {
    char* file = check.file.data();
    CheckSlot& slot = *check.slot;
    const std::uint64_t called = now_nanoseconds();
    chain_.enqueue(api_.clEnqueueWriteBuffer, signal_, no_wait, zero, sizeof(std::uint32_t),
                   guard_zone.data());
    // The application's memory is read only once, since another queue may be writing a part of it.
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      copy_region(regions_[i], regions_[i].memory, regions_[i].start, original_.regions[i]);
      if (twin_.regions[i] != original_.regions[i])
        copy_region(regions_[i], original_.regions[i], check_guard_bytes, twin_.regions[i]);
    }
    read_regions(original_, before_, file);
    run(second_original(api_, launch_, original_.arguments).get(), launch_.geometry);
    read_regions(original_, original_.results, file);
    signal(slot.original_ended);
    check.has_copies = chain_.status == CL_SUCCESS;
    {
      const std::lock_guard lock(launch_.tracked.twin_mutex);
      run(ready_twin(api_, launch_, request_.replacement, request_.twin, twin_.arguments),
          request_.twin.geometry);
    }
    read_regions(twin_, twin_.results, file);
    // The last signal follows a refusal too, since it tells when the file is no longer in use.
    slot.is_abandoned = std::exchange(chain_.status, CL_SUCCESS) != CL_SUCCESS ? 1 : 0;
    signal(slot.replacement_ended);
    check.events = chain_.events;
    if (!check.events.empty())
      track_own(launch_.queue, *launch_.tracked.shared, check.events.front().get(), chain_.last(),
                called, &slot);
  }

  CommandChain& chain_;
  const Api& api_;
  const Launch& launch_;
  const CheckRequest& request_;
  const std::vector<Region>& regions_;
  cl_context context_;
  std::vector<Owned<cl_mem>> owned_;
  bool is_short_of_memory_ = false;
  Side original_, twin_;
  std::vector<std::size_t> before_;
  std::size_t file_bytes_ = 0;
  cl_mem signal_ = nullptr;
};

}  // namespace

// This counts no more than a capture does, so a launch that could be captured can be checked. Small
// regions count as more, which limits the number of checks that are under way.
std::uint64_t room_for_check(const LaunchMemory& memory) {
  constexpr std::uint64_t least_bytes = 64 << 10;
  std::uint64_t bytes = 0;
  for (const Region& region : memory.regions)
    bytes += region.bytes * (region.is_read_only() ? 1 : 2);
  return std::max(bytes, std::min(least_bytes * memory.regions.size(), settings().capture_bytes));
}

std::optional<PostedCheck> enqueue_check(CommandChain& chain, const Launch& launch,
                                         const CheckRequest& request) {
  return CheckWriter(chain, launch, request).post();
}

}  // namespace cldyno::recorder
