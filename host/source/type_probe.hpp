// Compilers name an argument's type as it was written, so a typedef or a struct says nothing of
// its size. A second build, with some code appended, has the compiler work that out.
#pragma once

#include <functional>

#include "model/program.hpp"

namespace cldyno {

// Makes a Parameter from what a compiler reports of an argument: a type such as "float4*", and its
// address space.
Parameter declared_parameter(const std::string& name, const std::string& type,
                             Parameter::Space space, bool is_const);

// The appended code has a __constant array of ulong, and a kernel that copies it to its argument.
constexpr const char* probe_array_name = "cldyno_types";
constexpr const char* probe_kernel_name = "cldyno_probe";

// An AskCompiler builds a program with that code, and returns the array, which has `count` values.
// It returns nothing if the program does not build.
using AskCompiler = std::function<std::vector<std::uint64_t>(const Program&, std::size_t count)>;

// Resolves typedefs to built-in types, and finds the size and the fields of each struct. What the
// compiler cannot tell stays unknown, which is reported when the argument is bound.
void resolve_types(const Program& program, const AskCompiler& ask, Signature& signature);

}  // namespace cldyno
