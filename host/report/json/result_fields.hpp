// The JSON of results, analyses and recordings, for the other files of this folder.
#pragma once

#include "model/report.hpp"
#include "report/json/fields.hpp"

namespace cldyno {

void describe(Fields& fields, Cache& cache);
void describe(Fields& fields, Device& device);
void describe(Fields& fields, Result& result);

void describe(Fields& fields, Peaks& peaks);
void describe(Fields& fields, CodeSummary& summary);
// This adds a result's roofline, traffic, analysis and findings to its fields.
void describe_explanation(Fields& fields, Result& result);

void describe(Fields& fields, Application& application);

}  // namespace cldyno
