// What each command other than a launch does, and whether an upload repeats the last one.
#pragma once

#include "recorder/process_state.hpp"

namespace cldyno::recorder {

// This describes the last upload to a buffer or an image. The lock guards it.
struct TrackedMemory {
  std::uint64_t number = 0;  // in the order of their making, which is the same in every run
  std::uint64_t sample_hash = 0, whole_hash = 0;
  bool was_uploaded = false;
  std::string_view mapped{};  // the range that was last mapped for writing
};

struct Transfer {
  Activity activity = Activity::other;
  std::size_t bytes = 0;
  cl_bool blocking = CL_FALSE;
  // After this command, an upload to this object is no repeat: its contents have been replaced, or
  // the application has read results from it.
  cl_mem memory = nullptr;
  // An upload's source, and its place in `memory`. They are empty where it has gaps.
  std::string_view source{};
  std::uint64_t place = 0;
  const void* target = nullptr;  // a download's
  // If there is no `source`, this holds what the command sends to the device, with any gaps.
  std::string_view extent{};
  bool maps_for_writing = false;
};

// Call this once the driver has accepted the command. It returns whether it is a repeated upload.
bool note_transfer(const Transfer& transfer);

// Adds a hash of the bytes to State::uploads, if launches are captured or replaced.
void note_sent(std::string_view bytes);
// Returns what stands for a handle in that hash, or 0 if it is no buffer or image.
std::uint64_t number_of_memory(const void* handle);
// Call this for a new buffer or image. `contents` is the application's pointer, or null.
void note_memory(const Api& api, cl_mem memory, const void* contents);
// What the application has written into a map is sent by the unmap, before which it must be read.
void note_map(const Transfer& transfer, const void* pointer);
void note_unmap(cl_mem memory, const void* pointer);

std::size_t volume_of(const std::size_t* region);
// Returns the bytes from the first to the last of a box in the host's array. Its width is in bytes.
std::string_view extent_of_box(const void* array, const std::size_t* origin,
                               std::array<std::size_t, 3> box, std::size_t row_pitch,
                               std::size_t slice_pitch);
std::size_t image_bytes(const Api& api, cl_mem image, const std::size_t* region);
Transfer image_upload(const Api& api, cl_mem image, cl_bool blocking, const std::size_t* origin,
                      const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch,
                      const void* source);

// Each overload takes the arguments of one function, after its queue.
template <Function Which>
struct Tag {};

template <Function Which>
requires(Which == Function::clEnqueueNativeKernel ||
         Which == Function::clEnqueueMigrateMemObjects || Which == Function::clEnqueueSVMFree ||
         Which == Function::clEnqueueSVMMigrateMem ||
         Which == Function::clEnqueueAcquireGLObjects ||
         Which == Function::clEnqueueReleaseGLObjects ||
         Which == Function::clEnqueueMarkerWithWaitList ||
         Which == Function::clEnqueueBarrierWithWaitList) Transfer
    transfer_of(Tag<Which>, const Api&, auto...) {
  return {};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLDYNO_TRANSFER(name, ...) \
  Transfer transfer_of(Tag<Function::name>, [[maybe_unused]] const Api& api, __VA_ARGS__, auto...)
// NOLINTEND(bugprone-macro-parentheses)
using Sizes = const std::size_t*;

CLDYNO_TRANSFER(clEnqueueWriteBuffer, cl_mem to, cl_bool blocking, size_t offset, size_t bytes,
                const void* source) {
  return {Activity::upload, bytes, blocking, to, {static_cast<const char*>(source), bytes}, offset};
}
CLDYNO_TRANSFER(clEnqueueWriteBufferRect, cl_mem to, cl_bool blocking, Sizes, Sizes origin,
                Sizes region, size_t, size_t, size_t row_pitch, size_t slice_pitch,
                const void* source) {
  Transfer upload{Activity::upload, volume_of(region), blocking, to};
  if (region != nullptr)
    upload.extent =
        extent_of_box(source, origin, {region[0], region[1], region[2]}, row_pitch, slice_pitch);
  return upload;
}
CLDYNO_TRANSFER(clEnqueueWriteImage, cl_mem to, cl_bool blocking, Sizes origin, Sizes region,
                size_t row_pitch, size_t slice_pitch, const void* source) {
  return image_upload(api, to, blocking, origin, region, row_pitch, slice_pitch, source);
}
CLDYNO_TRANSFER(clEnqueueReadBuffer, cl_mem from, cl_bool blocking, size_t, size_t bytes,
                void* target) {
  return {Activity::download, bytes, blocking, from, {}, 0, target};
}
CLDYNO_TRANSFER(clEnqueueReadBufferRect, cl_mem from, cl_bool blocking, Sizes, Sizes,
                Sizes region) {
  return {Activity::download, volume_of(region), blocking, from};
}
CLDYNO_TRANSFER(clEnqueueReadImage, cl_mem from, cl_bool blocking, Sizes, Sizes region, size_t,
                size_t, void* target) {
  return {Activity::download, image_bytes(api, from, region), blocking, from, {}, 0, target};
}
CLDYNO_TRANSFER(clEnqueueCopyBuffer, cl_mem, cl_mem to, size_t, size_t, size_t bytes) {
  return {Activity::on_device, bytes, CL_FALSE, to};
}
CLDYNO_TRANSFER(clEnqueueCopyBufferRect, cl_mem, cl_mem to, Sizes, Sizes, Sizes region) {
  return {Activity::on_device, volume_of(region), CL_FALSE, to};
}
CLDYNO_TRANSFER(clEnqueueCopyImage, cl_mem, cl_mem to, Sizes, Sizes, Sizes region) {
  return {Activity::on_device, image_bytes(api, to, region), CL_FALSE, to};
}
CLDYNO_TRANSFER(clEnqueueCopyImageToBuffer, cl_mem from, cl_mem to, Sizes, Sizes region) {
  return {Activity::on_device, image_bytes(api, from, region), CL_FALSE, to};
}
CLDYNO_TRANSFER(clEnqueueCopyBufferToImage, cl_mem, cl_mem to, size_t, Sizes, Sizes region) {
  return {Activity::on_device, image_bytes(api, to, region), CL_FALSE, to};
}
CLDYNO_TRANSFER(clEnqueueFillBuffer, cl_mem to, const void* pattern, size_t pattern_bytes, size_t,
                size_t bytes) {
  return {Activity::fill,
          bytes,
          CL_FALSE,
          to,
          {},
          0,
          nullptr,
          {static_cast<const char*>(pattern), pattern_bytes}};
}
CLDYNO_TRANSFER(clEnqueueFillImage, cl_mem to, const void* colour, Sizes, Sizes region) {
  Transfer fill{Activity::fill, image_bytes(api, to, region), CL_FALSE, to};
  fill.extent = {static_cast<const char*>(colour), sizeof(float)};  // a depth has no more
  return fill;
}
CLDYNO_TRANSFER(clEnqueueMapBuffer, cl_mem mapped, cl_bool blocking, cl_map_flags flags, size_t,
                size_t bytes) {
  return {Activity::map, bytes, blocking, mapped, {}, 0, nullptr, {}, flags != CL_MAP_READ};
}
CLDYNO_TRANSFER(clEnqueueMapImage, cl_mem mapped, cl_bool blocking, cl_map_flags flags, Sizes,
                Sizes region) {
  return {
      Activity::map,       image_bytes(api, mapped, region), blocking, mapped, {}, 0, nullptr, {},
      flags != CL_MAP_READ};
}
CLDYNO_TRANSFER(clEnqueueUnmapMemObject, cl_mem mapped, void* pointer) {
  note_unmap(mapped, pointer);
  return {Activity::unmap, 0, CL_FALSE, mapped};
}
// The direction of a copy between two shared pointers is not known.
CLDYNO_TRANSFER(clEnqueueSVMMemcpy, cl_bool blocking, void*, const void*, size_t bytes) {
  return {Activity::on_device, bytes, blocking};
}
CLDYNO_TRANSFER(clEnqueueSVMMemFill, void*, const void*, size_t, size_t bytes) {
  return {Activity::fill, bytes};
}
CLDYNO_TRANSFER(clEnqueueSVMMap, cl_bool blocking, cl_map_flags, void*, size_t bytes) {
  return {Activity::map, bytes, blocking};
}
CLDYNO_TRANSFER(clEnqueueSVMUnmap, void*) { return {Activity::unmap}; }

#undef CLDYNO_TRANSFER

}  // namespace cldyno::recorder
