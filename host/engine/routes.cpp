#include "engine/routes.hpp"

#include <cmath>

#include "support/folders.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr std::int64_t starts_in_compare = 3;

bool compares_routes(const Request& request, const std::vector<Row>& rows) {
  const auto is_precompiled = [](const Row& row) {
    return row.setup.kernel.precompiled != nullptr;
  };
  return !request.routes.empty() || (!request.single && std::ranges::any_of(rows, is_precompiled));
}

bool same_but_route(const Result& a, const Result& b) {
  return a.source_hash == b.source_hash && a.device.index == b.device.index &&
         a.variables == b.variables && a.inputs == b.inputs && a.defines == b.defines &&
         a.flags == b.flags && a.build_options == b.build_options && a.threads == b.threads &&
         a.steps == b.steps;
}

void start_twice(Session& session, Row& row) {
  const TemporaryFolder cache;
  for (auto* starts : {&row.cold_starts, &row.warm_starts}) {
    if (!row.alive()) return;
    Job job{Job::Kind::start, uncached_plan_of(row)};
    job.driver_cache = cache.path();

    const Outcome outcome = session.attempt(row, job, "timing starts");
    if (!succeeded(outcome.status)) end_row(row, outcome.status, outcome.message);
    const auto& file = row.setup.kernel.precompiled;
    starts->push_back(outcome.build_seconds + outcome.first_launch_seconds +
                      (file ? file->load_seconds : 0));
  }
}

}  // namespace

void time_starts(Session& session, std::vector<Row>& rows) {
  const Request& request = session.request;
  if (!compares_routes(request, rows)) return;
  const std::int64_t usual = request.single ? 1 : starts_in_compare;
  const std::int64_t count =
      request.samples > 0 ? std::min(request.samples, starts_in_compare) : usual;
  for (std::int64_t round = 1; round <= count; ++round) {
    session.stage = fmt::format("start {}/{}", round, count);
    for (Row& row : rows) {
      if (!row.is_limit && row.setup.device.is_opencl()) start_twice(session, row);
    }
  }
}

void add_break_even(const std::vector<Row>& rows, Report& report) {
  for (std::size_t s = 0; s < report.results.size(); ++s) {
    const Result& source = report.results[s];
    if (source.route != Route::source || !source.measurement || rows[s].cold_starts.empty())
      continue;
    const Measurement& jit = *source.measurement;
    for (Result& other : report.results) {
      if (other.route == Route::source || !other.measurement || !same_but_route(source, other))
        continue;
      Measurement& own = *other.measurement;
      const double loss = own.step_seconds - jit.step_seconds;
      if (loss <= 0 || contains(own.ties, s)) continue;
      const auto launches = [&](double head_start) {
        return std::ceil(std::max(0.0, head_start) / loss);
      };
      own.break_even_cold = launches(jit.startup_seconds - own.startup_seconds);
      own.break_even_warm =
          launches(jit.warm_startup_seconds.value_or(0) - own.warm_startup_seconds.value_or(0));
    }
  }
}

}  // namespace cldyno
