#include "recorder/extension_functions.hpp"

#include <algorithm>

#include "recorder/tracked_programs.hpp"

namespace cldyno::recorder {
namespace {

// Each of these sets a kernel's argument to an address.
constexpr std::array pointer_setters{"clSetKernelArgMemPointerINTEL", "clSetKernelArgSVMPointerARM",
                                     "clSetKernelArgDevicePointerEXT"};
using PointerSetter = cl_int(CL_API_CALL*)(cl_kernel, cl_uint, const void*);
// There is room for each of them in each driver.
std::array<PointerSetter, 8 * pointer_setters.size()> real_setters;

template <std::size_t Place>
cl_int CL_API_CALL set_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int status = real_setters[Place](kernel, index, pointer);
  const auto tracked = status == CL_SUCCESS ? state().kernels.find(kernel) : nullptr;
  if (tracked && index < tracked->arguments.size())
    tracked->arguments[index] = {KernelArgument::Kind::shared_pointer, 0, {}};
  return status;
}

template <std::size_t... Places>
constexpr auto setter_wrappers(std::index_sequence<Places...>) {
  return std::array{set_pointer<Places>...};
}

}  // namespace

void* looked_up(const std::string& name, void* function) {
  State& process = state();
  const Lock lock;
  if (name.starts_with("clEnqueue") && process.bypasses.insert(name).second)
    process.log.write(Record::bypass, Named{0}, name);
  if (!follows_data() || std::ranges::count(pointer_setters, name) == 0) return function;
  const auto real = reinterpret_cast<PointerSetter>(function);
  for (std::size_t place = 0; place < real_setters.size(); ++place) {
    if (real_setters.at(place) != nullptr && real_setters.at(place) != real) continue;
    real_setters.at(place) = real;
    return reinterpret_cast<void*>(
        setter_wrappers(std::make_index_sequence<real_setters.size()>()).at(place));
  }
  return function;
}

}  // namespace cldyno::recorder
