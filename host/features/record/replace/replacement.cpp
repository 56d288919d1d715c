#include "features/record/replace/replacement.hpp"

#include "engine/build/building.hpp"
#include "engine/measure/fault_finding.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/stores/build_cache.hpp"
#include "features/record/capture.hpp"
#include "features/record/replace/beside_original.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/clang.hpp"

namespace cldyno {
namespace {

void require_ok(const Execution& execution) {
  execution.throw_if_failed();
  if (execution.status() == Status::ok) return;
  fail(Exit::unproven, "it is unverified{}; capture a launch whose results can show a mistake",
       execution.message().empty() ? "" : ", since " + execution.message());
}

// Returns an empty string if the code may include files that are not known.
std::string history_key(const Replacement& replacement, bool is_tuned, bool is_checked) {
  const Program& program = replacement.execution.plan().programs.front();
  const Device& device = replacement.execution.device();
  if (!program.hash_complete) return {};
  return join({folder_hash(replacement.folder, is_tuned ? "" : winners_name),
               std::string(map_file(replacement.folder / manifest_name).bytes), program.source_hash,
               device.name, device.platform, device.driver, device.driver_traits.settings,
               is_checked ? "checked" : "not checked"},
              "\n");
}

// Makes the execution's code a binary, so that the very code that is verified is what the
// application loads. A `fresh` one has all that the driver compiles for this work-group size.
void use_binary(Session& session, Execution& execution, bool fresh) {
  Program& code = execution.build.code.front();
  if (code.route == Route::binary && !fresh) return;
  const Program& source = execution.plan().programs.front();
  const Signature& signature = execution.build.signatures.front();
  code = precompiled(source, Route::binary,
                     take_binary(session, execution, execution.plan().launches, false).payload,
                     signature);
  try {
    if (const BuildCache cache(source, execution.device()); cache.usable())
      cache.store(code.payload.str(), signature);
  } catch (const Error&) {
    // The next run builds it again.
  }
}

ReplacementHistory::Verification verify_replacement(Session& session, Replacement& replacement) {
  Execution& execution = replacement.execution;
  if (replacement.original) require_no_side_effects(*replacement.original, "the application's");
  require_no_side_effects(execution, "its");
  prepare_thorough_check(session, execution);
  verify(session, execution, true);
  require_ok(execution);
  ReplacementHistory::Verification found{.seconds_after = execution.verified.first.step_seconds};
  for (const ErrorSummary& errors : execution.verified.error_summaries)
    found.relative_error = std::max(found.relative_error, errors.relative_l2_error);
  if (replacement.original) {
    const BesideOriginal pair(session, replacement, *replacement.original, replacement.launch());
    pair.try_other_values();
    pair.time(found);
    found.met_original = true;
    cache_programs(session, *replacement.original);
  }
  for (const std::string& remark : check_thoroughly(session, execution, "it"))
    replacement.summary += "; " + remark;
  execution.throw_if_failed();
  return found;
}

Replacement verified_replacement(Session& session, const RecordOptions& options,
                                 const std::filesystem::path& folder, const Experiment& experiment,
                                 const Device& device, bool is_tuned) {
  Replacement replacement{folder, read_manifest(folder), ready_capture(session, experiment, device),
                          std::nullopt};
  replacement.execution.throw_if_failed();
  require_same_arguments(replacement);
  if (const auto original = original_of(folder)) {
    replacement.original =
        ready_capture(session, capture_experiment(*original, options.timeout_seconds), device);
    replacement.original->throw_if_failed();
    require_buffers_taken(replacement, *replacement.original);
  }
  recorder_settings(replacement, 0);  // it throws for a header that no launch could be held to

  ReplacementHistory& history = replacement.history =
      ReplacementHistory(history_key(replacement, is_tuned, session.options.check && has_clang()));
  replacement.summary = "is ok on " + device.name;
  if (const auto& params = replacement.execution.description().params; !params.empty())
    replacement.summary += " with " + join(assignments(params), " ");
  use_binary(session, replacement.execution, !history.verification);
  if (!history.verification) {
    history.verification = verify_replacement(session, replacement);
    history.store();
  }
  if (history.failure)
    replacement.summary = "failed a check in an earlier run, and is not used until you change it";
  return replacement;
}

}  // namespace

std::vector<Replacement> verified_replacements(Session& session, const RecordOptions& options,
                                               const std::string& folder) {
  const CaptureManifest manifest = read_manifest(folder);
  const auto devices = options.devices.empty()
                           ? std::vector{device_like(session, manifest.device, manifest.platform)}
                           : choose_devices(session.runner.devices(), options.devices);
  std::vector<Replacement> replacements;
  session.stage = "verifying " + folder;
  for (const Device& device : devices) {
    Experiment experiment = capture_experiment(folder, options.timeout_seconds);
    const bool is_tuned = options.use_tuned && use_winner(folder, device, experiment);
    try {
      replacements.push_back(
          verified_replacement(session, options, folder, experiment, device, is_tuned));
    } catch (const Error& error) {
      fail(error.code(), "the replacement {} is refused{}, and the application was not run: {}",
           folder, is_tuned ? " with the values of its tuned.toml, which --no-tuned ignores" : "",
           with_workload_keys(error.what()));
    }
  }
  return replacements;
}

}  // namespace cldyno
