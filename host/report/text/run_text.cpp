// The report of `run`.
#include <cmath>

#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string joined(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return join(parts, separator);
}

// A reduction's single value is shown whole.
std::string summary_text(const OutputSummary& output) {
  if (output.min == output.max && std::abs(output.min) == output.l2_norm)
    return fmt::format("{} is {:.{}g}", output.name, output.min,
                       output.min == std::trunc(output.min) ? 15 : 8);
  return fmt::format("{} has L2 norm {:.9g} and values from {:.8g} to {:.8g}", output.name,
                     output.l2_norm, output.min, output.max);
}

std::string agreement_text(std::int64_t values, bool by_checker) {
  if (values == 1) return by_checker ? "the value is accepted by" : "the result agrees with";
  return fmt::format("all {} values {}", values, by_checker ? "are accepted by" : "agree with");
}

void add_status(const Result& result, Table& table) {
  if (result.status != Status::ok) {
    const bool unverified = result.status == Status::unverified;
    table.push_back(
        {"status", name_of(result.status) + (unverified ? ": " + unverified_text(result) : "")});
    return;
  }
  const bool by_checker = result.error_summaries.front().kind == VerificationRun::Kind::checker;
  const bool is_file = by_checker || contains(result.reference, '.');
  table.push_back(
      {"status",
       fmt::format("ok: {} {}", agreement_text(result.error_summaries.front().compared, by_checker),
                   is_file ? result.reference : "the reference")});
  std::vector<std::string> sets;
  for (const ErrorSummary& errors : result.error_summaries) {
    if (errors.kind == VerificationRun::Kind::set) {
      sets.push_back(errors.set);
      continue;
    }
    std::string when = "after " + counted(errors.steps, "step");
    if (errors.kind == VerificationRun::Kind::probe) when = "in the probe step";
    if (errors.kind == VerificationRun::Kind::late)
      when = fmt::format("in step {}, from the kernel's own state", errors.first + 1);
    if (errors.kind == VerificationRun::Kind::checker) {
      table.push_back({"", when + ", by the checker"});
      continue;
    }
    if (errors.allowed_ulp != 0) {
      table.push_back({"", fmt::format("{}, within {} ULP ({:g} allowed)", when,
                                       format_figure(errors.max_ulp), errors.allowed_ulp)});
      continue;
    }
    table.push_back({"", errors.max_error == 0
                             ? when + ", exactly"
                             : fmt::format("{}, within {:.2g} ({:.2g} allowed)", when,
                                           errors.max_error, errors.allowed_error)});
  }
  if (!sets.empty()) table.push_back({"", "with these input sets: " + join(sets)});
  if (const auto& outputs = result.coverage.relies_on; !outputs.empty())
    table.push_back({"", "only from these initial values of " + join(outputs)});
  if (const auto& others = result.coverage.inconclusive_sets; !others.empty())
    table.push_back({"", "the reference cannot judge these: " + join(others)});
  if (const std::string rest = not_compared_text(result); !rest.empty())
    table.push_back({"", "not compared: " + rest});
}

void add_check(const Result& result, Table& table) {
  if (!result.inspection || !result.inspection->faults.empty()) return;
  const Inspection& found = *result.inspection;
  if (!found.not_checked.empty())
    return table.push_back(
        {"check", "not checked for races: " + lines_of(found.not_checked).front()});
  table.push_back({"check", "no races or bad accesses in " +
                                (found.groups_checked == 0
                                     ? "the start of the first work-group"
                                     : fmt::format("{} of {}{}{}", found.groups_checked,
                                                   counted(found.groups, "work-group"),
                                                   found.part.empty() ? "" : ", ", found.part))});
}

std::string startup_text(const Result& result, const Measurement& measured) {
  if (measured.warm_startup_seconds)
    return fmt::format(" cold, {} with the driver cache",
                       format_seconds(*measured.warm_startup_seconds));
  return result.build_cache == CacheUse::hit ? ", from the build cache" : "";
}

void add_launches(const Result& result, Table& table) {
  for (const Launch& launch : result.launches) {
    if (launch.global.empty()) continue;
    const std::int64_t pieces = count_of(piece_counts(launch));
    table.push_back(
        {&launch == result.launches.data() ? "launch" : "",
         fmt::format("{}{} {}{}, in work-groups of {}{}{}",
                     result.launches.size() > 1 ? launch.entry + ": " : "", crossed(launch.global),
                     count_of(launch.global) == 1 ? "work-item" : "work-items",
                     launch.offset.empty() ? "" : " from " + to_text(launch.offset),
                     launch.local.empty() ? "the driver's choice" : crossed(launch.local),
                     pieces > 1 ? fmt::format(", in {} pieces", pieces) : "",
                     launch.when == When::each_step ? "" : ", once")});
  }
}

