#include "report/json/result_fields.hpp"

#include <cmath>

namespace cldyno {

void describe(Fields& fields, Cache& cache) {
  fields("name", cache.name);
  fields("bytes", cache.bytes);
  fields("instances", cache.instances);
  fields.if_known("ways", cache.ways, cache.ways != 0);
  fields("assumed", cache.assumed);
}

void describe(Fields& fields, Device& device) {
  fields("index", device.index);
  fields("name", device.name);
  fields("type", device.type);
  fields("simulator", device.simulator);
  fields("vendor", device.vendor);
  fields.text_or_null("board", device.board);
  fields.text_or_null("architecture", device.hardware.architecture);
  fields("platform", device.platform);
  fields("driver", device.driver);
  fields("language", device.language);
  fields("compute_units", device.compute_units);
  fields("vector_width", device.vector_width);
  fields("memory_bytes", device.memory_bytes);
  fields("max_buffer_bytes", device.max_buffer_bytes);
  fields.if_known("local_memory_bytes", device.local_memory_bytes, device.is_opencl());
  fields.if_known("max_work_group", device.max_work_group, device.is_opencl());
  fields("caches", device.caches);
  fields("features", device.features);
}

static void describe(Fields& fields, Mismatch& mismatch) {
  fields("buffer", mismatch.buffer);
  fields("index", mismatch.position);
  fields("expected", mismatch.expected);
  fields("actual", mismatch.actual);
}

static void describe(Fields& fields, ErrorSummary& errors) {
  // An input set goes by its own name.
  using Kind = VerificationRun::Kind;
  std::string name = errors.kind == Kind::set ? errors.set : name_of(errors.kind);
  fields("name", name);
  errors.kind = contains(all_names<Kind>(), name) ? parse_enum<Kind>(name, "name") : Kind::set;
  if (errors.kind == Kind::set) errors.set = name;
  fields("first_step", errors.first);
  fields("steps", errors.steps);
  fields("compared", errors.compared);
  fields("mismatches", errors.mismatches);
  fields("not_finite", errors.not_finite);
  fields("max_error", errors.max_error);
  fields("allowed_error", errors.allowed_error);
  fields("relative_l2_error", errors.relative_l2_error);
  fields.if_known("max_ulp", errors.max_ulp, errors.allowed_ulp != 0);
  fields.if_known("allowed_ulp", errors.allowed_ulp, errors.allowed_ulp != 0);
  fields("first_mismatch", errors.first_mismatch);
}

static void describe(Fields& fields, TimedLaunch& launch) {
  fields("entry", launch.entry);
  fields("global", launch.global);
  fields("local", launch.local);
  fields("piece", launch.piece);
  fields.word("when", launch.when, {"before", "each-step", "after"});
  fields("offset", launch.offset);
  fields("seconds", launch.seconds);
}

static void describe(Fields& fields, OutputSummary& output) {
  if (fields.reading) output.l2_norm = output.min = output.max = NAN;  // JSON stores NaN as null.
  fields("l2_norm", output.l2_norm);
  fields("min", output.min);
  fields("max", output.max);
}

static void describe(Fields& fields, Thumbnail& picture) {
  fields("caption", picture.caption);
  fields("png_base64", picture.png_base64);
}

static void describe(Fields& fields, SourceLine& place) {
  fields("file", place.file);
  fields("line", place.line);
  fields("source", place.text);
}

static void describe(Fields& fields, Fault& fault) {
  fields("kind", fault.kind);
  describe(fields, fault.place);
  fields("message", fault.message);
  fields("entry", fault.entry);
  fields.text_or_null("array", fault.array);
  fields("item", fault.item);
  fields("other", fault.other);
  fields("other_item", fault.other_item);
  fields("reports", fault.reports);
}

static void describe(Fields& fields, Inspection& found) {
  fields("faults", found.faults);
  fields("groups", found.groups);
  fields("groups_checked", found.groups_checked);
  fields.text_or_null("part", found.part);
  fields("steps_checked", found.steps_checked);
  fields("races_checked", found.races_checked);
  fields("uninitialised_checked", found.uninitialised_checked);
  fields.text_or_null("not_checked", found.not_checked);
}

static void describe(Fields& fields, Power& power) {
  fields("watts", power.watts);
  fields("joules_per_step", power.joules_per_step);
  fields("clock_hz", power.clock_hz);
  fields("throttled", power.throttled);
  fields.word_or_null("throttle_reason", power.throttle_reason);
}

static void describe(Fields& fields, Measurement& measured) {
  fields("steps_timed", measured.steps_timed);
  fields.group("seconds", [&](Fields& seconds) {
    Timing& timing = measured.seconds;
    seconds("kernel", timing.kernel);
    seconds("step", measured.step_seconds);
    seconds("busy", timing.busy);
    seconds("enqueue", timing.enqueue);
    seconds("queue_wait", timing.queue_wait);
    seconds("submit_wait", timing.submit_wait);
    seconds.if_known("round_trip", timing.end_to_end, timing.end_to_end != 0);
    seconds.if_known("upload", timing.upload, timing.end_to_end != 0);
    seconds.if_known("download", timing.download, timing.end_to_end != 0);
    seconds.if_known("conversion", timing.conversion, timing.end_to_end != 0);
    seconds("first_result", measured.startup_seconds);
    seconds("first_result_warm", measured.warm_startup_seconds);
  });
  fields.group("break_even_launches", [&](Fields& launches) {
    launches("cold", measured.break_even_cold);
    launches("warm", measured.break_even_warm);
  });
  fields.group("rates", [&](Fields& rates) {
    rates("items_per_second", measured.rates.items_per_second);
    rates("flops_per_second", measured.rates.flops_per_second);
    rates("bytes_per_second", measured.rates.bytes_per_second);
  });
  fields.word("clock", measured.seconds.host_clock, {"events", "host"});
  fields("cores_busy", measured.seconds.cores);
  fields("contention", measured.contention);
  fields("power", measured.power);
  fields("samples", measured.samples);
  fields("spread", measured.spread);
  fields.if_known("rank", measured.rank, measured.rank != 0);
  fields("speedup", measured.speedup);
  fields("speedup_low", measured.speedup_low);
  fields("speedup_high", measured.speedup_high);
  fields.word_or_null("verdict", measured.verdict);
  fields("ties", measured.ties);
  fields("working_set_bytes", measured.working_set_bytes);
  fields.text_or_null("fits", measured.fits);
  fields("max_ulp", measured.max_ulp);
  fields("share_of_limit", measured.fraction_of_peak);
  fields.text_or_null("limit", measured.limit);
}

namespace {

Json nulled(Json figures) {
  if (!figures.is_object()) return figures.is_array() ? Json::array() : Json();
  for (Json& member : figures) member = nulled(member);
  return figures;
}

// A failed configuration has the same fields as any other, with null for every figure.
void describe_figures(Fields& fields, std::optional<Measurement>& measurement) {
  if (fields.reading && fields.has("steps_timed")) measurement.emplace();
  if (measurement) return describe(fields, *measurement);
  if (!fields.reading) fields.node().update(nulled(json_of(Measurement())));
}

}  // namespace

void describe(Fields& fields, Result& result) {
  fields("id", result.id);
  fields("workload", result.workload);
  fields("kernel", result.kernel);
  fields("entries", result.entries);
  fields("route", result.route);
  fields.word_or_null("build_cache", result.build_cache);
  fields("label", result.label);
  fields("device", result.device);
  fields("threads", result.threads);
  fields("partition", result.placement.partition);
  fields("round_trip", result.placement.end_to_end);
  fields.word("buffers", result.placement.mapped, {"copied", "mapped"});
  fields.word("queue", result.placement.out_of_order, {"in-order", "out-of-order"});
  fields("chunks", result.chunks);
  fields.word("caches", result.cold_caches, {"warm", "cold"});
  fields("build_options", result.build_options);
  fields.word("denormals", result.flush_denormals, {"keep", "flush"});
  fields("preset", result.preset);
  fields("variables", result.variables);
  fields("headline", result.headline);
  fields("inputs", result.inputs);
  fields("lengths", result.lengths);
  fields("params", result.params);
  fields("tuned", result.tuned);
  fields.if_known("fold", result.fold, !result.fold.empty());
  fields("folded", result.folded);
  fields("global", result.global);
  fields("local", result.local);
  fields("launches", result.launches);
  fields.text_or_null("reference", result.reference);
  fields("not_compared", result.not_compared);
  fields("unit", result.unit);
  fields("steps", result.steps);
  fields("status", result.status);
  fields("exit_status", result.exit);
  fields("message", result.message);
  describe_figures(fields, result.measurement);
  fields("verification", result.error_summaries);
  fields("skipped_sets", result.coverage.skipped_sets);
  fields("inconclusive_sets", result.coverage.inconclusive_sets);
  fields("relies_on", result.coverage.relies_on);
  fields.by_name("outputs", result.outputs);
  if (fields.reading || !result.agrees_with.empty()) fields("agrees_with", result.agrees_with);
  if (fields.reading || result.inspection) fields("check", result.inspection);
  describe_explanation(fields, result);
  if (fields.reading || result.picture) fields("picture", result.picture);
  if (fields.reading || !result.origin.empty()) fields("origin", result.origin);
  fields.group("provenance", [&](Fields& provenance) {
    provenance("source", result.source_path);
    provenance("source_hash", result.source_hash);
    provenance("defines", result.defines);
  });
}

}  // namespace cldyno
