// A message is its length, and then its members.
#include "worker/protocol.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "support/files.hpp"
#include "worker/wire.hpp"

namespace cldyno {

// A line does not compile unless it has a name for each member of its struct. The names bind by
// position, so their order does not matter.
#define WIRE(Type, ...)                                                                  \
  static void carry_members(Wire& wire, Type& value) { /* NOLINT(*-macro-parentheses) */ \
    auto& [__VA_ARGS__] = value;                                                         \
    wire(__VA_ARGS__);                                                                   \
  }
WIRE(Cache, name, bytes, instances, ways, assumed)
WIRE(DriverTraits, short_name, compiles_per_local_size, small_grid_limit, verbose_option, settings)
WIRE(HardwareTraits, architecture, warp_size, work_items_per_core, groups_per_core,
     registers_per_core, local_bytes_per_core, l1_bytes_per_core, banks, sector_bytes, line_bytes,
     fetch_bytes, l2_partitions, units_per_core, largest_work_group, nvidia)
WIRE(ImageLimits, max_2d, max_3d, max_layers, max_buffer_pixels)
WIRE(Device, view_alignment_bytes, images, index, type, simulator, same_name_index, name, vendor,
     platform, driver, language, board, uuid, compute_units, hardware_threads, vector_width,
     memory_bytes, max_buffer_bytes, uses_host_memory, local_memory_bytes, constant_memory_bytes,
     max_work_group, max_work_items, caches, features, driver_traits, hardware)
WIRE(Inventory, devices, notices)
WIRE(Placement, device, opencl, threads, partition, end_to_end, mapped, out_of_order, simulated)
WIRE(ElementType, scalar, lanes)
WIRE(Field, name, declarator, type, offset, strides, first_bit, bits)
WIRE(ImageFormat, order, type)
WIRE(ImageSampler, addressing, linear, normalised)
WIRE(PixelConversion, in_colour, channels, opaque, scale)
WIRE(Parameter, name, type, space, read_only, struct_bytes, fields, write_only, image_or_sampler)
WIRE(Entry, name, parameters, local_memory_bytes, required_local)
WIRE(SourceCode, c_text)
WIRE(Program, path, source, source_hash, hash_complete, hides_code, function, defines,
     include_folders, options, flush_denormals, prelude, included, route, payload, signature)
WIRE(Binary, payload, log, variants)
WIRE(Layout, shape, nx, ny, nz, halo, origin, stride_y, stride_z, size, before, after, spans_margin,
     fold)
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
WIRE(Launch, program, when, entry, global, local, arguments, piece, offset, sub_group)
WIRE(Extent, offset, own_bytes, bytes)
WIRE(Chunk, launches, extents)
WIRE(Criterion, match, rtol, atol)
WIRE(VerificationRun, kind, steps, buffers, expected, first, set, usual_error, usually_finite,
     may_overflow)
WIRE(Save, buffer, path, slice_axis, slice_position, picture_shape)
WIRE(Plan, placement, programs, variables, buffers, launches, reference_launches, steps, swap,
     reference, outputs, verifications, tolerance, ulp, chunks, evict_bytes, saves, timeout_seconds,
     launch_timeout_seconds, reference_buffers, wants_thumbnail, each_command, reference_types,
     reference_layouts, reference_inputs, own_reference, reference_may_err, on_host_cores, checker,
     criteria, sources)
WIRE(SimulatedMachine, caches, units, warp, groups_per_unit, hardware, cold, seconds)
WIRE(Site, file, line, kind, space, bytes, of_image)
WIRE(Stride, pattern, bytes)
WIRE(LineAccess, site, buffer, count, across_items, along_loop, run_length, moved_bytes, coalesced,
     bank_passes, bank_conflicts)
WIRE(LineWork, file, line, instructions, idle_instructions)
WIRE(Loop, file, line, entries, trips)
WIRE(Operations, flops, double_flops, float_instructions, index_operations, index_divisions,
     integer_operations, barriers, private_accesses)
WIRE(Flow, read, written)
WIRE(SourceText, file, text)
WIRE(Trace, operations, loads, stores, local_bytes, accesses, loops, flows, compulsory_bytes,
     busy_units, simulated_fraction, sources, lines, warp_instructions)
WIRE(Span, track, name, start, end, count, result, bytes_per_second, phase, geometry, link)
WIRE(Thumbnail, png_base64, caption)
WIRE(BuildJob, placement, program, timeout_seconds)
WIRE(CompileJob, build, launches)
WIRE(StartJob, plan, steps)
WIRE(VerifyJob, plan, repeats)
WIRE(FurtherJob, plan, run, question)
WIRE(SampleJob, plan, steps, warm_up, repeat_seconds, max_repeats, read_back, finite, card,
     step_seconds)
WIRE(SustainJob, plan, card, steps, step_seconds, seconds)
WIRE(CountJob, plan, card, steps, step_seconds, warps_per_core)
WIRE(TraceJob, plan, machine)
WIRE(CheckJob, plan, seconds, few_groups, only_compiles)
WIRE(SubGroupJob, plan)
WIRE(WorkerSetup, driver_cache)
WIRE(Job, task, worker)
WIRE(ClockReading, hz, throttle_reason)
WIRE(Draw, watts, joules_per_step)
WIRE(Counters, dram_read_bytes, dram_written_bytes, l2_bytes, warp_instructions, bank_conflicts,
     occupancy, stalls, passes)
WIRE(Phase, name, seconds, result)
WIRE(Timing, kernel, busy, enqueue, queue_wait, submit_wait, end_to_end, upload, download,
     conversion, staging, cores, host_clock, launches)
WIRE(Mismatch, buffer, position, expected, actual)
WIRE(ErrorSummary, kind, steps, compared, mismatches, not_finite, max_error, allowed_error,
     relative_l2_error, max_ulp, allowed_ulp, first_mismatch, first, set)
WIRE(OutputSummary, name, l2_norm, min, max)
WIRE(BuildResult, entries, build_seconds)
WIRE(CompileResult, built, binary)
WIRE(FirstLaunch, seconds, step_seconds)
WIRE(StartResult, first, build_seconds)
WIRE(VerifyResult, first, error_summaries, compute_units, reference_seconds)
WIRE(FurtherResult, errors, holds, reference_seconds)
WIRE(SampleResult, samples, contention, clock, outputs, picture, error_summaries)
WIRE(SustainResult, draw)
WIRE(CountResult, counters)
WIRE(TraceResult, trace)
WIRE(SourceLine, file, line, text)
WIRE(Fault, kind, message, place, other, item, other_item, entry, reports, array)
WIRE(Inspection, faults, groups, groups_checked, steps_checked, part, step_seconds, races_checked,
     uninitialised_checked, not_checked)
WIRE(CheckResult, inspection)
WIRE(SubGroupResult, sizes)
WIRE(Outcome, status, message, failed_phase, phases, notices, unsaved, timeline, seconds, result)
WIRE(Query, wants_devices, job)
WIRE(Reply, inventory, outcome, error_code, error)
#undef WIRE

namespace {

template <class Message>
bool send_whole(int channel, const Message& message) {
  Wire wire;
  wire(const_cast<Message&>(message));  // NOLINT(*-const-cast): writing changes nothing
  const std::uint64_t size = wire.written().size();
  return write_all(channel,
                   std::string(reinterpret_cast<const char*>(&size), sizeof size) + wire.written());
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
    Wire wire(bytes);
    Message message;
    wire(message);
    return wire.is_read() ? std::optional(std::move(message)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;  // a wild kernel can damage the worker without ending it
  }
}

}  // namespace

bool send_message(int channel, const Query& query) { return send_whole(channel, query); }
bool send_message(int channel, const Reply& reply) { return send_whole(channel, reply); }
std::optional<Query> receive_query(int channel) { return receive_message<Query>(channel); }
std::optional<Reply> receive_reply(int channel) { return receive_message<Reply>(channel); }

}  // namespace cldyno
