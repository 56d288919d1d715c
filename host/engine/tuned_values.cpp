#include "engine/tuned_values.hpp"

#include "engine/building.hpp"
#include "engine/verifying.hpp"
#include "planner/planner.hpp"
#include "support/text.hpp"
#include "workload/launch_merge.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

bool can_be_prepared(Configuration configuration) {
  configuration.verify = VerifyMode::off;
  try {
    Notices ignored;
    prepare(std::move(configuration), ignored);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string as_options(const TunedStore::Texts& params) {
  std::vector<std::string> options;
  for (const std::string& assignment : assignments(params))
    options.push_back("-D " + shell_word(assignment));
  return join(options, " ");
}

}  // namespace

void TunedValues::apply(Configuration& configuration, const Bindings& typed) {
  if (!experiment_.use_tuned || configuration.kernel.precompiled) return;
  if (!files_) files_ = TunedStore::read_files();
  if (files_->empty()) return;
  const TunedStore store(configuration, files_);
  TunedStore::Winner winner = store.find(notices_);
  const bool borrowed = winner.params.empty();
  if (borrowed) winner = store.find_nearest();
  std::erase_if(winner.params, [&](const auto& param) { return typed.contains(param.first); });
  if (winner.params.empty()) return;

  const std::string who = configuration.kernel.name + " on " + configuration.device.name;
  const std::string values = join(assignments(winner.params), " ");
  Configuration tuned = configuration;
  tuned.tuned = keys_of(winner.params);
  for (const auto& [name, text] : winner.params)
    tuned.flags.defines[name] = {text, "the tuned " + name};
  if (!borrowed && !typed.empty() && !can_be_prepared(tuned) && can_be_prepared(configuration)) {
    notices_.push_back(fmt::format(
        "the tuned values of {} do not go with your -D values, so its defaults are used",
        configuration.kernel.name));
  } else if (!borrowed) {
    notices_.push_back(
        fmt::format("{} uses the tuned values {}; --no-tuned ignores them", who, values));
    configuration = tuned;
  } else if (!experiment_.use_nearest_tuned) {
    notices_.push_back(
        fmt::format("{} was tuned {}, so that winner is not used; give {}, or --nearest-tuned to "
                    "use it if it verifies, or run `cldyno tune` again, which starts from it",
                    who, winner.tuned_for, as_options(winner.params)));
  } else if (const std::string doubt = doubt_about(tuned); !doubt.empty()) {
    notices_.push_back(
        fmt::format("{} does not use {}, which were tuned {}, since here the result is {}", who,
                    values, winner.tuned_for, doubt));
  } else {
    notices_.push_back(fmt::format("{} uses {}, which were tuned {} and verify here", who, values,
                                   winner.tuned_for));
    configuration = tuned;
  }
}

std::string TunedValues::doubt_about(Configuration configuration) const {
  // This run's notes and phases are not the command's.
  Session quiet(session_.runner, {.on_progress = session_.observer.on_progress}, session_.options);
  configuration.first = merge(configuration.kernel.launch, configuration.flags);
  configuration.saves.clear();
  try {
    Execution execution = begin_execution(quiet, configuration);
    make_ready(quiet, execution);
    verify(quiet, execution);
    if (execution.status() == Status::ok) return {};
    const auto lines = lines_of(execution.message());
    return name_of(execution.status()) + (lines.empty() ? "" : ": " + lines.front());
  } catch (const Error& error) {
    return std::string("an error: ") + error.what();
  }
}

}  // namespace cldyno
