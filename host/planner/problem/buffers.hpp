// From a workload's buffers to a plan's: layouts and fills, with every variable replaced.
#pragma once

#include <string>
#include <vector>

#include "expr/scope.hpp"
#include "model/workload.hpp"

namespace cldyno {

// Returns the expression that the fill `random` stands for.
Expression random_fill(ElementType type, bool of_structs,
                       const std::optional<ImageFormat>& format = {});

// Returns the lengths in the count of FILL:COUNT, slowest axis first. Several are written as (w,h).
std::vector<Value> lengths_in(const Value& count);
// Returns whether the fill is a record array or has braces, either of which needs the struct's
// fields.
bool fills_by_field(const Value& fill);
// Returns a fill that is no file. It may name those of `buffers` that have the same shape.
Fill resolve_expression(const Value& fill, const Buffer& buffer, const std::vector<Buffer>& buffers,
                        Scope& scope);

// Adds NAME.origin, .stride_y, .stride_z, .count, .width, .height, .depth and .element_bytes. They
// include a margin.
void define_layout_names(const BufferSpec& spec, Scope& scope);

// `fills` must have an entry for every buffer. Buffers of structs are then completed by
// adopt_structs().
std::vector<Buffer> resolve_buffers(const std::vector<BufferSpec>& specs, const Bindings& fills,
                                    Scope& scope, std::vector<std::string>& notices);

// Throws if one of these fills, which the buffers have, depends on itself or has too many terms.
void check_fills(const std::vector<Buffer>& buffers, const Bindings& fills);

// Returns the length with the margin for each variable that is an axis of a buffer with a margin,
// as in nx = prev.width.
Bindings widened_axes(const Workload& workload);

// Returns the launch, with those variables replaced in all its expressions.
LaunchSpec widened(LaunchSpec launch, const Workload& workload);

}  // namespace cldyno
