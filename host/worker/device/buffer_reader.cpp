#include "worker/device/buffer_reader.hpp"

#include <atomic>
#include <cstring>

#include "data/fill.hpp"
#include "data/fill_source.hpp"
#include "model/folding.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "worker/device/scan.hpp"

namespace cldyno {
namespace {

struct Copier {
  const Array* target;
  std::int64_t lanes, slots;

  void add(const ScalarRun& stretch) const {
    if (stretch.index < 0) return;
    std::memcpy(target->at(stretch.index / lanes * slots), stretch.bytes,
                stretch.values.size() * static_cast<std::size_t>(size_of(target->scalar)));
  }
  void merge(const Copier& /*other*/) const {}
};

std::vector<Buffer> output_buffers(const Plan& plan) {
  std::vector<Buffer> outputs;
  for (const std::string& name : plan.verifications.empty() ? plan.outputs : compared_outputs(plan))
    outputs.push_back(buffer_named(plan.buffers, name));
  return outputs;
}

}  // namespace

BufferReader device_reader(Executor& executor, Monitor& monitor) {
  return [&executor, &monitor](const Buffer& buffer, const Executor::Visitor& consume) {
    const Executor::Visitor by_rows = unfolding(
        buffer, consume, [&](const auto& work) { monitor.phase(WorkerPhase::conversion, work); });
    monitor.transferring(buffer.bytes(), [&] {
      executor.read(buffer.name, [&](std::int64_t offset, std::span<std::byte> piece) {
        monitor.within(0, [&] { by_rows(offset, piece); });
      });
    });
  };
}

BufferReader host_copy(const BufferReader& read, const Plan& plan) {
  auto names = compared_outputs(plan);
  append(names, plan.outputs);
  for (const Save& save : plan.saves) names.push_back(save.buffer);
  std::map<std::string, Pages> copies;
  for (const Buffer& buffer : plan.buffers) {
    const bool for_checker = buffer.written && !plan.checker.empty();
    if (!contains(names, buffer.name) && !for_checker) continue;
    const Pages& copy = copies[buffer.name] = Pages(static_cast<std::size_t>(buffer.bytes()));
    read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
      std::memcpy(copy.bytes().data() + offset, piece.data(), piece.size());
    });
  }
  return [copies](const Buffer& buffer, const Executor::Visitor& consume) {
    consume(0, copies.at(buffer.name).bytes());
  };
}

BufferReader initial_reader(const std::vector<Buffer>& buffers, std::int64_t max_bytes) {
  return [buffers, max_bytes](const Buffer& buffer, const Executor::Visitor& consume) {
    constexpr std::int64_t piece_bytes = 4 << 20;  // a multiple of every element's size
    const Executor::Visitor fill = filler(buffers, buffer.name);
    const Pages storage(static_cast<std::size_t>(std::min(piece_bytes, buffer.bytes())));
    for (std::int64_t at = 0; at < std::min(buffer.bytes(), max_bytes); at += piece_bytes) {
      const auto piece = storage.bytes().first(
          static_cast<std::size_t>(std::min(piece_bytes, buffer.bytes() - at)));
      fill(at, piece);
      consume(at, piece);
    }
  };
}

BufferReader pages_reader(const Pages& pages) {
  return [pages](const Buffer&, const Executor::Visitor& consume) { consume(0, pages.bytes()); };
}

Array download(const BufferReader& read, const Buffer& buffer, std::int64_t slots) {
  Shape shape = buffer.file_shape();
  if (slots > 1) shape.back() = slots;
  Array array(buffer.type.scalar, shape);
  Copier copier{&array, buffer.type.lanes, slots};
  read(buffer, scanner(buffer, copier, copier));
  return array;
}

std::uint64_t piece_hash(std::int64_t offset, std::span<const std::byte> piece) {
  std::atomic<std::uint64_t> sum = 0;
  parallel_for(std::ssize(piece), 1 << 20, [&](std::int64_t begin, std::int64_t end) {
    sum += hash({reinterpret_cast<const char*>(piece.data()) + begin,
                 static_cast<std::size_t>(end - begin)},
                static_cast<std::uint64_t>(offset + begin));
  });
  return sum;
}

std::uint64_t fingerprint(const BufferReader& read, const Plan& plan) {
  std::uint64_t all = 0;
  const auto add = [&](std::int64_t offset, std::span<std::byte> piece) {
    all += piece_hash(offset, piece);
  };
  for (const Buffer& buffer : output_buffers(plan)) {
    all *= 31;
    if (buffer.fields.empty()) read(buffer, add);
    if (buffer.fields.empty()) continue;
    // A struct's padding may differ from run to run.
    const Array structs = download(read, buffer, buffer.type.lanes);
    for (const Field& field : buffer.fields) {
      all *= 31;
      add(0, field_values(buffer, field, structs).memory.bytes());
    }
  }
  return all;
}

std::int64_t output_bytes(const Plan& plan) {
  std::int64_t bytes = 0;
  for (const Buffer& buffer : output_buffers(plan)) bytes += buffer.bytes();
  return bytes;
}

}  // namespace cldyno
