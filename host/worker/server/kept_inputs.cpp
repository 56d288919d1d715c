#include "worker/server/kept_inputs.hpp"

#include <cstdlib>
#include <cstring>
#include <utility>
#include "data/fill.hpp"
#include "support/error.hpp"
#include "support/pages.hpp"
#include "support/text.hpp"
#include "worker/server/scan.hpp"

namespace cldyno {

void check_inputs_kept(const BufferReader& read, const Plan& plan,
                       const std::vector<Buffer>& buffers, bool declared_const,
                       std::map<std::string, std::uint64_t>& hashes) {
  Pages initial;
  for (const Buffer& buffer : buffers) {
    if (!buffer.on_device || buffer.written == declared_const || buffer.write_only ||
        buffer.scratch || contains(plan.outputs, buffer.name) || contains(plan.swap, buffer.name))
      continue;
    const std::string key = content_key(buffers, buffer.name);
    std::uint64_t sum = 0;
    if (hashes.contains(key)) {
      read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
        sum += piece_hash(offset, piece);
      });
      if (std::exchange(sum, 0) == hashes.at(key)) continue;
    }
    const Executor::Visitor fill = filler(buffers, buffer.name);
    read(buffer, [&](std::int64_t offset, std::span<std::byte> piece) {
      sum += piece_hash(offset, piece);
      if (initial.bytes().size() < piece.size()) initial = Pages(piece.size());
      fill(offset, initial.bytes().first(piece.size()));
      if (std::memcmp(piece.data(), initial.bytes().data(), piece.size()) == 0) return;
      const auto changed = std::ranges::mismatch(piece, initial.bytes()).in1;
      const std::int64_t slot = (offset + (changed - piece.begin())) / size_of(buffer.type.scalar);
      const auto [element, lane] = std::lldiv(slot, buffer.type.slots());
      fail(Exit::wrong, "the kernel changed {}[{}], which is an input; {}", buffer.name,
           join(position_of(buffer, element * buffer.type.lanes + lane), ", "),
           declared_const ? "look for a cast that drops its const" : "declare it const");
    });
    hashes[key] = sum;
  }
}

}  // namespace cldyno
