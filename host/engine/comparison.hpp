// `run` and `compare`: build every row, verify every row, then sample them in turns.
#pragma once

#include "engine/schedule.hpp"
#include "engine/session.hpp"

namespace cldyno {

Report run_comparison(const Request& request, Runner& runner, const Observer& observer);

// Its steps, for other commands.
// The rows resolved and built. The same experiment is not made twice, and those of --limit come
// last.
std::vector<Row> prepare_rows(Session& session);
// Verifies and samples them all.
void measure_rows(Session& session, std::vector<Row>& rows);
Report final_report(Session& session, const std::vector<Row>& rows);
void verify_row(Session& session, Row& row);
// Calls `after_round` after each. `rounds_done` numbers the rounds across groups.
void sample_rows(Session& session, const Schedule& schedule, std::int64_t& rounds_done,
                 const std::function<void()>& after_round);

// The first failed row's code. An unsupported row counts only if no row ran.
Exit exit_of(const Report& report);

}  // namespace cldyno
