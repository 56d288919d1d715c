// Keeping a device's buffers allocated, and restoring their initial values.
#include "worker/device/stepper.hpp"

#include <cstring>

#include "data/fill.hpp"
#include "model/folding.hpp"
#include "support/parallel.hpp"

namespace cldyno {
namespace {

constexpr double max_copied_bytes = 0x1p30;

std::string allocation_key(const Plan& plan) {
  std::string key;
  for (const Chunk& chunk : plan.chunks) {
    for (const auto& [name, extent] : chunk.extents)
      key += fmt::format("{} {};", extent.offset, extent.bytes);
  }
  for (const Buffer& buffer : plan.buffers) {
    if (!buffer.on_device) continue;
    key += fmt::format("{} {};", buffer.name, buffer.bytes());
    if (const ImageKind kind = image_kind(plan, buffer.name); kind != ImageKind::none)
      key += name_of(kind) + buffer.image_format().text() + to_text(buffer.layout.shape);
  }
  return key;
}

double bytes_in(const std::map<std::string, Pages>& copies) {
  double bytes = 0;
  for (const auto& [key, copy] : copies) bytes += static_cast<double>(copy.bytes().size());
  return bytes;
}

}  // namespace

void Inputs::allocate(const Plan& plan) {
  const std::string key = allocation_key(plan);
  if (key == allocated_) return;
  allocated_.clear();
  contents_.clear();
  uploaded_.clear();
  std::int64_t bytes = 0;
  for (const Buffer& buffer : plan.buffers) bytes += buffer.on_device ? buffer.bytes() : 0;
  // Freeing the old buffers takes time too.
  const std::int64_t freed = std::exchange(allocated_bytes_, bytes);
  monitor_.phase(WorkerPhase::allocation,
                 [&] { monitor_.transferring(bytes + freed, [&] { executor_.allocate(plan); }); });
  allocated_ = key;
}

void Inputs::release() {
  allocate({});
  copies_.clear();
}

void Inputs::make_room() {
  constexpr std::int64_t small_bytes = 64 << 20;
  if (allocated_bytes_ > small_bytes) release();
}

Executor::Visitor Inputs::source(const std::vector<Buffer>& buffers, const Buffer& buffer,
                                 const std::string& key, bool often) {
  if (!copies_.contains(key)) {
    Executor::Visitor fill = folding(buffer, filler(buffers, buffer.name), [&](const auto& work) {
      monitor_.phase(WorkerPhase::conversion, work);
    });
    const auto bytes = static_cast<double>(buffer.bytes());
    // The copies are not in any plan's memory estimate, so they are made only while memory is
    // plentiful.
    if (!often || bytes_in(copies_) + bytes > max_copied_bytes ||
        8 * bytes > available_memory_bytes())
      return fill;
    const Pages copy(static_cast<std::size_t>(buffer.bytes()));
    fill(0, copy.bytes());
    copies_[key] = copy;
  }
  return [copy = copies_[key].bytes().data()](std::int64_t offset, std::span<std::byte> piece) {
    parallel_for(std::ssize(piece), 1 << 20, [&](std::int64_t begin, std::int64_t end) {
      std::memcpy(piece.data() + begin, copy + offset + begin,
                  static_cast<std::size_t>(end - begin));
    });
  };
}

void Inputs::restore(const std::vector<Buffer>& buffers, Purpose purpose) {
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device || (buffer.write_only && purpose == Purpose::first_run)) continue;
    const std::string key = content_key(buffers, buffer.name);
    if (contents_[buffer.name] == key) continue;
    contents_[buffer.name].clear();
    const auto uploading = [&](const auto& work) {
      return monitor_.phase(WorkerPhase::upload,
                            [&] { return monitor_.transferring(buffer.bytes(), work); });
    };
    if (uploading([&] { return executor_.restore_copy(buffer.name, key); })) {
      contents_[buffer.name] = key;
      continue;
    }
    const auto fill = monitor_.phase(WorkerPhase::fill, [&] {
      return source(buffers, buffer, key, purpose == Purpose::sample);
    });
    uploading([&] {
      executor_.write(buffer.name, [&](std::int64_t offset, std::span<std::byte> piece) {
        monitor_.phase(WorkerPhase::fill,
                       [&] { monitor_.within(0, [&] { fill(offset, piece); }); });
      });
      // Contents that are uploaded twice will be needed again, so the device keeps a copy.
      if (!uploaded_.insert(key).second) executor_.save_copy(buffer.name, key);
    });
    contents_[buffer.name] = key;
  }
}

void Inputs::forget_written(const std::vector<Buffer>& buffers) {
  for (const Buffer& buffer : buffers) {
    if (buffer.written) contents_.erase(buffer.name);
  }
}

}  // namespace cldyno
