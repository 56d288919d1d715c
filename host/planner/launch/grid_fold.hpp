// The header key `fold`: a kernel's grids are stored in bricks, in place of rows.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Gives an OpenMP kernel's launch its function's fold. An OpenCL kernel that has one gets the
// macros CLDYNO_FOLD_X, _Y and _Z.
void complete_fold(const Kernel& kernel, LaunchSpec& launch);

// Adds fold.x, fold.y and fold.z, which are 1 without a fold.
void define_fold(const LaunchSpec& launch, Scope& scope);

// Folds the plan's grids, and sets B.origin, B.stride_y and B.stride_z in `scope` to the folded
// values. The problem's variables keep the values for rows, so a fold does not change a result's
// id.
void fold_grids(const Configuration& configuration, Scope& scope, Plan& plan);

// Throws if a launch from another file takes a grid, but was written for another fold. `steps` has
// one entry for each of the plan's launches.
void check_folds_agree(const Kernel& kernel, const std::vector<LaunchStep>& steps, const Plan& plan,
                       Scope& scope);

}  // namespace cldyno
