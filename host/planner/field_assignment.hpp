// Reading a value such as {mass=1.5,pos=(1,2,3),corners[1].x=2} against a struct's fields.
#pragma once

#include "expr/value.hpp"
#include "model/field.hpp"

namespace cldyno {

// By field name, there is either one value for all of a field's scalars, or one for each. A field
// that is not named is left out, since it may share a union with one that is.
using FieldValues = std::map<std::string, std::vector<Value>>;

FieldValues assign_fields(const std::string& type, const std::vector<Field>& fields,
                          const Value& braced);

}  // namespace cldyno
