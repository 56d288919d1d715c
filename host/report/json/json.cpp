#include "report/json/json.hpp"

#include <limits>

#include "report/json/result_fields.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace cldyno {

static void describe_schema(Fields& fields) {
  constexpr int current = 1;
  int schema = fields.reading ? 0 : current;
  fields("schema", schema);
  if (schema == 0)
    fail(Exit::usage, "it has no 'schema', so it is not a cldyno report; write one with --json");
  if (schema != current)
    fail(Exit::usage, "it has schema {}, and this cldyno reads {}; use a newer cldyno", schema,
         current);
}

static void describe(Fields& fields, Phase& phase) {
  fields("name", phase.name);
  fields("seconds", phase.seconds);
  fields("result", phase.result);
}

static void describe(Fields& fields, Effect& effect) {
  fields("name", effect.name);
  fields("share", effect.share);
  fields("slowdown", effect.slowdown);
  fields("best", effect.best);
  fields("worst", effect.worst);
}

static void describe(Fields& fields, Search& search) {
  fields("device", search.device);
  fields("label", search.label);
  fields("size", search.size);
  fields("ranks", search.ranks);
  fields("seed", search.seed);
  fields("combinations", search.combinations);
  fields("possible", search.possible);
  fields("first_result", search.first_result);
  fields("tried", search.tried);
  fields("resumed", search.resumed);
  fields("seconds", search.seconds);
  fields("winner", search.winner);
  fields("rivals", search.rivals);
  fields("unbeaten", search.unbeaten);
  fields("stored", search.stored);
  fields("groups", search.groups);
  fields("effects", search.effects);
  fields("overall", search.overall);
  fields("overall_slowdown", search.overall_slowdown);
}

static void describe(Fields& fields, Span& span) {
  fields("track", span.track);
  fields("name", span.name);
  fields("start", span.start);
  fields("end", span.end);
  fields("count", span.count);
  fields("result", span.result);
  fields("bytes_per_second", span.bytes_per_second);
  if (fields.reading || !span.phase.empty()) fields("phase", span.phase);
  if (fields.reading || !span.geometry.empty()) fields("geometry", span.geometry);
  if (fields.reading || span.link != 0) fields("link", span.link);
}

static void describe(Fields& fields, Bin& bin) {
  fields("low", bin.low);
  fields("high", bin.high);
  fields("seconds", bin.seconds);
}

static void describe(Fields& fields, Change& change) {
  fields("before", change.before);
  fields("after", change.after);
  fields("speedup", change.speedup);
  fields("speedup_low", change.low);
  fields("speedup_high", change.high);
  fields("verdict", change.verdict);
}

static void describe(Fields& fields, Report& report) {
  describe_schema(fields);
  fields("version", report.version);
  fields("started", report.started);
  fields("command", report.command);
  fields("complete", report.complete);
  fields("wall_seconds", report.wall_seconds);
  if (fields.reading || report.application) fields("application", report.application);
  fields.streamed("phases", report.phases);
  fields.streamed("results", report.results);
  fields("limits", report.limits);
  fields("notices", report.notices);
  fields("peaks", report.peaks);
  if (fields.reading || !report.changes.empty()) fields("changes", report.changes);
  fields("bandwidth", report.bandwidth);
  fields("spans_left_out", report.spans_left_out);
  fields.streamed("timeline", report.timeline);
  if (!fields.reading && report.searches.empty()) return;
  fields("searches", report.searches);
  if (fields.reading) return;
  const Search& first = report.searches.front();
  for (const auto& [key, index] :
       {std::pair("best", first.winner), {"best_overall", first.overall}}) {
    std::optional<std::map<std::string, std::string>> params;
    if (index) params = report.results.at(index.value_or(0)).params;
    fields(key, params);
  }
}

static void describe(Fields& fields, Trial& trial) {
  describe_schema(fields);
  fields("seconds", trial.seconds);
  fields("result", trial.result);
}

static void describe(Fields& fields, Inventory& inventory) {
  describe_schema(fields);
  fields("devices", inventory.devices);
  fields("notices", inventory.notices);
}

static void describe(Fields& fields, Compilation& compilation) {
  describe_schema(fields);
  fields("source", compilation.source);
  fields.text_or_null("emit", compilation.kind);
  fields("device", compilation.device);
  fields("defines", compilation.defines);
  auto entries = names_of(compilation.entries);
  fields("entries", entries);
  fields("code", compilation.summaries);
}

static void describe(Fields& fields, ExportedWinner& winner) {
  fields("device", winner.device);
  fields("platform", winner.platform);
  const bool has_size = !winner.global.empty() || !winner.size.empty();
  if (has_size) fields("size", winner.size);
  fields("params", winner.params);
  fields("options", winner.options);
  if (has_size) fields("global", winner.global);
  fields("local", winner.local);
  if (has_size) fields("seconds", winner.seconds);
  fields("verified", winner.verified);
  if (!winner.fold.empty()) fields("fold", winner.fold);
}

static void describe(Fields& fields, Winners& winners) {
  describe_schema(fields);
  fields("kernel", winners.kernel);
  fields("winners", winners.by_size);
  fields("overall", winners.overall);
}

std::string render_json(const Winners& winners) { return json_text(json_of(winners)); }

std::string render_json(const Report& report) {
  std::string text = json_text(json_of(report, Fields::Mode::outline));
  // Each of these keys stands once at this depth, since strings have their newlines escaped.
  const auto fill = [&](const char* key, const auto& items, int indent) {
    const std::string empty = fmt::format("\n  \"{}\": []", key);
    const auto close = text.find(empty) + empty.size() - 1;
    const std::string rest = text.substr(close);
    text.resize(close);
    for (const auto& item : items) {
      if (&item != items.data()) text += ',';
      for (const std::string& line : lines_of(json_text(json_of(item), indent)))
        text.append("\n    ").append(line);
    }
    text += "\n  " + rest;
  };
  fill("phases", report.phases, -1);
  fill("timeline", report.timeline, -1);
  fill("results", report.results, 2);
  return text;
}

std::string render_json(const Inventory& inventory) { return json_text(json_of(inventory)); }
std::string render_json(const Compilation& compilation) { return json_text(json_of(compilation)); }

Report load_report(const std::string& path) {
  const std::string text = read_text(path, std::numeric_limits<std::size_t>::max());
  return located(path, [&] {
    Report report = parse_report(text);
    check_report(report);
    return report;
  });
}

std::string json_line(const Trial& trial) { return json_text(json_of(trial), -1); }
std::string json_line(const Report& report) { return json_text(json_of(report), -1); }
Trial parse_trial(std::string_view line) { return parse_json<Trial>(line); }
Report parse_report(std::string_view text) { return parse_json<Report>(text); }

}  // namespace cldyno
