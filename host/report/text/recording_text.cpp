#include "report/text/recording_text.hpp"

#include <cmath>
#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

std::string seconds_or_nothing(const std::optional<double>& seconds) {
  return seconds ? format_seconds(*seconds) : "";
}

std::string geometries_text(const Hotspot& kernel) {
  if (kernel.geometries.empty()) return {};
  const GeometryUse& main = kernel.geometries.front();
  return crossed(main.global) + " / " + (main.local.empty() ? "auto" : crossed(main.local)) +
         (main.launches == kernel.launches ? "" : ", and others");
}

std::string estimate_text(const auto& total) {
  std::string seconds = format_seconds(total.seconds);
  if (total.estimated == 0) return seconds;
  const double percent = 100 * total.uncertainty_seconds / std::max(total.seconds, 1e-12);
  return fmt::format("~{} +-{:.0f}%", seconds, std::max(1.0, std::ceil(percent)));
}

std::string total_text(const Hotspot& kernel) {
  if (kernel.timed == 0) return {};
  return kernel.is_upper_bound ? "<= " + format_seconds(kernel.seconds) : estimate_text(kernel);
}

bool is_of(const CaptureResult& capture, const Hotspot& kernel) {
  return capture.kernel == kernel.name && capture.program == kernel.program;
}

std::string capture_statuses(const Application& application, const Hotspot& kernel) {
  std::vector<std::string> statuses;
  for (const CaptureResult& capture : application.captures) {
    if (is_of(capture, kernel)) statuses.push_back(capture.status);
  }
  return join(statuses);
}

TitledTable failure_table(const Application& application) {
  Table rows{{"function", "error", "calls", "kernel"}};
  for (const FailedCalls& calls : application.failed_calls)
    rows.push_back({calls.function, calls.error, std::to_string(calls.count), calls.kernel});
  return {failures_title, rows, "llrl"};
}

TitledTable hotspot_table(const Application& application, bool shows_captures) {
  TitledTable table{hotspots_title,
                    {{"kernel", "launches", "total", "median", "spread", "% of device",
                      "global / local size", "capture"}},
                    "lrrrrrll"};
  for (const Hotspot& kernel : application.kernels)
    table.rows.push_back({kernel.display_name, std::to_string(kernel.launches), total_text(kernel),
                          seconds_or_nothing(kernel.median_seconds), percent_text(kernel.spread, 1),
                          percent_text(kernel.share, 1), geometries_text(kernel),
                          shows_captures ? capture_statuses(application, kernel) : ""});
  std::vector<std::string> remarks;
  if (!application.transfers.empty())
    remarks.emplace_back("The percentages are of the time in kernels and transfers.");
  const auto remark_if = [&](const auto& applies, const char* text) {
    if (std::ranges::any_of(application.kernels, applies)) remarks.emplace_back(text);
  };
  remark_if([](const Hotspot& kernel) { return kernel.display_name != kernel.name; },
            "A number in parentheses marks a kernel of the same name in another program.");
  remark_if([](const Hotspot& kernel) { return kernel.estimated != 0 && !kernel.is_upper_bound; },
            "A total with ~ is an estimate. `--every-launch` times all launches, except those that "
            "wait for the compiler.");
  remark_if([](const Hotspot& kernel) { return kernel.is_upper_bound; },
            "A total with <= has a launch that ran beside a build, and may have waited for the "
            "compiler.");
  table.remark = join(remarks, " ");
  return table;
}

TitledTable geometry_table(const Application& application) {
  Table rows{{"kernel", "global size", "local size", "launches", "total"}};
  for (const Hotspot& kernel : application.kernels) {
    if (kernel.geometries.size() < 2) continue;
    for (const GeometryUse& use : kernel.geometries)
      rows.push_back({kernel.display_name, crossed(use.global),
                      use.local.empty() ? "auto" : crossed(use.local), std::to_string(use.launches),
                      use.seconds > 0 ? format_seconds(use.seconds) : ""});
  }
  return {"Kernels with several geometries", rows, "lllrr"};
}

TitledTable transfer_table(const Application& application) {
  Table rows{{"direction", "commands", "bytes", "total", "rate"}};
  for (const TransferTotal& each : application.transfers)
    rows.push_back({name_of(each.direction), std::to_string(each.count),
                    each.bytes != 0 ? format_bytes(each.bytes) : "", estimate_text(each),
                    rate_text(each.bytes_per_second, "B")});
  return {"Transfers", rows, "lrrrr"};
}

TitledTable build_table(const Application& application) {
  constexpr std::size_t most_letters = 60;
  Table rows{{"kind", "count", "total", "kernels"}};
  for (const BuildTotal& build : application.builds)
    rows.push_back({name_of(build.kind), std::to_string(build.count), format_seconds(build.seconds),
                    fmt::format("{:.{}}{}", build.kernels, most_letters,
                                build.kernels.size() > most_letters ? "..." : "")});
  return {"Builds", rows, "lrrl"};
}

