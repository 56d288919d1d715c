#include "simulator/checker/shadow.hpp"

#include <utility>

namespace cldyno {

Shadow::Shadow(std::int64_t bytes, ShadowRoom* room)
    : room_(room), pages_(static_cast<std::size_t>(bytes >> page_bits) + 1) {}

Shadow::Slot* Shadow::new_plane(const Page& page) {
  const std::size_t bytes = sizeof(Slot) << (page_bits - page.cell_bits);
  if (unused_.size() < bytes) {
    // The blocks grow until they are on huge pages, which are much quicker to touch.
    const std::size_t size =
        std::max(bytes, std::size_t{32768} << std::min<std::size_t>(blocks_.size(), 7));
    const auto wanted = static_cast<std::int64_t>(size);
    if (room_ != nullptr && room_->bytes.fetch_sub(wanted) < wanted) {
      room_->exhausted = true;
      return nullptr;
    }
    unused_ = blocks_.emplace_back(size).bytes();
  }
  return reinterpret_cast<Slot*>(std::exchange(unused_, unused_.subspan(bytes)).data());
}

Shadow::Slot* Shadow::add_plane(Page& page, std::size_t number) {
  if (room_ != nullptr && room_->exhausted.load(std::memory_order_relaxed)) return nullptr;
  const std::lock_guard lock(mutex_);
  if (page.planes[number] == nullptr) page.planes[number] = new_plane(page);
  return page.planes[number];
}

Shadow::Page& Shadow::finer_page(std::int64_t offset, int bits) {
  const std::lock_guard lock(mutex_);
  std::atomic<Page*>& place = pages_[static_cast<std::size_t>(offset >> page_bits)];
  Page* const old = place;
  if (old != nullptr && old->cell_bits <= bits) return *old;
  cell_bits_ = std::min(cell_bits_, bits);
  Page& page = all_pages_.emplace_back(cell_bits_);
  for (std::size_t plane = 0; old != nullptr && plane < stamps_per_cell; ++plane) {
    const Slot* wide = old->planes[plane];
    Slot* narrow = wide != nullptr ? new_plane(page) : nullptr;
    for (std::size_t i = 0; narrow != nullptr && i >> (page_bits - cell_bits_) == 0; ++i)
      narrow[i].store(wide[i >> (old->cell_bits - cell_bits_)], std::memory_order_relaxed);
    page.planes[plane] = narrow;
  }
  place = &page;
  return page;
}

}  // namespace cldyno
