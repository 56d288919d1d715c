// Structs, by value and in buffers. Their layout is known only once the kernel is built.
#pragma once

#include "expr/scope.hpp"
#include "planner/configuration.hpp"

namespace cldyno {

// Returns the bytes of a struct that is passed by value.
std::vector<std::uint8_t> struct_bytes(const Parameter& parameter, const Value& value,
                                       Scope& scope);

// Gives each of the plan's buffers of structs the size and the fields that the kernels have for its
// struct, and then its fill.
void adopt_structs(const Configuration& configuration, const std::vector<Entry>& entries,
                   Scope& scope, Plan& plan, Notices& notices);

// Returns the fill of a buffer that has adopted its struct. The fields that a record array lacks
// are 0.
Fill struct_fill(const Buffer& buffer, const Value& fill, const std::vector<Buffer>& buffers,
                 Scope& scope, Notices& notices);

// Returns a buffer of structs with a file's values, and with only the fields that the file has.
Buffer expected_structs(Buffer buffer, const Value& file, Scope& scope, Notices& notices);

// Replaces the random bytes in real fields, which are mostly tiny numbers, by ordinary ones.
// Returns whether there were any.
bool randomise_real_fields(Buffer& buffer);

// Sets the length of the last axis, for a buffer of structs whose size only the kernel tells.
void set_row_length(Buffer& buffer, std::int64_t length);

// By field name, there is either one value for all of a field's scalars, or one for each. A field
// that is not named is left out, since it may share a union with one that is.
using FieldValues = std::map<std::string, std::vector<Value>>;

FieldValues assign_fields(const std::string& type, const std::vector<Field>& fields,
                          const Value& braced);

}  // namespace cldyno
