#include "render/json.hpp"

#include "base/text.hpp"

#include <nlohmann/json.hpp>

namespace cldyno {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Range, class Convert>
Json list_of(const Range& range, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : range) list.push_back(convert(item));
  return list;
}

// Values that were typed as text are numbers here, where they are numbers.
Json values_json(const std::map<std::string, std::string>& values) {
  Json object = Json::object();
  for (const auto& [name, text] : values) {
    const Json parsed = Json::parse(text, nullptr, false);
    object[name] = parsed.is_number() ? parsed : Json(text);
  }
  return object;
}

Json device_json(const Device& device) {
  return {
      {"name", device.name},
      {"type", name_of(device.type)},
      {"simulator", device.simulator},
      {"vendor", device.vendor},
      {"platform", device.platform},
      {"driver", device.driver},
      {"language", device.language},
      {"compute_units", device.compute_units},
      {"vector_width", device.vector_width},
      {"memory_bytes", device.memory_bytes},
      {"max_buffer_bytes", device.max_buffer_bytes},
      {"local_memory_bytes", device.is_opencl() ? Json(device.local_memory_bytes) : Json()},
      {"max_work_group", device.is_opencl() ? Json(device.max_work_group) : Json()},
      {"caches",
       list_of(
           device.caches,
           [](const Cache& cache) -> Json {
             return {{"name", cache.name}, {"bytes", cache.bytes}, {"instances", cache.instances}};
           })},
      {"features", device.features}};
}

Json verdict_json(const Verdict& verdict) {
  Json first;
  if (const auto& mismatch = verdict.first_mismatch) {
    first = {{"buffer", mismatch->buffer},
             {"index", mismatch->position},
             {"expected", mismatch->expected},
             {"actual", mismatch->actual}};
  }
  return {{"name", verdict.name},
          {"steps", verdict.steps},
          {"compared", verdict.compared},
          {"mismatches", verdict.mismatches},
          {"not_finite", verdict.not_finite},
          {"max_error", verdict.max_error},
          {"allowed_error", verdict.allowed_error},
          {"relative_l2_error", verdict.relative_l2_error},
          {"max_ulp", verdict.allowed_ulp != 0 ? Json(verdict.max_ulp) : Json()},
          {"allowed_ulp", verdict.allowed_ulp != 0 ? Json(verdict.allowed_ulp) : Json()},
          {"first_mismatch", first}};
}

Json measurement_json(const Measurement& measured) {
  const auto of_trip = [&](double seconds) {
    return measured.seconds.round_trip != 0 ? Json(seconds) : Json();
  };
  return {
      {"steps_timed", measured.steps_timed},
      {"seconds",
       {{"kernel", measured.seconds.kernel},
        {"step", measured.step_seconds},
        {"busy", measured.seconds.busy},
        {"enqueue", measured.seconds.enqueue},
        {"queue_wait", measured.seconds.queue_wait},
        {"submit_wait", measured.seconds.submit_wait},
        {"round_trip", of_trip(measured.seconds.round_trip)},
        {"upload", of_trip(measured.seconds.upload)},
        {"download", of_trip(measured.seconds.download)},
        {"first_result", measured.first_result_seconds},
        {"first_result_warm", or_null(measured.warm_first_result_seconds)}}},
      {"break_even_launches",
       {{"cold", or_null(measured.break_even_cold)}, {"warm", or_null(measured.break_even_warm)}}},
      {"rates",
       {{"items_per_second", or_null(measured.rates.items_per_second)},
        {"flops_per_second", or_null(measured.rates.flops_per_second)},
        {"bytes_per_second", or_null(measured.rates.bytes_per_second)}}},
      {"samples", measured.samples},
      {"spread", or_null(measured.spread)},
      {"rank", measured.rank != 0 ? Json(measured.rank) : Json()},
      {"speedup", or_null(measured.speedup)},
      {"speedup_low", or_null(measured.speedup_low)},
      {"speedup_high", or_null(measured.speedup_high)},
      {"verdict", text_or_null(measured.verdict)},
      {"ties", measured.ties},
      {"working_set_bytes", measured.working_set_bytes},
      {"fits", text_or_null(measured.fits)},
      {"max_ulp", or_null(measured.max_ulp)},
      {"share_of_limit", or_null(measured.share_of_limit)}};
}

Json launch_json(const Launch& launch) {
  return {{"entry", launch.entry},
          {"global", launch.global},
          {"local", launch.local},
          {"once", launch.when != When::each_step}};
}

Json inspection_json(const Inspection& found) {
  const auto fault_json = [](const Fault& fault) -> Json {
    return {{"kind", fault.kind},
            {"file", fault.place.file},
            {"line", fault.place.line},
            {"source", fault.place.text},
            {"message", fault.message},
            {"entry", fault.entry},
            {"item", fault.item},
            {"other_item", fault.other_item},
            {"other_line", fault.other ? Json(fault.other->line) : Json()},
            {"reports", fault.reports}};
  };
  return {{"faults", list_of(found.faults, fault_json)},
          {"groups", found.groups},
          {"groups_checked", found.groups_checked},
          {"steps_checked", found.steps_checked},
          {"races_checked", found.races_checked},
          {"uninitialised_checked", found.uninitialised_checked}};
}

