#include "recorder/tracked_programs.hpp"

#include <fnmatch.h>

#include <filesystem>

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <algorithm>

#include "recorder/replacement_rules.hpp"
#include "recorder/transfers.hpp"

namespace cldyno::recorder {
namespace {

std::shared_ptr<TrackedProgram> tracked_program(cl_program handle) {
  const auto known = state().programs.find(handle);
  return known ? known : std::make_shared<TrackedProgram>();
}

Entries units_of(const TrackedProgram& program) {
  Entries all;
  for (const Entries& unit : program.units) all.add("unit", unit);
  return all;
}

void identify(TrackedProgram& program) {
  if (!program.units.empty()) program.identity = hash_of(units_of(program).bytes());
}

std::string stored_source(std::string_view binary) {
  return settings().source_store + "/" + std::to_string(hash_of(binary));
}

}  // namespace

std::uint64_t hash_of(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

void* KernelArgument::as_handle() const {
  void* handle = nullptr;
  if (kind == Kind::bytes && size == sizeof handle) std::memcpy(&handle, bytes.data(), size);
  return handle;
}

void log_build(const Call& call, cl_program program, BuildKind kind, bool is_built) {
  std::string names =
      is_built ? text_of(call.api.clGetProgramInfo, program, cl_uint{CL_PROGRAM_KERNEL_NAMES}) : "";
  for (auto at = names.find(';'); at != std::string::npos; at = names.find(';'))
    names.replace(at, 1, ", ");
  log_record(
      Record::build,
      BuildRecord{call.record.end - call.record.start, tracked_program(program)->identity, kind},
      names);
}

void note_source(cl_program program, cl_uint count, const char* const* texts,
                 const std::size_t* lengths) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    const bool counted = lengths != nullptr && lengths[i] != 0;
    // Some applications count the terminator in.
    source.append(texts[i], counted ? ::strnlen(texts[i], lengths[i]) : std::strlen(texts[i]));
  }
  state().programs.add(program, std::make_shared<TrackedProgram>())->units = {
      Entries().add("source", source)};
}

void note_binary(const Call& call, cl_program program, std::string_view binary) {
  const auto tracked = state().programs.add(program, std::make_shared<TrackedProgram>());
  const Entries stored(get_file(stored_source(binary)));
  tracked->origin = BuildKind::binary;
  tracked->units = stored.all("unit");
  tracked->folder = stored.text("folder");
  tracked->identity = hash_of(binary);
  identify(*tracked);
  log_build(call, program, BuildKind::binary, false);
}

void store_source(const Api& api, cl_program program, unsigned char* const* binaries) {
  const auto tracked = tracked_program(program);
  if (tracked->units.empty() || settings().source_store.empty()) return;
  std::vector<std::size_t> sizes(
      value_of<cl_uint>(api.clGetProgramInfo, program, cl_uint{CL_PROGRAM_NUM_DEVICES}));
  api.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(std::size_t),
                       sizes.data(), nullptr);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (binaries[i] == nullptr || sizes[i] == 0) continue;
    put_file(stored_source({reinterpret_cast<const char*>(binaries[i]), sizes[i]}),
             units_of(*tracked).add("folder", tracked->folder).bytes());
  }
}

void note_il(const Call& call, cl_program program, std::string_view il) {
  const auto tracked = state().programs.add(program, std::make_shared<TrackedProgram>());
  tracked->origin = BuildKind::il;
  tracked->identity = hash_of(il);
  log_build(call, program, BuildKind::il, false);
}

ProgramCode begin_build(cl_program program, const char* options,
                        std::span<const cl_program> headers, const char* const* header_names) {
  const auto tracked = tracked_program(program);
  ProgramCode before = *tracked;
  if (tracked->origin == BuildKind::source && !tracked->units.empty()) {
    Entries unit;
    unit.add("source", tracked->units.front().text("source"));
    unit.add("options", options != nullptr ? options : "");
    for (std::size_t i = 0; i < headers.size(); ++i) {
      for (const Entries& header : tracked_program(headers[i])->units)
        unit.add("header",
                 Entries().add("name", header_names[i]).add("source", header.text("source")));
    }
    std::error_code unknown;
    tracked->folder = std::filesystem::current_path(unknown);
    tracked->units = {unit};
    identify(*tracked);
  }
  return before;
}

void end_build(const Call& call, cl_program program, const ProgramCode& before, cl_int status,
               std::span<const cl_device_id> devices, bool has_callback) {
  const auto tracked = tracked_program(program);
  const bool is_whole = call.record.function == Function::clBuildProgram;
  const BuildKind kind = is_whole ? tracked->origin : BuildKind::compile;
  log_build(call, program, status == CL_SUCCESS ? kind : BuildKind::failed,
            is_whole && status == CL_SUCCESS && !has_callback);
  if (status != CL_SUCCESS) {
    static_cast<ProgramCode&>(*tracked) = before;
    return;
  }
  const std::vector list(devices.begin(), devices.end());
  const bool leaves_others = !list.empty() && tracked->built_for.value_or(list) != list;
  tracked->varies_by_device =
      !list.empty() &&
      (tracked->varies_by_device || (leaves_others && tracked->identity != before.identity));
  tracked->built_for = list;
}

