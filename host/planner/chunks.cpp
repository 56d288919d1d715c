#include "planner/chunks.hpp"

#include "planner/arguments.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

// The same kernel with the same values, on `size` of the split axis.
Plan smaller_plan(Workload workload, const Configuration& whole, const std::vector<Entry>& entries,
                  const Draft& draft, std::int64_t size) {
  Configuration setup = whole;
  setup.preset.clear();
  setup.steps = {};
  setup.saves.clear();
  setup.bindings.clear();
  for (BufferSpec& buffer : workload.buffers) buffer.fill.text = "0";
  for (const Variable& variable : workload.variables) {
    const std::string& name = variable.name;
    if (draft.late.contains(name)) {
      setup.bindings[name] = draft.late.at(name);
    } else if (contains(draft.settable, name) || whole.bindings.contains(name)) {
      setup.bindings[name] = {draft.plan.variables.at(name).text(), variable.value.where};
    }
  }
  setup.verify = VerifyMode::off;
  setup.bindings[workload.split].text = std::to_string(size);
  for (const auto& [name, value] : draft.result.params) setup.flags.defines[name].text = value;
  Draft part;
  resolve_program(workload, setup, part);
  if (!std::equal(part.plan.programs.begin(), part.plan.programs.end(),
                  draft.plan.programs.begin())) {
    fail(Exit::device, "{} has {} compiled in, so it cannot run in chunks; pass it as an argument",
         whole.kernel.name, workload.split);
  }
  for (std::size_t i = 0; i < entries.size(); ++i) part.plan.launches[i].entry = entries[i].name;
  bind_launches(setup, entries, part);
  return part.plan;
}

std::int64_t slowest_stride(const Layout& layout) {
  return Shape{1, layout.stride_y, layout.stride_z}.at(layout.shape.size() - 1);
}

Chunk make_chunk(const Plan& whole, const Plan& part, std::int64_t first, bool is_last) {
  Chunk chunk{part.launches, {}};
  for (const Buffer& buffer : whole.buffers) {
    if (!buffer.on_device) continue;
    const Buffer& piece = buffer_named(part.buffers, buffer.name);
    const std::int64_t stride = slowest_stride(buffer.layout) * buffer.type.bytes();
    const std::int64_t own =
        is_last ? buffer.bytes() - first * stride : piece.layout.shape[0] * stride;
    chunk.extents[buffer.name] = {first * stride, std::min(own, piece.bytes()), piece.bytes()};
  }
  return chunk;
}

void check_splittable(const Workload& workload, const Plan& plan) {
  if (workload.split.empty()) {
    fail(Exit::device,
         "{} does not split into independent chunks (it has no 'split' key); use --queue in-order",
         workload.name);
  }
  for (const BufferSpec& buffer : workload.buffers) {
    if (!buffer_named(plan.buffers, buffer.name).on_device) continue;
    const auto uses = std::ranges::count_if(
        buffer.shape, [&](const Formula& axis) { return mentions(axis.text, workload.split); });
    if (buffer.halo != 0 || buffer.shape.front().text != workload.split || uses != 1) {
      fail_at(workload.path,
              "to split along {0}, {1} needs {0} as its first axis alone, and no halo",
              workload.split, buffer.name);
    }
  }
}

}  // namespace

void plan_chunks(const Workload& workload, const Configuration& setup,
                 const std::vector<Entry>& entries, Draft& draft) {
  Plan& plan = draft.plan;
  if (!plan.placement.out_of_order) {
    plan.chunks = {make_chunk(plan, plan, 0, true)};
  } else {
    check_splittable(workload, plan);
    const std::int64_t total = plan.variables.at(workload.split).integer();
    const std::int64_t size = (total + setup.chunks - 1) / setup.chunks;
    const Plan usual = smaller_plan(workload, setup, entries, draft, size);
    for (std::int64_t first = 0; first < total; first += size) {
      const bool is_last = first + size >= total;
      plan.chunks.push_back(make_chunk(
          plan, is_last ? smaller_plan(workload, setup, entries, draft, total - first) : usual,
          first, is_last));
    }
  }
  draft.result.chunks = std::ssize(plan.chunks);
}

}  // namespace cldyno
