// From a resolved program to a row that is ready to launch, by whichever route it takes.
#pragma once

#include "engine/session.hpp"

namespace cldyno {

// Builds each of the plan's programs, and gives the row its code and signatures.
void build_programs(Session& session, Row& row);

// All of it: that, a bare kernel's workload, the arguments, and for the route `binary` the binary.
void build_row(Session& session, Row& row);

// What is wrong with the rows of a bare kernel together: a name that none uses, or a buffer whose
// guessed size differs among them.
void check_bare_rows(const std::vector<Row>& rows);

// Puts what the row has built from source into the build cache. Once it has been launched, that has
// PoCL's code for the work-group size too.
void cache_programs(Session& session, const Row& row);

}  // namespace cldyno
