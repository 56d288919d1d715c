// The JSON of ceilings, rooflines and advice, for the other files of this folder.

#include "report/json/result_fields.hpp"

namespace cldyno {

void describe(Fields& fields, CodeSummary& summary) {
  const auto by_width = [&](const std::string& key, std::map<std::int64_t, std::int64_t>& counts) {
    fields.group(key, [&](Fields& widths) {
      for (const auto& item : widths.node().items()) counts[std::atoll(item.key().c_str())];
      for (auto& [bits, count] : counts) widths(std::to_string(bits), count);
    });
  };
  fields("entry", summary.entry);
  fields.word_or_null("language", summary.language);
  fields("instructions", summary.instructions);
  by_width("arithmetic_bits", summary.arithmetic_bits);
  by_width("access_bits", summary.access_bits);
  fields("calls", summary.calls);
  fields("spills", summary.spills);
  fields("reloads", summary.reloads);
  fields("spill_bytes", summary.spill_bytes);
  fields("reload_bytes", summary.reload_bytes);
  fields("registers", summary.registers);
  fields("local_memory_bytes", summary.local_memory_bytes);
}

void describe(Fields& fields, Peaks& peaks) {
  fields("device", peaks.device);
  fields("threads", peaks.threads);
  fields("measured", peaks.measured);
  fields("busy", peaks.busy);
  for (const auto& [name, member] : ceiling_tables) fields(name, peaks.*member);
}

static void describe(Fields& fields, Level& level) {
  fields("bytes", level.bytes);
  fields("source", level.basis);
  fields("simulated_bytes", level.simulated_bytes);
  if (fields.reading) level.timed = fields.has("bytes_per_second");
  if (fields.reading && fields.has("read_bytes")) level.flow.emplace();
  if (level.flow) {
    fields("read_bytes", level.flow->read);
    fields("written_bytes", level.flow->written);
  }
  fields.if_known("bytes_per_second", level.bytes_per_second, level.timed);
  fields("flops_per_byte", level.arithmetic_intensity);
  fields("ceiling", level.ceiling);
  fields("share_of_time", level.fraction);
}

static void describe(Fields& fields, Roofline& roofline) {
  fields("flops", roofline.flops);
  fields("source", roofline.flops_basis);
  fields.if_known("flops_per_second", roofline.flops_per_second,
                  roofline.flops_per_second > 0 || roofline.headroom);
  fields.word("precision", roofline.in_double, {"float", "double"});
  fields("ceiling", roofline.compute_ceiling);
  fields("share_of_time", roofline.compute_fraction);
  fields.text_or_null("bound", roofline.bound);
  fields("headroom", roofline.headroom);
  fields("above_roof", roofline.above_roof);
}

static void describe(Fields& fields, Finding& finding) {
  fields("rule", finding.rule);
  fields("text", finding.text);
  fields("summary", finding.summary);
  fields("evidence", finding.evidence);
  fields("next_step", finding.next_step);
  fields("gain", finding.gain);
  fields("gain_low", finding.gain_low);
  fields("gain_high", finding.gain_high);
  fields.word("scope", finding.whole_run, {"kernel", "run"});
  fields.text_or_null("file", finding.file);
  fields.if_known("line", finding.line, finding.line != 0);
}

static void describe(Fields& fields, Stride& stride) {
  fields.word("pattern", stride.pattern, {"unknown", "uniform", "unit", "strided", "random"});
  fields.if_known("stride_bytes", stride.bytes, stride.pattern == Pattern::strided);
}

static void describe(Fields& fields, LineAccess& access) {
  fields("file", access.site.file);
  fields("line", access.site.line);
  fields.word("kind", access.site.kind, {"load", "store", "atomic", "streaming-store"});
  fields.word("space", access.site.space, {"global", "constant", "local"});
  fields.text_or_null("buffer", access.buffer);
  fields("bytes", access.site.bytes);
  fields("count", access.count);
  fields("across_items", access.across_items);
  fields("along_loop", access.along_loop);
  fields("moved_bytes", access.moved_bytes);
  fields("coalesced", access.coalesced);
  fields.if_known("bank_passes", access.bank_passes, access.bank_passes != 0);
  fields.if_known("bank_conflicts", access.bank_conflicts, access.bank_passes != 0);
}

static void describe(Fields& fields, LineWork& work) {
  fields("file", work.file);
  fields("line", work.line);
  fields("instructions", work.instructions);
  fields("idle_instructions", work.idle_instructions);
}

static void describe(Fields& fields, Loop& loop) {
  fields("file", loop.file);
  fields("line", loop.line);
  fields("entries", loop.entries);
  fields("trips", loop.trips);
}

static void describe(Fields& fields, SourceText& source) {
  fields("file", source.file);
  fields("text", source.text);
}

static void describe(Fields& fields, Trace& trace) {
  Basis basis = Basis::simulated;
  fields("source", basis);
  fields("simulated_share", trace.simulated_fraction);
  fields("flops", trace.operations.flops);
  fields("double_flops", trace.operations.double_flops);
  fields("loads", trace.loads);
  fields("stores", trace.stores);
  fields("index_operations", trace.operations.index_operations);
  fields("index_divisions", trace.operations.index_divisions);
  fields("integer_operations", trace.operations.integer_operations);
  fields("barriers", trace.operations.barriers);
  fields("private_accesses", trace.operations.private_accesses);
  fields("local_bytes", trace.local_bytes);
  fields("compulsory_bytes", trace.compulsory_bytes);
  fields("busy_units", trace.busy_units);
  fields("accesses", trace.accesses);
  fields("loops", trace.loops);
  fields("lines", trace.lines);
  fields.if_known("warp_instructions", trace.warp_instructions, trace.warp_instructions != 0);
  fields("sources", trace.sources);
}

static void describe(Fields& fields, Counters& counters) {
  fields("dram_read_bytes", counters.dram_read_bytes);
  fields("dram_written_bytes", counters.dram_written_bytes);
  fields("l2_bytes", counters.l2_bytes);
  fields("warp_instructions", counters.warp_instructions);
  fields("bank_conflicts", counters.bank_conflicts);
  fields("occupancy", counters.occupancy);
  fields("stalls", counters.stalls);
  fields("passes", counters.passes);
}

static void describe(Fields& fields, Analysis& analysis) {
  fields.group("model", [&](Fields& model) {
    model("caches", analysis.machine.caches);
    model("own_caches", analysis.uses_device_caches);
    model("units", analysis.machine.units);
    model.if_known("warp", analysis.machine.warp, analysis.machine.warp != 0);
    model("order", analysis.order);
    model("occupancy", analysis.occupancy);
    model.word_or_null("occupancy_limit", analysis.occupancy_limit);
  });
  fields("counts", analysis.trace);
  fields("counters", analysis.counters);
  fields("code", analysis.code);
  fields.text_or_null("assembly", analysis.assembly);
  fields.group("transfers", [&](Fields& transfers) {
    transfers("bytes", analysis.transfer_bytes);
    transfers("seconds", analysis.transfer_seconds);
    transfers("source", analysis.transfer_basis);
    transfers("kernel_seconds", analysis.kernel_seconds);
  });
}

void describe_explanation(Fields& fields, Result& result) {
  if (fields.reading || result.roofline) fields("roofline", result.roofline);
  if (result.roofline) fields.by_name("traffic", result.roofline->levels);
  if (fields.reading || result.analysis) fields("analysis", result.analysis);
  if (result.analysis) fields("findings", result.analysis->findings);
}

}  // namespace cldyno
