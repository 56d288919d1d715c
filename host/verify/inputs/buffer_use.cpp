#include "verify/inputs/buffer_use.hpp"

#include "support/text.hpp"

namespace cldyno {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

void add_launch(const Launch& launch, const DataFlow& flow, BufferUse& use, Pairs& copies,
                Pairs& lookups) {
  const auto name = [&](std::size_t index) {
    const std::string* buffer =
        index < launch.arguments.size() ? launch.arguments[index].buffer() : nullptr;
    return buffer != nullptr ? *buffer : "";
  };
  for (const std::size_t index : flow.read) use.read.insert(name(index));
  for (const std::size_t index : flow.indices) use.indices.insert(name(index));
  for (const std::size_t index : flow.tested) use.tested.insert(name(index));
  for (const std::size_t index : flow.signed_operands) use.signed_operands.insert(name(index));
  for (const auto& [from, to] : flow.copies) copies.emplace_back(name(from), name(to));
  for (const auto& [from, to] : flow.lookups) lookups.emplace_back(name(from), name(to));
}

}  // namespace

std::optional<BufferUse> buffer_use(const Plan& plan, const std::vector<Launch>& launches,
                                    const FlowOfLaunch& flow_of) {
  BufferUse use;
  Pairs copies;
  Pairs lookups;
  if (!plan.swap.empty()) copies = {{plan.swap[0], plan.swap[1]}, {plan.swap[1], plan.swap[0]}};
  for (const Launch& launch : launches) {
    const DataFlow* flow = flow_of(launch);
    if (flow == nullptr) return std::nullopt;
    add_launch(launch, *flow, use, copies, lookups);
  }
  for (const auto& [from, to] : lookups) {
    const Buffer* table = find_named(plan.buffers, to);
    const std::int64_t length = table != nullptr ? table->item_count() : 0;
    std::int64_t& limit = use.index_limits.emplace(from, length).first->second;
    limit = std::min(limit, length);
  }
  const auto is_index = [&](const std::string& name) {
    return use.indices.contains(name) || use.index_limits.contains(name);
  };
  for (std::size_t known = SIZE_MAX;
       std::exchange(known, use.indices.size()) != use.indices.size();) {
    for (const auto& [from, to] : copies) {
      if (!to.empty() && from != to && is_index(to)) use.indices.insert(from);
    }
  }
  for (const std::string& name : use.indices) use.index_limits.erase(name);
  for (const auto& [from, to] : lookups) use.indices.insert(from);
  return use;
}

}  // namespace cldyno