Link::Link(const char* options, std::span<const cl_program> inputs) {
  linked_->origin = BuildKind::link;
  for (cl_program input : inputs) {
    const auto part = tracked_program(input);
    if (part->units.empty()) {
      linked_->units.clear();
      break;
    }
    linked_->units.insert(linked_->units.end(), part->units.begin(), part->units.end());
    linked_->folder = part->folder;
  }
  // The linker's options for arithmetic are also the compiler's, and count as those of every part.
  const std::string all = std::string(" ") + (options != nullptr ? options : "");
  std::string arithmetic;
  for (auto at = all.find(" -cl-"); at != std::string::npos; at = all.find(" -cl-", at + 1))
    arithmetic += all.substr(at, all.find(' ', at + 1) - at);
  for (Entries& unit : linked_->units) {
    if (!arithmetic.empty()) unit.append_to("options", arithmetic);
  }
  identify(*linked_);
}

void Link::note(cl_program program) {
  if (program != nullptr) std::call_once(noted_, [&] { state().programs.add(program, linked_); });
}

TrackedKernel::~TrackedKernel() { state().programs.release(program_handle); }

std::shared_ptr<TrackedKernel> note_kernel(const Api& api, cl_kernel kernel) {
  auto tracked = std::make_shared<TrackedKernel>();
  const std::string& name = tracked->name =
      text_of(api.clGetKernelInfo, kernel, cl_uint{CL_KERNEL_FUNCTION_NAME});
  tracked->program_handle =
      value_of<cl_program>(api.clGetKernelInfo, kernel, cl_uint{CL_KERNEL_PROGRAM});
  state().programs.retain(tracked->program_handle);
  tracked->program = tracked_program(tracked->program_handle);
  for (const Entries& capture : settings().captures) {
    if (::fnmatch(capture.text("pattern").c_str(), name.c_str(), 0) == 0)
      tracked->wanted_launches.push_back(capture.number("launch"));
  }
  for (const Replacement& replacement : replacements()) {
    if (replacement.kernel == name) tracked->replacements.push_back(&replacement);
  }
  if (!tracked->wanted_launches.empty() || !tracked->replacements.empty())
    tracked->arguments.resize(
        value_of<cl_uint>(api.clGetKernelInfo, kernel, cl_uint{CL_KERNEL_NUM_ARGS}));
  State& process = state();
  {
    const Lock lock;
    const std::uint64_t identity = tracked->program->identity;
    const auto [known, is_new] = process.shared_kernels.try_emplace({name, identity});
    SharedKernel& shared = *(tracked->shared = &known->second);
    if (is_new) {
      shared.id = static_cast<std::uint32_t>(process.shared_kernels.size());
      if (std::ranges::count(tracked->wanted_launches, 0) != 0)
        shared.choice = std::make_unique<CaptureChoice>();
      process.log.write(Record::kernel, KernelRecord{shared.id, identity}, name);
    }
  }
  return process.kernels.add(kernel, tracked);
}

void note_clone(const Api& api, cl_kernel clone, cl_kernel original) {
  const TrackedKernel* from = tracked_kernel(api, original);
  const auto to = note_kernel(api, clone);
  to->arguments = from->arguments;
  to->has_indirect_memory = from->has_indirect_memory;
}

void note_argument(const Api& api, cl_kernel kernel, cl_uint index, KernelArgument::Kind kind,
                   std::size_t size, const void* value) {
  if (!follows_data()) return;
  TrackedKernel* tracked = tracked_kernel(api, kernel);
  KernelArgument argument{
      kind, size, value != nullptr ? std::string(static_cast<const char*>(value), size) : ""};
  // Another kernel's seed changes the data too. A handle differs from run to run.
  const void* handle = argument.as_handle();
  const std::uint64_t memory = handle != nullptr ? number_of_memory(handle) : 0;
  const bool is_handle = memory != 0 || (handle != nullptr && state().samplers.find(handle));
  state().uploads +=
      mixed(tracked->program->identity + index, is_handle ? memory : hash_of(argument.bytes));
  if (index < tracked->arguments.size()) tracked->arguments[index] = std::move(argument);
}

TrackedKernel* tracked_kernel(const Api& api, cl_kernel kernel) {
  TrackedKernel* known = state().kernels.find_held(kernel);
  return known != nullptr ? known : note_kernel(api, kernel).get();
}

bool is_first_launch(TrackedKernel& kernel, const Geometry& geometry) {
  constexpr std::size_t most_remembered = 4096;
  // A driver that chooses the work-group size goes by the global size.
  const auto& sizes = geometry.local[0] != 0 ? geometry.local : geometry.global;
  const std::uint64_t key = XXH3_64bits_withSeed(sizes.data(), sizeof sizes, kernel.shared->id);
  if (kernel.last_launch.load(std::memory_order_relaxed) == key) return false;
  kernel.last_launch.store(key, std::memory_order_relaxed);
  const Lock lock;
  auto& launched = kernel.program->launched;
  return launched.size() < most_remembered && launched.insert(key).second;
}

}  // namespace cldyno::recorder