void add_speed(const Result& result, const Measurement& measured, Table& table) {
  table.push_back({""});
  if (measured.rates.items_per_second) table.push_back({"speed", speed_text(result, measured)});
  if (measured.fraction_of_peak) table.push_back({"", limit_text(measured)});
  const Timing& seconds = measured.seconds;
  const std::string total =
      format_seconds(seconds.kernel) + " for " + counted(measured.steps_timed, "step");
  const std::string per_step =
      measured.steps_timed > 1 ? format_seconds(measured.step_seconds) + " per step" : "";
  table.push_back({"time", joined({total, per_step})});
  table.push_back({"", measured.spread
                           ? fmt::format("the median of {} samples, with a spread of {}",
                                         measured.samples.size(), percent_text(measured.spread, 1))
                           : "one sample; --samples N takes more"});
  table.push_back({"memory", "working set " + format_bytes(measured.working_set_bytes) +
                                 (measured.fits.empty()     ? ""
                                  : measured.fits == "DRAM" ? ", more than the caches hold"
                                                            : ", fits in " + measured.fits)});
  if (measured.power) table.push_back({"power", power_text(*measured.power)});
  if (result.placement.end_to_end) {
    table.push_back(
        {"end-to-end",
         fmt::format(
             "{} with {} buffers in {}: upload {}, kernel {}, download {}{}",
             format_seconds(seconds.end_to_end), result.placement.mapped ? "mapped" : "copied",
             counted(result.chunks, "chunk"), format_seconds(seconds.upload),
             format_seconds(seconds.busy), format_seconds(seconds.download),
             result.fold.empty() ? ""
                                 : ", layout conversion " + format_seconds(seconds.conversion))});
  }
}

void add_overheads(const Result& result, const Measurement& measured, Table& table) {
  const Timing& seconds = measured.seconds;
  table.push_back({"events", seconds.host_clock
                                 ? "unusable on this driver; the times are from the host's clock"
                                 : fmt::format("submitted after {}, started after {}, busy for {}",
                                               format_seconds(seconds.submit_wait),
                                               format_seconds(seconds.queue_wait),
                                               format_seconds(seconds.busy))});
  table.push_back({"host", fmt::format("{} in enqueue calls; start-up latency {}",
                                       format_seconds(seconds.enqueue),
                                       format_seconds(measured.startup_seconds)) +
                               startup_text(result, measured)});
}

std::string next_text(const Result& result) {
  if (result.status == Status::unverified) return "verify it, before you trust its speed";
  if (result.route != Route::source)
    return "`cldyno compare` with --route source shows what precompiling saves";
  return std::string("with the same arguments, `cldyno analyze` says what limits it") +
         (result.params.empty() || !result.tuned.empty()
              ? ""
              : ", and `cldyno tune` searches its parameters");
}

}  // namespace

std::string render_run(const Report& report) {
  const Result& result = report.results.front();

  Table table{
      {"problem", problem_text(report.results)},
      {"kernel", joined({result.kernel, values_text(result.params),
                         result.tuned.empty() ? "" : "(tuned)", result.build_options,
                         result.route == Route::source ? "" : "from " + name_of(result.route)},
                        " ")},
      {"device", joined({device_text(result.device), units_text(result.device, result.threads)})}};
  add_launches(result, table);
  if (!result.folded.empty())
    table.push_back({"layout", fmt::format("{} folded into bricks of {}", join(result.folded),
                                           crossed(result.fold))});
  add_status(result, table);
  add_check(result, table);
  if (!result.measurement) return render_table(table, "ll");
  const Measurement& measured = *result.measurement;
  add_speed(result, measured, table);
  if (result.device.is_opencl() && (report.shows_phases || measured.warm_startup_seconds))
    add_overheads(result, measured, table);
  for (const OutputSummary& output : result.outputs) {
    const auto is_its_field = [&](const OutputSummary& other) {
      return other.name.starts_with(output.name + ".");
    };
    if (std::ranges::any_of(result.outputs, is_its_field)) continue;
    table.push_back({"output", summary_text(output)});
  }
  if (succeeded(result.status)) table.push_back({"next", next_text(result)});
  return render_table(table, "ll") + launch_times_text(report.results) + phases_text(report);
}

}  // namespace cldyno
