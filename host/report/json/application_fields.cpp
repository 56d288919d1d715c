// The JSON of a recording.
#include "report/json/result_fields.hpp"

namespace cldyno {

static void describe(Fields& fields, GeometryUse& use) {
  fields("global", use.global);
  fields("local", use.local);
  fields("launches", use.launches);
  fields("seconds", use.seconds);
}

static void describe(Fields& fields, Hotspot& kernel) {
  fields("name", kernel.name);
  fields("display_name", kernel.display_name);
  if (kernel.display_name.empty()) kernel.display_name = kernel.name;
  fields.text_or_null("program", kernel.program);
  fields("launches", kernel.launches);
  fields("seconds", kernel.seconds);
  fields("timed", kernel.timed);
  fields("estimated", kernel.estimated);
  fields("uncertainty_seconds", kernel.uncertainty_seconds);
  fields("is_upper_bound", kernel.is_upper_bound);
  fields("median_seconds", kernel.median_seconds);
  fields("spread", kernel.spread);
  fields("share", kernel.share);
  fields("devices", kernel.devices);
  fields("geometries", kernel.geometries);
}

static void describe(Fields& fields, TransferTotal& transfer) {
  fields("direction", transfer.direction);
  fields("count", transfer.count);
  fields("bytes", transfer.bytes);
  fields("seconds", transfer.seconds);
  fields("bytes_per_second", transfer.bytes_per_second);
  fields("estimated", transfer.estimated);
  fields("uncertainty_seconds", transfer.uncertainty_seconds);
}

static void describe(Fields& fields, BuildTotal& build) {
  fields("kind", build.kind);
  fields("kernels", build.kernels);
  fields("count", build.count);
  fields("seconds", build.seconds);
}

static void describe(Fields& fields, CallTotal& call) {
  fields("name", call.name);
  fields("calls", call.calls);
  fields("seconds", call.seconds);
}

static void describe(Fields& fields, DeviceUse& device) {
  fields("name", device.name);
  fields("platform", device.platform);
  fields("shares_host_memory", device.shares_host_memory);
  fields("kernel_seconds", device.kernel_seconds);
  fields("busy_seconds", device.busy_seconds);
  fields("busy", device.busy);
}

static void describe(Fields& fields, FailedCalls& calls) {
  fields("function", calls.function);
  fields("error", calls.error);
  fields("count", calls.count);
  fields.text_or_null("kernel", calls.kernel);
}

static void describe(Fields& fields, SteadyState& steady) {
  fields("start", steady.start);
  fields("end", steady.end);
  fields("launches", steady.launches);
  fields("busy", steady.busy);
  fields("seconds", steady.seconds);
  fields("start_up_seconds", steady.start_up_seconds);
}

static void describe(Fields& fields, ApplicationFinding& finding) {
  fields("rule", finding.rule);
  fields("seconds", finding.seconds);
  fields("text", finding.text);
  fields("next_step", finding.next_step);
}

static void describe(Fields& fields, CaptureResult& capture) {
  fields("kernel", capture.kernel);
  fields.text_or_null("program", capture.program);
  fields("launch", capture.launch);
  fields.text_or_null("folder", capture.folder);
  fields("status", capture.status);
  fields("message", capture.message);
}

static void describe(Fields& fields, CheckFailure& failure) {
  fields("launch", failure.launch);
  fields.text_or_null("capture", failure.capture);
  fields("message", failure.message);
  fields("may_have_changed_results", failure.may_have_changed_results);
}

static void describe(Fields& fields, ReplacementUse& use) {
  fields("kernel", use.kernel);
  fields("captures", use.captures);
  fields("replaced", use.replaced);
  fields("unchanged", use.unchanged);
  fields("reasons", use.reasons);
  fields("checked", use.checked);
  fields("check_seconds", use.check_seconds);
  fields("seconds_before", use.seconds_before);
  fields("seconds_after", use.seconds_after);
  fields.word_or_null("verdict", use.verdict);
  fields("failure", use.failure);
}

static void describe(Fields& fields, HotspotChange& change) {
  fields("name", change.name);
  fields("origin", change.origin);
  fields("launches_before", change.launches_before);
  fields("launches_after", change.launches_after);
  fields("seconds_before", change.seconds_before);
  fields("seconds_after", change.seconds_after);
  fields("speedup", change.speedup);
  fields("verdict", change.verdict);
}

void describe(Fields& fields, Application& application) {
  fields("command", application.command);
  fields("exit_status", application.exit_status);
  fields("signal", application.signal);
  fields("wall_seconds", application.wall_seconds);
  fields("overhead_seconds", application.overhead_seconds);
  fields("steady_state", application.steady_state);
  fields("failed_calls", application.failed_calls);
  fields("processes", application.processes);
  fields("kernels", application.kernels);
  fields("transfers", application.transfers);
  fields("builds", application.builds);
  fields("waits", application.waits);
  fields("calls", application.calls);
  fields("devices", application.devices);
  fields("findings", application.findings);
  fields("captures", application.captures);
  fields("replacements", application.replacements);
  if (fields.reading || !application.changes.empty()) fields("changes", application.changes);
}

}  // namespace cldyno
