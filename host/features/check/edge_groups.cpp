#include "features/check/edge_groups.hpp"

#include "support/format.hpp"

namespace cldyno {
namespace {

// Where the driver may choose, the simulator takes groups of one.
std::int64_t local_size(const Launch& launch, std::size_t axis) {
  return axis < launch.local.size() ? launch.local[axis] : 1;
}

std::int64_t groups_on(const Launch& launch, std::size_t axis) {
  return axis < launch.global.size() ? launch.global[axis] / local_size(launch, axis) : 1;
}

std::int64_t left_out(const Launch& launch, std::size_t axis, std::int64_t width) {
  return std::max<std::int64_t>(0, groups_on(launch, axis) - width);
}

std::string renumbering(const Launch& launch, std::int64_t width) {
  return fmt::format(
      "size_t cldyno_gap(uint d) {{ return d == 0 ? {} : d == 1 ? {} : d == 2 ? {} : 0; }}\n"
      "size_t cldyno_group(uint d) {{ return get_group_id(d) + (get_group_id(d) < {} ? 0 : "
      "cldyno_gap(d)); }}\n"
      "size_t cldyno_groups(uint d) {{ return get_num_groups(d) + cldyno_gap(d); }}\n"
      "size_t cldyno_id(uint d) {{ return cldyno_group(d) * get_local_size(d) + get_local_id(d); "
      "}}\n"
      "size_t cldyno_global_id(uint d) {{ return get_global_offset(d) + cldyno_id(d); }}\n"
      "size_t cldyno_size(uint d) {{ return cldyno_groups(d) * get_local_size(d); }}\n"
      "#define get_group_id cldyno_group\n#define get_num_groups cldyno_groups\n"
      "#define get_global_id cldyno_global_id\n#define get_global_size cldyno_size\n"
      "#define get_global_linear_id() ((cldyno_id(2) * cldyno_size(1) + cldyno_id(1)) * "
      "cldyno_size(0) + cldyno_id(0))\n",
      left_out(launch, 0, width), left_out(launch, 1, width), left_out(launch, 2, width),
      width / 2);
}

}  // namespace

Plan edge_groups_of(const Plan& whole, std::int64_t width) {
  Plan plan = whole;
  plan.programs.clear();
  for (Launch& launch : plan.launches) {
    Program& program = plan.programs.emplace_back(whole.programs[launch.program]);
    launch.program = plan.programs.size() - 1;
    const Launch original = launch;
    launch.local.resize(launch.global.size(), 1);
    for (std::size_t axis = 0; axis < launch.global.size(); ++axis)
      launch.global[axis] -= left_out(original, axis, width) * launch.local[axis];
    if (launch.global == original.global) continue;
    program.prelude = renumbering(original, width) + program.prelude.str();
    launch.piece.clear();
  }
  return plan;
}

std::int64_t group_count(const Plan& plan) {
  std::int64_t count = 0;
  for (const Launch& launch : plan.launches)
    count += groups_on(launch, 0) * groups_on(launch, 1) * groups_on(launch, 2);
  return count;
}

Shape whole_id(const Launch& whole, std::int64_t width, Shape id) {
  id.resize(std::min(id.size(), whole.global.size()));
  for (std::size_t axis = 0; axis < id.size(); ++axis) {
    const std::int64_t offset = whole.offset.empty() ? 0 : whole.offset[axis];
    if ((id[axis] - offset) / local_size(whole, axis) >= width / 2)
      id[axis] += left_out(whole, axis, width) * local_size(whole, axis);
  }
  return id;
}

}  // namespace cldyno