Json summary_json(const CodeSummary& summary) {
  const auto by_width = [](const std::map<std::int64_t, std::int64_t>& counts) {
    Json object = Json::object();
    for (const auto& [bits, count] : counts) object[std::to_string(bits)] = count;
    return object;
  };
  return {{"entry", summary.entry},
          {"language", text_or_null(summary.language)},
          {"instructions", summary.instructions},
          {"arithmetic_bits", by_width(summary.arithmetic_bits)},
          {"access_bits", by_width(summary.access_bits)},
          {"calls", summary.calls},
          {"spills", or_null(summary.spills)},
          {"reloads", or_null(summary.reloads)},
          {"spill_bytes", or_null(summary.spill_bytes)},
          {"reload_bytes", or_null(summary.reload_bytes)},
          {"registers", or_null(summary.registers)},
          {"local_memory_bytes", or_null(summary.local_memory_bytes)}};
}

// A failed row has the same fields as any other, with null for every figure.
Json nulled(Json figures) {
  if (!figures.is_object()) return figures.is_array() ? Json::array() : Json();
  for (Json& member : figures) member = nulled(member);
  return figures;
}

Json result_json(const Result& result) {
  Json variables = Json::object();
  for (const auto& [name, value] : result.variables) {
    variables[name] = value.is_integer() ? Json(value.integer()) : Json(value.real());
  }
  Json outputs = Json::object();
  for (const Summary& output : result.outputs) {
    outputs[output.name] = {{"l2_norm", output.l2_norm}, {"min", output.min}, {"max", output.max}};
  }
  Json json{{"id", result.id},
            {"workload", result.workload},
            {"kernel", result.kernel},
            {"entries", result.entries},
            {"route", name_of(result.route)},
            {"build_cache", text_or_null(result.build_cache)},
            {"label", result.label},
            {"device", device_json(result.device)},
            {"threads", result.threads},
            {"partition", result.placement.partition},
            {"round_trip", result.placement.round_trip},
            {"buffers", result.placement.mapped ? "mapped" : "copied"},
            {"queue", result.placement.out_of_order ? "out-of-order" : "in-order"},
            {"chunks", result.chunks},
            {"caches", result.cold_caches ? "cold" : "warm"},
            {"build_options", result.build_options},
            {"denormals", result.flush_denormals ? "flush" : "keep"},
            {"preset", result.preset},
            {"variables", variables},
            {"inputs", values_json(result.inputs)},
            {"params", values_json(result.params)},
            {"global", result.global},
            {"local", result.local},
            {"launches", list_of(result.launches, launch_json)},
            {"reference", text_or_null(result.reference)},
            {"unit", result.unit},
            {"steps", result.steps},
            {"status", name_of(result.status)},
            {"message", result.message}};
  json.update(result.measurement ? measurement_json(*result.measurement)
                                 : nulled(measurement_json({})));
  json["verification"] = list_of(result.verdicts, verdict_json);
  json["outputs"] = outputs;
  if (result.inspection) json["check"] = inspection_json(*result.inspection);
  json["provenance"] = {{"source", result.source_path},
                        {"source_hash", result.source_hash},
                        {"defines", values_json(result.defines)}};
  return json;
}

// Paths and compilers' logs need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string render_json(const Report& report) {
  const auto phase_json = [](const Phase& phase) -> Json {
    return {{"name", phase.name}, {"seconds", phase.seconds}, {"result", or_null(phase.result)}};
  };
  return text_of({{"schema", schema},
                  {"version", report.version},
                  {"started", report.started},
                  {"command", report.command},
                  {"complete", report.complete},
                  {"wall_seconds", report.wall_seconds},
                  {"phases", list_of(report.phases, phase_json)},
                  {"results", list_of(report.results, result_json)},
                  {"limits", list_of(report.limits, result_json)},
                  {"notices", report.notices}});
}

std::string render_json(const Compilation& compilation) {
  return text_of({{"schema", schema},
                  {"source", compilation.source},
                  {"emit", text_or_null(compilation.kind)},
                  {"device", compilation.device ? device_json(*compilation.device) : Json()},
                  {"defines", values_json(compilation.defines)},
                  {"entries", names_of(compilation.entries)},
                  {"code", list_of(compilation.summaries, summary_json)}});
}

std::string render_json(const Inventory& inventory) {
  const auto listed = [](const Device& device) {
    Json json{{"index", device.index}};
    json.update(device_json(device));
    return json;
  };
  return text_of({{"schema", schema},
                  {"devices", list_of(inventory.devices, listed)},
                  {"notices", inventory.notices}});
}

}  // namespace cldyno
