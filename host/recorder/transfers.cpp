#include "recorder/transfers.hpp"

#include <algorithm>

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
    last = std::exchange(*memory, {0, 0, memory->was_uploaded, memory->mapped});
  }
  if (is_staged(transfer)) return false;
  note_sent(transfer.source.empty() ? transfer.sample : transfer.source);
  if (transfer.source.empty()) return false;
  TrackedMemory next{sample_hash_of(transfer.source, 32, transfer.place), 0, true, last.mapped};
  if (next.sample_hash == last.sample_hash ||
      (!last.was_uploaded && transfer.source.size() <= small_bytes))
    next.whole_hash = hash_of(transfer.source);
  const Lock lock;
  *memory = next;
  return next.whole_hash != 0 && next.whole_hash == last.whole_hash;
}

// The sum does not depend on the order in which threads upload.
void note_sent(std::string_view bytes) {
  if (!bytes.empty() && follows_data()) state().uploads += sample_hash_of(bytes, 1024, 0);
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
  } else if (source != nullptr) {
    upload.sample = {static_cast<const char*>(source) + region[1] / 2 * row_pitch, row_bytes};
  }
  return upload;
}

}  // namespace cldyno::recorder
