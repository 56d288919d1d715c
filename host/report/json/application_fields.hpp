// The JSON of a recording.
#pragma once

#include "model/application.hpp"
#include "report/json/fields.hpp"

namespace cldyno {

void describe(Fields& fields, Application& application);

}  // namespace cldyno
