// From a workload's buffers to a plan's: layouts and fills, with every variable replaced.
#pragma once

#include <string>
#include <vector>

#include "expr/scope.hpp"
#include "model/plan.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Returns the expression that the fill `random` stands for.
Expression random_fill(ElementType type, bool of_structs);

// Adds NAME.origin, .stride_y, .stride_z, .count and .element_bytes.
void define_layout_names(const BufferSpec& spec, Scope& scope);
// Adds NAME.min and NAME.max, which may take a pass over all values.
void define_extremes(const std::vector<Buffer>& buffers, Scope& scope);

// `fills` must have an entry for every buffer.
std::vector<Buffer> resolve_buffers(const std::vector<BufferSpec>& specs, const Bindings& fills,
                                    Scope& scope, std::vector<std::string>& notices);

}  // namespace cldyno
