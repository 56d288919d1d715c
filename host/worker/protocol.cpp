// A message is its length, then MessagePack, which unlike JSON text carries NaN and any bytes.
#include "worker/protocol.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& target, const std::optional<T>& value) {
    if (value) target = *value;
  }
  static void from_json(const json& source, std::optional<T>& value) {
    if (!source.is_null()) value = source.get<T>();
  }
};

// A variant is its index, then its value.
template <class... Alternatives>
struct nlohmann::adl_serializer<std::variant<Alternatives...>> {
  static void to_json(json& target, const std::variant<Alternatives...>& value) {
    std::visit([&](const auto& held) { target = json::array({value.index(), held}); }, value);
  }
  static void from_json(const json& source, std::variant<Alternatives...>& value) {
    std::size_t index = 0;
    ((source.at(0) == index++ ? void(value = source.at(1).get<Alternatives>()) : void()), ...);
  }
};

namespace cldyno {

static void to_json(nlohmann::json& target, const Number& number) {
  target = number.is_integer() ? nlohmann::json(number.integer()) : nlohmann::json(number.real());
}
static void from_json(const nlohmann::json& source, Number& number) {
  number = source.is_number_integer() ? Number(source.get<std::int64_t>())
                                      : Number(source.get<double>());
}

static void to_json(nlohmann::json& target, const SharedText& text) { target = text.str(); }
static void from_json(const nlohmann::json& source, SharedText& text) {
  text = source.get<std::string>();
}

static void to_json(nlohmann::json& /*target*/, const Argument::NullPointer& /*null*/) {}
static void from_json(const nlohmann::json& /*source*/, Argument::NullPointer& /*null*/) {}

// Each line lists all members of its struct. tests/unit/protocol_test.cpp fails if one is missing.
#define WIRE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
WIRE(Cache, name, bytes, instances, ways)
WIRE(DriverTraits, short_name, compiles_per_local_size, small_grid_limit, verbose_option, settings)
WIRE(HardwareTraits, nvidia, warp_size, work_items_per_unit, registers_per_unit, l1_bytes_per_unit,
     local_memory_multiple)
WIRE(ImageLimits, max_2d, max_3d, max_layers, max_buffer_pixels)
WIRE(Device, view_alignment_bytes, images, index, type, simulator, same_name_index, name, vendor,
     platform, driver, language, compute_units, hardware_threads, vector_width, memory_bytes,
     max_buffer_bytes, uses_host_memory, local_memory_bytes, constant_memory_bytes, max_work_group,
     max_work_items, caches, features, driver_traits, hardware)
WIRE(Inventory, devices, notices)
WIRE(Placement, device, opencl, threads, partition, end_to_end, mapped, out_of_order)
WIRE(ElementType, scalar, lanes)
WIRE(Field, name, declarator, type, offset, strides, first_bit, bits)
WIRE(ImageFormat, order, type)
WIRE(ImageSampler, addressing, linear, normalised)
WIRE(PixelConversion, in_colour, channels, opaque, scale)
WIRE(Parameter, name, type, space, read_only, struct_bytes, fields, write_only)
WIRE(Entry, name, parameters, local_memory_bytes, required_local)
WIRE(Program, path, source, source_hash, hash_complete, function, defines, include_folders, options,
     flush_denormals, prelude, included, route, payload, signature)
WIRE(Binary, payload, log, variants)
WIRE(Layout, shape, nx, ny, nz, halo, origin, stride_y, stride_z, size)
WIRE(Expression, kind, number, name, arguments)
WIRE(Fill, expression, path, file_shape, reshaped, computed_as, nudge, nudge_seed, pixels, fields,
     field, inherited, record_offsets)
WIRE(Buffer, name, type, layout, fill, on_device, written, write_only, scratch, record, fields,
     format)
WIRE(Argument::Bytes, bytes)
WIRE(Argument::PerStep, type, expression)
WIRE(Argument::BufferName, name, offset_bytes, image)
WIRE(Argument::LocalMemory, bytes)
WIRE(Argument, name, content)
WIRE(Launch, program, when, entry, global, local, arguments, piece, offset, seconds)
WIRE(Extent, offset, own_bytes, bytes)
WIRE(Chunk, launches, extents)
WIRE(Criterion, match, rtol, atol)
WIRE(Check, kind, steps, buffers, expected)
WIRE(Save, buffer, path, slice_axis, slice_position, picture_shape)
WIRE(Plan, placement, programs, variables, buffers, launches, reference_launches, steps, swap,
     reference, outputs, checks, tolerance, ulp, chunks, evict_bytes, saves, timeout_seconds,
     launch_timeout_seconds, reference_buffers, wants_thumbnail, each_command, reference_types,
     own_reference, checker, criteria, sources)
WIRE(SimulatedMachine, caches, units, warp, groups_per_unit, cold, seconds)
WIRE(Site, file, line, kind, space, bytes)
WIRE(Stride, pattern, bytes)
WIRE(LineAccess, site, buffer, count, across_items, along_loop, run_length, moved_bytes, coalesced)
WIRE(Loop, file, line, entries, trips)
WIRE(Operations, flops, double_flops, float_instructions, index_operations, index_divisions,
     integer_operations, barriers)
WIRE(Flow, read, written)
WIRE(SourceText, file, text)
WIRE(Trace, operations, loads, stores, local_bytes, accesses, loops, flows, compulsory_bytes,
     busy_units, simulated_fraction, sources)
WIRE(Span, track, name, start, end, count, result, bytes_per_second, phase)
WIRE(Thumbnail, png_base64, caption)
WIRE(Job, kind, plan, steps, warm_up, repeat_seconds, read_back, finite, max_repeats, tracing,
     driver_cache, launcher)
WIRE(Phase, name, seconds, result)
WIRE(Timing, kernel, busy, enqueue, queue_wait, submit_wait, end_to_end, upload, download, cores,
     host_clock, launches)
WIRE(Mismatch, buffer, position, expected, actual)
WIRE(Verdict, name, steps, compared, mismatches, not_finite, max_error, allowed_error,
     relative_l2_error, max_ulp, allowed_ulp, first_mismatch)
WIRE(Summary, name, l2_norm, min, max)
WIRE(Outcome, status, message, failed_phase, phases, notices, unsaved, seconds, entries, binary,
     build_seconds, compute_units, first_launch_seconds, step_seconds, verdicts, samples,
     contention, outputs, picture, trace, timeline)
WIRE(Query, wants_devices, job)
WIRE(Reply, inventory, outcome, error_code, error)
#undef WIRE

namespace {

bool send_json(int channel, const nlohmann::json& message) {
  std::string bytes;
  nlohmann::json::to_msgpack(message, bytes);
  const std::uint64_t size = bytes.size();
  return write_all(channel, std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes);
}

bool receive_bytes(int channel, char* target, std::size_t size) {
  while (size > 0) {
    const ssize_t got = ::recv(channel, target, size, 0);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    target += got;
    size -= static_cast<std::size_t>(got);
  }
  return true;
}

template <class Message>
std::optional<Message> receive_message(int channel) {
  std::uint64_t size = 0;
  if (!receive_bytes(channel, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  try {
    std::string bytes(size, '\0');
    if (!receive_bytes(channel, bytes.data(), size)) return std::nullopt;
    return nlohmann::json::from_msgpack(bytes).get<Message>();
  } catch (const std::exception&) {
    return std::nullopt;  // a wild kernel can damage the worker without ending it
  }
}

}  // namespace

bool send_message(int channel, const Query& query) { return send_json(channel, query); }
bool send_message(int channel, const Reply& reply) { return send_json(channel, reply); }
std::optional<Query> receive_query(int channel) { return receive_message<Query>(channel); }
std::optional<Reply> receive_reply(int channel) { return receive_message<Reply>(channel); }

}  // namespace cldyno
