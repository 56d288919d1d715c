#include "recorder/attach.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

#include "recorder/call_outcome.hpp"

namespace cldyno::recorder {
namespace {

// Each driver gets its own copy of the entry points, which is how a call knows its driver. A loader
// that is loaded again makes a new table with the same functions, so tables go by their contents.
constexpr std::size_t most_tables = 8;
std::array<Api, most_tables> originals;
std::array<decltype(Api::clGetDeviceIDs), most_tables> patched_marks;
std::size_t table_count = 0;

template <Function Which, class Result, class... Parameters>
[[gnu::noinline]] Result handle_call(const Api& api, Result (*real)(Parameters...),
                                     Parameters... arguments) {
  if (Lock::is_held_by_this_thread()) return real(arguments...);
  struct Depth {
    Depth() { ++hook_depth; }
    ~Depth() { --hook_depth; }
  } const depth;
  Call call(api, Which, weights_of_call<Which>());
  return intercept_and_note<Which>(call, real, arguments...);
}

template <std::size_t Table, Function Which, auto Member, class Result, class... Parameters>
Result entry_point(Parameters... arguments) {
  return handle_call<Which>(originals[Table], originals[Table].*Member, arguments...);
}

template <std::size_t Table>
void patch_table(Api& table, std::size_t bytes) {
#define CLDYNO_PATCH(name)                                  \
  if (offsetof(Api, name) < bytes && table.name != nullptr) \
    table.name = entry_point<Table, Function::name, &Api::name>;
  CLDYNO_FUNCTIONS(CLDYNO_PATCH)
#undef CLDYNO_PATCH
}

template <std::size_t... Tables>
constexpr auto patchers(std::index_sequence<Tables...>) {
  return std::array{patch_table<Tables>...};
}

// A driver's table may end with the functions of its own version of OpenCL.
std::size_t table_bytes(const std::string& version) {
  if (version < "OpenCL 1.2") return offsetof(Api, clCreateSubDevices);
  if (version < "OpenCL 2.0") return offsetof(Api, clGetDeviceIDsFromD3D11KHR);
  if (version < "OpenCL 2.1") return offsetof(Api, clCloneKernel);
  return version < "OpenCL 3.0" ? offsetof(Api, clSetProgramReleaseCallback) : sizeof(Api);
}

void attach_table(Api* table, std::size_t bytes) {
  // The driver must stay loaded for as long as the recorder holds its events.
  if (Dl_info library{}; ::dladdr(reinterpret_cast<void*>(table->clGetDeviceIDs), &library) != 0)
    ::dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  const Lock lock;
  if (std::ranges::count(patched_marks, table->clGetDeviceIDs) != 0) return;
  std::size_t place = 0;
  while (place < table_count && std::memcmp(&originals.at(place), table, bytes) != 0) ++place;
  if (place == most_tables) return;
  const std::size_t into_page =
      reinterpret_cast<std::uintptr_t>(table) % static_cast<std::size_t>(::getpagesize());
  if (::mprotect(reinterpret_cast<char*>(table) - into_page, into_page + bytes,
                 PROT_READ | PROT_WRITE) != 0)
    return;
  if (place == table_count) std::memcpy(&originals.at(table_count++), table, bytes);
  patchers(std::make_index_sequence<most_tables>()).at(place)(*table, bytes);
  patched_marks.at(place) = table->clGetDeviceIDs;
}

// Every OpenCL object starts like this. The second member exists only under cl_khr_icd 2.0, where a
// loader keeps a table of its own for the driver.
struct IcdObject {
  Api* table;
  Api* loader_table;
};

void attach_platform(cl_platform_id platform) {
  constexpr std::uintptr_t icd2_tag = 0x4F50454E434C3331;
  const auto* object = reinterpret_cast<const IcdObject*>(platform);
  Api* table = object->table;
  // Such a driver need not fill in more of its own table than the tags.
  const auto query = table->clGetPlatformInfo;
  if (query != nullptr)
    attach_table(table, table_bytes(text_of(query, platform, cl_uint{CL_PLATFORM_VERSION})));
  if (reinterpret_cast<std::uintptr_t>(table->clGetPlatformIDs) == icd2_tag &&
      object->loader_table != nullptr &&
      (query == nullptr || object->loader_table->clGetPlatformInfo == query))
    attach_table(object->loader_table, sizeof(Api));
}

}  // namespace

void attach_platforms(PlatformLister list) {
  if (settings().folder.empty()) return;
  state();  // its log shows that the recorder was loaded
  cl_uint count = 0;
  if (list(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) == CL_SUCCESS)
    std::ranges::for_each(platforms, attach_platform);
}

}  // namespace cldyno::recorder