TitledTable call_table(const std::string& title, const std::vector<CallTotal>& calls) {
  Table rows{{"function", "calls", "total"}};
  for (const CallTotal& call : calls)
    rows.push_back({call.name, std::to_string(call.calls), format_seconds(call.seconds)});
  return {title, rows, "lrr"};
}

TitledTable device_use_table(const Application& application) {
  Table rows{{"device", "in kernels", "busy", "of the run"}};
  for (const DeviceUse& device : application.devices)
    rows.push_back({device.name, format_seconds(device.kernel_seconds),
                    format_seconds(device.busy_seconds), percent_text(device.busy, 1)});
  return {"Devices", rows, "lrrr"};
}

TitledTable hotspot_change_table(const Application& application) {
  Table rows{{"kernel", "launches", "before", "after", "speedup", "verdict", "in"}};
  const bool has_several =
      std::ranges::any_of(application.changes, [&](const HotspotChange& change) {
        return change.origin != application.changes.front().origin;
      });
  for (const HotspotChange& change : application.changes) {
    const std::string launches =
        change.launches_before == change.launches_after
            ? std::to_string(change.launches_after)
            : fmt::format("{} to {}", change.launches_before, change.launches_after);
    rows.push_back({change.name, launches == "0" ? "" : launches,
                    seconds_or_nothing(change.seconds_before),
                    seconds_or_nothing(change.seconds_after),
                    change.speedup ? format_figure(*change.speedup) : "", name_of(change.verdict),
                    has_several ? change.origin : ""});
  }
  return {changes_title, rows, "lrrrrll",
          "Times are totals, and a kernel's speedup is per launch. The rest describes the last "
          "recording."};
}

std::string capture_text(const Application& application, const CaptureResult& capture) {
  const auto kernel = std::ranges::find_if(
      application.kernels, [&](const Hotspot& each) { return is_of(capture, each); });
  const std::string what =
      fmt::format("launch {} of {}", capture.launch,
                  kernel != application.kernels.end() ? kernel->display_name : capture.kernel);
  if (capture.folder.empty()) return fmt::format("Not captured, {}: {}", what, capture.message);
  return fmt::format("Captured {} in {}, and its replay is {}{}", what, capture.folder,
                     capture.status, capture.message.empty() ? "." : ": " + capture.message);
}

std::string gain_text(double speedup, SpeedVerdict verdict) {
  if (verdict == SpeedVerdict::inconclusive) return "too noisy to tell apart";
  return verdict == SpeedVerdict::tie ? "a tie" : "a speedup of " + format_figure(speedup);
}

std::string failure_text(const ReplacementUse& use, const CheckFailure& failure) {
  std::string text = fmt::format("The replacement of {} is wrong in launch {}: {}.", use.kernel,
                                 failure.launch, failure.message);
  if (!failure.capture.empty())
    text += fmt::format(" That launch is saved in {}.", failure.capture);
  if (!failure.may_have_changed_results)
    return text + " No launch was replaced, so the application's results are its own.";
  return text + " Other launches were replaced, so the application's results may be wrong.";
}

std::vector<std::string> replacement_paragraphs(const ReplacementUse& use) {
  const std::map<std::string, std::string> meanings{
      {"other-source-or-options", "had other source, includes or build options"},
      {"unknown-source",
       "came from a binary whose source is not known; empty the application's cache of kernels"},
      {"other-device", "ran on a device where it was not verified; give that with --device"},
      {"other-size",
       "failed a `require`, or had other values than the replacement has built in: its fixed "
       "sizes, "
       "its defines, or an argument that it drops"},
      {"captured", "ran unchanged for a capture"},
      {"refused-by-driver", "could not be given to it"},
      {"checked", "checked the replacement against the original"},
      {"not-yet-checked", "had a kind of launch that had not passed a check yet"},
      {"no-room-to-check", "needed a check, for which there was no room; raise --capture-limit"},
      {"after-difference", use.failure ? "came after the failed check"
                                       : "came after a check that was in doubt, and did not fail"}};
  std::string text = fmt::format("{} replaced {} of {} launches of {}, and {} ran unchanged.",
                                 join(use.captures, " and "), use.replaced,
                                 use.replaced + use.unchanged, use.kernel, use.unchanged);
  for (const auto& [reason, count] : use.reasons)
    text += fmt::format(" {} {}.", count, meanings.contains(reason) ? meanings.at(reason) : reason);
  std::vector<std::string> paragraphs{text};
  std::vector<std::string> times;
  if (use.seconds_before && use.seconds_after)
    times.push_back(fmt::format("On the captured launch, {} took {} before and takes {} now: {}.",
                                use.kernel, format_seconds(*use.seconds_before),
                                format_seconds(*use.seconds_after),
                                gain_text(*use.seconds_before / *use.seconds_after, use.verdict)));
  if (use.check_seconds > 0)
    times.push_back(fmt::format("Loading and checking the replacement took {}.",
                                format_seconds(use.check_seconds)));
  if (!times.empty()) paragraphs.push_back(join(times, " "));
  if (use.failure) paragraphs.push_back(failure_text(use, *use.failure));
  return paragraphs;
}

}  // namespace

