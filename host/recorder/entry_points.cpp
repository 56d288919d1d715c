// The two ways in which a loader brings the recorder into a process. A loader that has layers loads
// it as one. Any other, such as CUDA's, loads it as a driver that has no platform.
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>

#include "recorder/attach.hpp"
#include "recorder/process_state.hpp"

namespace cldyno::recorder {
namespace {

constexpr cl_int no_platforms = -1001;

// A loader with layers holds the name of their variable.
bool is_in_loader_with_layers(const void* address) {
  const auto search = [](dl_phdr_info* object, std::size_t, void* wanted) {
    constexpr std::string_view variable = "OPENCL_LAYERS";
    bool holds_address = false;
    std::vector<std::string_view> segments;
    for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      if (header.p_type != PT_LOAD || (header.p_flags & PF_R) == 0) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto* start = reinterpret_cast<const char*>(object->dlpi_addr + header.p_vaddr);
      holds_address = holds_address || (wanted >= start && wanted < start + header.p_memsz);
      segments.emplace_back(start, header.p_filesz);
    }
    if (!holds_address) return 0;
    return std::ranges::any_of(segments,
                               [&](std::string_view bytes) {
                                 return bytes.find(variable) != std::string_view::npos;
                               })
               ? 1
               : -1;
  };
  return ::dl_iterate_phdr(search, const_cast<void*>(address)) > 0;
}

std::vector<std::string> entries_of(std::string_view list) {
  std::vector<std::string> names(1);
  for (const char c : list) {
    if (c == ':') names.emplace_back();
    if (c != ':') names.back() += c;
  }
  std::erase(names, "");
  return names;
}

// Loaders cut their lists at the colons, in the environment itself, so a child gets only the first
// entry. This gives it the recorder, beside the entry that it would have got without the recorder.
void extend_for_children(const char* variable, const std::string& list) {
  const auto names = entries_of(list);
  const char* now = std::getenv(variable);
  if (names.size() < 2 || now == nullptr || now != names.front()) return;
  const std::string& other = names.front() == settings().library ? names[1] : settings().library;
  ::setenv(variable, (names.front() + ":" + other).c_str(), 1);
}

cl_int CL_API_CALL list_no_platforms(cl_uint /*room*/, cl_platform_id* /*platforms*/,
                                     cl_uint* count);

void attach_library(const std::string& name, int flags) {
  void* library = ::dlopen(name.c_str(), RTLD_NOW | flags);
  const auto find = reinterpret_cast<void* (*)(const char*)>(
      library != nullptr ? ::dlsym(library, "clGetExtensionFunctionAddress") : nullptr);
  const auto list =
      reinterpret_cast<PlatformLister>(find != nullptr ? find("clIcdGetPlatformIDsKHR") : nullptr);
  if (list != nullptr && list != list_no_platforms) attach_platforms(list);
}

// A loader without layers follows Khronos' rules. By now it has loaded the rest of
// OCL_ICD_FILENAMES. It makes no call after it has loaded those of its folder, so the recorder
// loads the same ones first. Other loaders may have other drivers, which need not get along with
// these.
cl_int CL_API_CALL list_no_platforms(cl_uint /*room*/, cl_platform_id* /*platforms*/,
                                     cl_uint* count) {
  if (count != nullptr) *count = 0;
  if (settings().folder.empty()) return no_platforms;
  extend_for_children("OCL_ICD_FILENAMES", settings().drivers);
  if (is_in_loader_with_layers(__builtin_return_address(0))) return no_platforms;
  const char* listed = std::getenv("OCL_ICD_FILENAMES");
  for (const std::string& name :
       entries_of(settings().drivers + ":" + (listed != nullptr ? listed : "")))
    attach_library(name, RTLD_NOLOAD);
  const char* folder = std::getenv("OCL_ICD_VENDORS");
  std::error_code missing;
  for (const auto& file : std::filesystem::directory_iterator(
           folder != nullptr ? folder : "/etc/OpenCL/vendors", missing)) {
    const std::string text = file.path().extension() == ".icd" ? get_file(file.path()) : "";
    if (!text.empty()) attach_library(text.substr(0, text.find('\n')), 0);
  }
  return no_platforms;
}

}  // namespace
}  // namespace cldyno::recorder

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

void* clGetExtensionFunctionAddress(const char* name) {
  return std::string_view(name) == "clIcdGetPlatformIDsKHR"
             ? reinterpret_cast<void*>(cldyno::recorder::list_no_platforms)
             : nullptr;
}

cl_int clGetLayerInfo(cl_uint name, size_t size, void* value, size_t* needed) {
  constexpr cl_uint api_version_query = 0x4240;
  constexpr cl_uint version = 100;
  if (name != api_version_query || (value != nullptr && size < sizeof version))
    return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (needed != nullptr) *needed = sizeof version;
  return CL_SUCCESS;
}

// The layer itself intercepts nothing, so any number of loaders in one process can have it.
cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  cldyno::recorder::attach_platforms(next->clGetPlatformIDs);
  cldyno::recorder::extend_for_children("OPENCL_LAYERS", cldyno::recorder::settings().layers);
  *own_entries = entries;
  *own = next;
  return CL_SUCCESS;
}

// Recent loaders ignore a layer that lacks this form.
cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* own_entries,
                                 const cl_icd_dispatch** own, const void*) {
  return clInitLayer(entries, next, own_entries, own);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
