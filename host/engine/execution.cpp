#include "engine/execution.hpp"

#include "engine/describe.hpp"

namespace cldyno {

Execution::Execution(Prepared prepared) { replan(std::move(prepared)); }

void Execution::replan(Prepared prepared) {
  prepared_ = std::move(prepared);
  description_ = describe_configuration(prepared_);
}

void Execution::replan(Plan bound) {
  prepared_.plan = std::move(bound);
  description_ = describe_configuration(prepared_);
}

Plan Execution::runnable_plan() const {
  Plan runnable = plan();
  runnable.sources = runnable.programs;
  runnable.programs = build.code;
  runnable.launch_timeout_seconds = launch_timeout_seconds;
  return runnable;
}

Plan Execution::uncached_plan() const {
  Plan runnable = runnable_plan();
  if (description_.route == Route::source) runnable.programs.front() = plan().programs.front();
  return runnable;
}

void Execution::fail(Status status, const std::string& message, std::optional<Exit> exit) {
  status_ = status;
  exit_ = exit.value_or(exit_of(status));
  message_ = message;
}

bool Execution::survives(const Outcome& outcome) {
  if (!succeeded(outcome.status)) fail(outcome.status, outcome.message);
  return alive();
}

void Execution::pass(Status status, const std::string& message, std::int64_t compute_units) {
  status_ = status;
  message_ = message;
  description_.threads = compute_units;
}

void Execution::throw_if_failed() const {
  if (!alive()) throw Error(exit_, message_);
}

}  // namespace cldyno
