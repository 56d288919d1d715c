// The JSON of a result, for the other files of this folder.
#pragma once

#include "model/report.hpp"
#include "report/json/fields.hpp"

namespace cldyno {

void describe(Fields& fields, Cache& cache);
void describe(Fields& fields, Device& device);
void describe(Fields& fields, Result& result);

}  // namespace cldyno
