// Where each program's code came from, and what each kernel's arguments are.
#pragma once

#include <optional>
#include <span>

#include "recorder/process_state.hpp"

namespace cldyno::recorder {

struct ProgramCode {
  // A unit has `source`, `options`, and each embedded `header`. A linked program has several, and
  // one whose source is not known has none.
  std::vector<Entries> units;
  std::string folder;          // the current one at the build, from which includes are found
  std::uint64_t identity = 0;  // a hash of the units, or else of the binary
};

struct TrackedProgram : ProgramCode {
  BuildKind origin = BuildKind::source;
  std::optional<std::vector<cl_device_id>>
      built_for;                  // the last build's list, which is empty for all
  bool varies_by_device = false;  // its devices were given different options
  // The lock guards these.
  std::map<const Replacement*, bool> has_includes_of;  // each replacement
  std::set<std::uint64_t> launched;  // hashes of the kernels and work-group sizes so far
  std::map<std::pair<const Replacement*, cl_device_id>, Owned<cl_program>> twins;
};

struct KernelArgument {
  enum class Kind { unset, bytes, null, shared_pointer };

  Kind kind = Kind::unset;
  std::size_t size = 0;
  std::string bytes;

  // Returns the value as a handle, which it need not be.
  [[nodiscard]] void* as_handle() const;
};

struct TrackedKernel {
  ~TrackedKernel();

  std::string name;
  SharedKernel* shared = nullptr;
  // A kernel keeps its program alive, and CL_KERNEL_PROGRAM hands that out.
  cl_program program_handle = nullptr;
  std::shared_ptr<TrackedProgram> program;
  std::vector<std::uint64_t> wanted_launches;    // to be captured, from 1; 0 is a choice
  std::vector<const Replacement*> replacements;  // those of the same name
  // Arguments are kept only for a kernel that may be captured or replaced.
  std::vector<KernelArgument> arguments;
  bool has_indirect_memory = false;  // from clSetKernelExecInfo
  std::atomic<std::uint64_t> last_launch = 0;

  std::recursive_mutex twin_mutex;
  std::map<std::pair<const Replacement*, cl_device_id>, Owned<cl_kernel>> twins;
};

std::uint64_t hash_of(std::string_view bytes);

// These are called after the driver has done the same.
void note_source(cl_program program, cl_uint count, const char* const* texts,
                 const std::size_t* lengths);
void note_binary(const Call& call, cl_program program, std::string_view binary);
void note_il(const Call& call, cl_program program, std::string_view il);
std::shared_ptr<TrackedKernel> note_kernel(const Api& api, cl_kernel kernel);
void note_clone(const Api& api, cl_kernel clone, cl_kernel original);
void note_argument(const Api& api, cl_kernel kernel, cl_uint index, KernelArgument::Kind kind,
                   std::size_t size, const void* value);

// A Link is the program that clLinkProgram is about to make.
class Link {
 public:
  Link(const char* options, std::span<const cl_program> inputs);
  // Only the first call with a program counts.
  void note(cl_program program);

 private:
  std::shared_ptr<TrackedProgram> linked_ = std::make_shared<TrackedProgram>();
  std::once_flag noted_;
};

// This is called before a build, since the build's callback may already launch kernels. It returns
// what the program was, for end_build().
ProgramCode begin_build(cl_program program, const char* options,
                        std::span<const cl_program> headers = {},
                        const char* const* header_names = nullptr);
void end_build(const Call& call, cl_program program, const ProgramCode& before, cl_int status,
               std::span<const cl_device_id> devices, bool has_callback);
// The log names a program by its kernels, which are known only if it `is_built`.
void log_build(const Call& call, cl_program program, BuildKind kind, bool is_built);

// A driver does not know the source of a binary. So the source is stored whenever an application
// asks for a binary, and is found again by the binary's hash, in this run or a later one.
void store_source(const Api& api, cl_program program, unsigned char* const* binaries);

TrackedKernel* tracked_kernel(const Api& api, cl_kernel kernel);

// Returns whether the kernel has not been launched with this work-group size before.
bool is_first_launch(TrackedKernel& kernel, const Geometry& geometry);

}  // namespace cldyno::recorder
