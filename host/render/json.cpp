#include "render/json.hpp"

#include <nlohmann/json.hpp>

namespace cldyno {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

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
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  return {{"steps_timed", measured.steps_timed},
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
            {"first_result", measured.first_result_seconds}}},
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
            {"entries", result.entry.empty() ? Json::array() : Json::array({result.entry})},
            {"route", "source"},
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
            {"unit", result.unit},
            {"steps", result.steps},
            {"status", name_of(result.status)},
            {"message", result.message}};
  json.update(result.measurement ? measurement_json(*result.measurement)
                                 : nulled(measurement_json({})));
  json["verification"] = list_of(result.verdicts, verdict_json);
  json["outputs"] = outputs;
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
