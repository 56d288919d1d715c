#include "recorder/transfers.hpp"

#include <sys/syscall.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>

#include "recorder/tracked_programs.hpp"

namespace cldyno::recorder {
namespace {

std::uint64_t sample_hash_of(std::string_view bytes, std::size_t pieces, std::uint64_t seed) {
  constexpr std::size_t piece_bytes = 32;
  std::uint64_t hash = seed * 31 + bytes.size();
  const std::size_t stride = std::max(piece_bytes, bytes.size() / pieces);
  for (std::size_t at = 0; at < bytes.size(); at += stride)
    hash = hash * 31 + hash_of(bytes.substr(at, piece_bytes));
  return hash;
}

// Intel's GPU driver also takes a device's pointer as a source, which the host cannot read. The
// system call reads 8 bytes before it refuses its first argument, and changes nothing.
bool is_readable(std::string_view bytes) {
  const int saved = errno;
  const auto word = reinterpret_cast<std::uintptr_t>(bytes.data()) / 8 * 8;
  const bool faults = ::syscall(SYS_rt_sigprocmask, -1, word, nullptr, 8) != 0 && errno == EFAULT;
  errno = saved;
  return !faults;
}

// Returns whether the source of an upload may yet be filled by an earlier download.
bool is_staged(const Transfer& transfer) {
  constexpr std::size_t most_ranges = 64;
  const bool fills = transfer.target != nullptr && transfer.blocking == CL_FALSE;
  const auto start =
      reinterpret_cast<std::uintptr_t>(fills ? transfer.target : transfer.source.data());
  const std::pair range(start, start + transfer.bytes);
  auto& staging = state().staging;
  const Lock lock;
  if (fills && std::ranges::count(staging, range) == 0) staging.push_back(range);
  if (staging.size() > most_ranges) staging.pop_front();
  return std::ranges::any_of(staging, [&](const auto& other) {
    return other.first < range.second && range.first < other.second;
  });
}

}  // namespace

// Hashing is slower than a transfer to a GPU. So a large upload is hashed whole only if a sample of
// it matches the last one, and its first repeat goes unnoticed.
bool note_transfer(const Transfer& transfer) {
  constexpr std::size_t small_bytes = 1 << 20;
  const auto memory = state().memory.find(transfer.memory);
  if (!memory) return false;
  TrackedMemory last;
  {
    const Lock lock;
    last = std::exchange(*memory, {memory->number, 0, 0, memory->was_uploaded, memory->mapped});
  }
  note_sent(transfer.source.empty() ? transfer.extent : transfer.source);
  if (is_staged(transfer) || transfer.source.empty() || !is_readable(transfer.source)) return false;
  TrackedMemory next{last.number, sample_hash_of(transfer.source, 32, transfer.place), 0, true,
                     last.mapped};
  if (next.sample_hash == last.sample_hash ||
      (!last.was_uploaded && transfer.source.size() <= small_bytes))
    next.whole_hash = hash_of(transfer.source);
  const Lock lock;
  *memory = next;
  return next.whole_hash != 0 && next.whole_hash == last.whole_hash;
}

// The sum does not depend on the order in which threads upload. Hashing is slower than a transfer
// to a GPU, so an application that sends very much has only samples of the rest hashed.
void note_sent(std::string_view bytes) {
  constexpr std::uint64_t hashed_whole = 256 << 20;
  if (bytes.empty() || !follows_data() || !is_readable(bytes)) return;
  State& process = state();
  const bool is_whole = (process.sent_bytes += bytes.size()) <= hashed_whole;
  process.uploads += is_whole ? hash_of(bytes) : sample_hash_of(bytes, 1024, 0);
}

std::uint64_t number_of_memory(const void* handle) {
  const auto memory = state().memory.find(handle);
  const Lock lock;
  return memory ? memory->number : 0;
}

// What a kernel only writes may hold junk.
void note_memory(const Api& api, cl_mem memory, const void* contents) {
  state().memory.add(memory,
                     std::make_shared<TrackedMemory>(TrackedMemory{++state().memory_count}));
  if (memory == nullptr || contents == nullptr || !follows_data()) return;
  const auto value = [&](cl_uint name) {
    return value_of<std::size_t>(api.clGetMemObjectInfo, memory, name);
  };
  if ((value(CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) != 0) return;
  std::size_t bytes = value(CL_MEM_SIZE);
  if (value(CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    bytes = 1;  // an image's size includes padding that the application's array lacks
    for (const cl_uint name :
         std::array<cl_uint, 5>{CL_IMAGE_ELEMENT_SIZE, CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT,
                                CL_IMAGE_DEPTH, CL_IMAGE_ARRAY_SIZE})
      bytes *= std::max<std::size_t>(1, value_of<std::size_t>(api.clGetImageInfo, memory, name));
  }
  note_sent({static_cast<const char*>(contents), bytes});
}

std::string_view extent_of_box(const void* array, const std::size_t* origin,
                               std::array<std::size_t, 3> box, std::size_t row_pitch,
                               std::size_t slice_pitch) {
  if (array == nullptr || volume_of(box.data()) == 0) return {};
  if (row_pitch == 0) row_pitch = box[0];
  if (slice_pitch == 0) slice_pitch = row_pitch * box[1];
  const std::size_t start =
      origin != nullptr ? origin[2] * slice_pitch + origin[1] * row_pitch + origin[0] : 0;
  return {static_cast<const char*>(array) + start,
          (box[2] - 1) * slice_pitch + (box[1] - 1) * row_pitch + box[0]};
}

void note_map(const Transfer& transfer, const void* pointer) {
  if (!transfer.maps_for_writing || !follows_data()) return;
  const auto memory = state().memory.find(transfer.memory);
  const Lock lock;
  if (memory) memory->mapped = {static_cast<const char*>(pointer), transfer.bytes};
}

void note_unmap(cl_mem memory, const void* pointer) {
  const auto tracked = follows_data() ? state().memory.find(memory) : nullptr;
  std::string_view mapped;
  {
    const Lock lock;
    if (tracked && tracked->mapped.data() == pointer) mapped = std::exchange(tracked->mapped, {});
  }
  note_sent(mapped);
}

std::size_t volume_of(const std::size_t* region) {
  return region != nullptr ? region[0] * region[1] * region[2] : 0;
}

std::size_t image_bytes(const Api& api, cl_mem image, const std::size_t* region) {
  if (!state().memory.find(image)) return 0;
  return volume_of(region) *
         value_of<std::size_t>(api.clGetImageInfo, image, cl_uint{CL_IMAGE_ELEMENT_SIZE});
}

Transfer image_upload(const Api& api, cl_mem image, cl_bool blocking, const std::size_t* origin,
                      const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch,
                      const void* source) {
  Transfer upload{Activity::upload, image_bytes(api, image, region), blocking, image};
  if (upload.bytes == 0 || origin == nullptr) return upload;
  const std::size_t row_bytes = upload.bytes / region[1] / region[2];
  if ((row_pitch == 0 || row_pitch == row_bytes) && (slice_pitch == 0 || region[2] == 1)) {
    upload.source = {static_cast<const char*>(source), upload.bytes};
    upload.place = hash_of({reinterpret_cast<const char*>(origin), 3 * sizeof *origin});
  } else {
    upload.extent =
        extent_of_box(source, nullptr, {row_bytes, region[1], region[2]}, row_pitch, slice_pitch);
  }
  return upload;
}

}  // namespace cldyno::recorder
