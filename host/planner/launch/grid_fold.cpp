#include "planner/launch/grid_fold.hpp"

#include "builtin/function.hpp"
#include "data/fill.hpp"
#include "planner/problem/buffers.hpp"
#include "planner/problem/problem.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::array fold_names{"fold.x", "fold.y", "fold.z"};
constexpr std::array fold_macros{"CLDYNO_FOLD_X", "CLDYNO_FOLD_Y", "CLDYNO_FOLD_Z"};
constexpr std::int64_t max_brick_points = 4096;

Shape resolve_fold(const std::vector<Value>& values, Scope& scope) {
  Shape fold(3, 1);
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    fold[axis] = scope.count(values[axis], "a side of the fold");
    if (fold[axis] > max_brick_points || count_of(fold) > max_brick_points)
      fail_at(values[axis].origin(), "a brick may have at most {} points; use a smaller fold",
              max_brick_points);
  }
  return fold;
}

Shape fold_in(Scope& scope) {
  Shape fold;
  for (const char* name : fold_names) fold.push_back(scope.value(name).integer());
  return fold;
}

// The grids are the buffers with the most axes. The driver lays out images, and a struct's bytes
// are no axis.
std::vector<std::string> grid_names(const Plan& plan) {
  std::vector<std::string> names;
  std::size_t most = 0;
  for (const Buffer& buffer : plan.buffers) {
    const std::size_t axes = buffer.layout.shape.size();
    if (buffer.format || !buffer.record.empty() || axes < most) continue;
    if (std::exchange(most, axes) < axes) names.clear();
    names.push_back(buffer.name);
  }
  return names;
}

void check_foldable(const Kernel& kernel, const Buffer& grid, const Shape& fold) {
  const Shape& shape = grid.layout.shape;
  if (count_of({fold.begin() + std::ssize(shape), fold.end()}) > 1) {
    fail(Exit::usage,
         "{0} has fold = [{1}], but no buffer has that many axes: {2} has the shape {3}; give the "
         "grids their axes, as in '{2}=random:({4})'{5}",
         kernel.name, join(fold, ", "), grid.name, to_text(shape),
         fold[2] > 1 ? "nx,ny,nz" : "nx,ny",
         grid.type.lanes > 1 ? fmt::format(", and --type {}={} if a vector spans several points",
                                           grid.name, name_of(grid.type.scalar))
                             : "");
  }
  // Padding multiplies the size of a thin grid, and its offsets must not overflow.
  constexpr std::int64_t beyond_any_device = std::int64_t{1} << 44;
  if (grid.bytes() > beyond_any_device)
    fail(Exit::device, "{} in shape {} fits no device; use smaller sizes", grid.name,
         to_text(shape));
}

// Kernels with different folds share their buffers' values, so those cannot follow the strides.
void check_independent(const Configuration& configuration, const Plan& plan, Scope& folded_scope) {
  Notices repeated;
  const auto again = resolve_buffers(buffers_for(configuration), all_bindings(configuration),
                                     folded_scope, repeated);
  for (const Buffer& buffer : plan.buffers) {
    if (values_key(again, buffer.name) == values_key(plan.buffers, buffer.name)) continue;
    fail(Exit::usage,
         "the shape or the fill of {} follows a grid's origin or strides, which the fold of {} "
         "changes; pass those to the kernel as arguments",
         buffer.name, configuration.kernel.name);
  }
}

}  // namespace

void complete_fold(const Kernel& kernel, LaunchSpec& launch) {
  if (!kernel.is_opencl()) {
    launch.fold = as_values(find_openmp_kernel(kernel.function).fold, kernel.name);
  } else if (!launch.fold.empty()) {
    for (std::size_t axis = 0; axis < fold_names.size(); ++axis)
      launch.defines[fold_macros[axis]] = {fold_names[axis], launch.fold.front().origin()};
  }
}

void define_fold(const LaunchSpec& launch, Scope& scope) {
  for (std::size_t axis = 0; axis < fold_names.size(); ++axis) {
    scope.define(fold_names[axis], [axis, values = launch.fold](Scope& names) -> Number {
      return resolve_fold(values, names)[axis];
    });
  }
}

void fold_grids(const Configuration& configuration, Scope& scope, Plan& plan) {
  const Shape fold = fold_in(scope);
  if (count_of(fold) == 1) return;
  const auto grids = grid_names(plan);
  if (grids.empty())
    fail(Exit::usage, "{} has a fold, but images and structs cannot be folded; remove 'fold'",
         configuration.kernel.name);
  for (const std::string& name : grids) {
    Buffer& grid = *find_named(plan.buffers, name);
    check_foldable(configuration.kernel, grid, fold);
    const std::int64_t align_bytes = find_named(configuration.workload->buffers, name)->align_bytes;
    grid.layout =
        folded(grid.layout, fold, std::max<std::int64_t>(1, align_bytes / grid.type.bytes()));
    const Strides strides = grid.layout.on_device();
    scope.set(name + ".origin", strides.origin);
    scope.set(name + ".stride_y", strides.stride_y);
    scope.set(name + ".stride_z", strides.stride_z);
  }
  scope.forget_results();
  check_independent(configuration, plan, scope);
  const auto& swap = configuration.workload->swap;
  if (!swap.empty() && (contains(grids, swap[0]) || contains(grids, swap[1])) &&
      buffer_named(plan.buffers, swap[0]).layout != buffer_named(plan.buffers, swap[1]).layout)
    fail(Exit::usage, "{} and {} are swapped and folded, so they need one shape; make them alike",
         swap[0], swap[1]);
}

void check_folds_agree(const Kernel& kernel, const std::vector<LaunchStep>& steps, const Plan& plan,
                       Scope& scope) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].file.empty()) continue;
    const Shape own = resolve_fold(steps[i].fold, scope);
    if (own == fold_in(scope)) continue;
    for (const std::string& name : grid_names(plan)) {
      if (!takes_buffer({plan.launches[i]}, name)) continue;
      fail(Exit::usage,
           "{} takes {} with fold = [{}], but it also runs with {}, which has [{}]; index it "
           R"(for any fold, and put fold = ["fold.x", "fold.y", "fold.z"] in its header)",
           steps[i].file, name, join(own, ", "), kernel.name, join(fold_in(scope), ", "));
    }
  }
}

}  // namespace cldyno