std::string application_text(const Application& application) {
  return fmt::format("{}: {} after {}", shell_line(application.command),
                     application.signal ? fmt::format("ended by signal {}", *application.signal)
                                        : fmt::format("exit status {}", application.exit_status),
                     format_seconds(application.wall_seconds));
}

std::vector<TitledTable> recording_tables(const Application& application, std::size_t most_rows,
                                          bool shows_captures) {
  std::vector<TitledTable> tables{failure_table(application),
                                  hotspot_change_table(application),
                                  hotspot_table(application, shows_captures),
                                  geometry_table(application),
                                  transfer_table(application),
                                  build_table(application),
                                  call_table("Waits, summed over the threads", application.waits),
                                  call_table("Other calls", application.calls),
                                  device_use_table(application)};
  std::erase_if(tables, [](const TitledTable& table) { return table.rows.size() < 2; });
  for (TitledTable& table : tables) {
    // Kernels and failures are what a user has come for, so more of those are shown.
    const bool is_main = table.rows.front().front() == "kernel" || table.title == failures_title;
    const std::size_t shown = 1 + (is_main ? 4 : 1) * most_rows;
    if (table.rows.size() <= shown + 1) continue;
    const std::size_t more = table.rows.size() - shown;
    table.rows.resize(shown);
    table.rows.push_back({fmt::format("and {} more, which --json lists", more)});
  }
  return tables;
}

std::string capture_count_text(const Application& application) {
  std::map<std::string, int> counts;
  for (const CaptureResult& capture : application.captures) ++counts[capture.status];
  std::vector<std::string> parts;
  for (const auto& [status, count] : counts)
    parts.insert(status == "ok" ? parts.begin() : parts.end(), fmt::format("{} {}", count, status));
  return parts.empty() ? "" : fmt::format("Captures: {}.", join(parts));
}

std::vector<std::string> capture_paragraphs(const Application& application) {
  std::vector<std::string> paragraphs;
  for (const ReplacementUse& use : application.replacements)
    append(paragraphs, replacement_paragraphs(use));
  for (const CaptureResult& capture : application.captures)
    paragraphs.push_back(capture_text(application, capture));
  if (application.captures.size() > 1) paragraphs.push_back(capture_count_text(application));
  return paragraphs;
}

std::string steady_state_text(const Application& application) {
  if (!application.steady_state) return {};
  const SteadyState& steady = *application.steady_state;
  return fmt::format(
      "Start-up took {}. The steady state then lasted {}, with {} launches, and the device was "
      "busy for {} of it.",
      format_seconds(steady.start_up_seconds), format_seconds(steady.seconds), steady.launches,
      percent_text(steady.busy));
}

std::string finding_text(const ApplicationFinding& finding, double wall_seconds) {
  if (finding.seconds == 0) return finding.text;
  return fmt::format("{}, {} of the wall clock: {}", format_seconds(finding.seconds),
                     percent_text(finding.seconds / wall_seconds, 1), finding.text);
}

std::string render_profile(const Report& report, const Application& application) {
  std::string text = application_text(application) + "\n";
  if (application.steady_state) text += wrapped(steady_state_text(application), "");
  for (const TitledTable& table : recording_tables(application, 5))
    text += "\n" + table.title + "\n" + render_table(table.rows, table.alignment, "  ") +
            (table.remark.empty() ? "" : wrapped(table.remark, "  "));
  if (application.processes != 0) text += phases_table(report);
  if (!application.findings.empty()) text += "\nFindings\n";
  for (const ApplicationFinding& finding : application.findings)
    text += wrapped(finding_text(finding, application.wall_seconds), "  ") +
            wrapped("Next: " + finding.next_step, "    ");
  return text;
}

std::string render_outcome(const Application& application) {
  auto paragraphs = capture_paragraphs(application);
  const auto& kernels = application.kernels;
  // A kernel that has no time may be the hottest.
  if (paragraphs.empty() && application.changes.empty() && !kernels.empty())
    paragraphs.push_back(
        contains(kernels, 0, &Hotspot::timed)
            ? "To analyse or tune a kernel, record again with `--capture KERNEL`."
            : fmt::format(
                  "To analyse or tune the hottest kernel, record again with `--capture {}`.",
                  kernels.front().name));
  return paragraphs.empty() ? "" : "\n" + join(paragraphs, "\n") + "\n";
}

}  // namespace cldyno
