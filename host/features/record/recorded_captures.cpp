#include "features/record/recorded_captures.hpp"

#include <fnmatch.h>

#include "features/record/capture.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

namespace fs = std::filesystem;

// Returns why the recorder left the launch incomplete, or an empty string.
std::string recorders_problem(const fs::path& raw) {
  if (fs::exists(raw / "problem")) return read_text(raw / "problem");
  if (!fs::exists(raw / "launch"))
    return "there was no room for its data among the temporary files; set TMPDIR to a folder with "
           "room";
  return fs::exists(raw / "done") ? ""
                                  : "the application ended before it had waited for that launch";
}

RawLaunch raw_launch_in(const fs::path& raw) {
  RawLaunch launch{recorder::Entries(map_file(raw / "launch").bytes), {}, {}, {}};
  for (std::size_t i = 0; i < launch.entries.all("region").size(); ++i) {
    const std::string stem = raw / std::to_string(i);
    launch.before.push_back(launch.files.emplace_back(map_file(stem + ".before")).bytes);
    // Memory that kernels cannot write was not read again.
    if (fs::exists(stem + ".after")) launch.files.push_back(map_file(stem + ".after"));
    launch.after.push_back(launch.files.back().bytes);
  }
  return launch;
}

// RawKernel is what the recorder has left of one kernel.
struct RawKernel {
  std::map<std::int64_t, fs::path> launches;
  std::int64_t chosen = 0;
};
using RawKernels = std::map<std::pair<std::string, std::string>, RawKernel>;  // by name and program

RawKernels raw_kernels_in(const fs::path& raw) {
  RawKernels kernels;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(raw, missing)) {
    if (!fs::exists(entry.path() / "about")) continue;
    const recorder::Entries about(map_file(entry.path() / "about").bytes);
    RawKernel& kernel = kernels[{about.text("kernel"), about.text("identity")}];
    kernel.launches[static_cast<std::int64_t>(about.number("number"))] = entry.path();
    const std::string name = entry.path().filename();
    if (const auto file = raw / name.substr(0, name.find('-')) / "chosen"; fs::exists(file))
      kernel.chosen = whole_number(read_text(file)).value_or(0);
  }
  return kernels;
}

bool is_asked_for(const CaptureRequest& request, const std::string& kernel) {
  return ::fnmatch(request.pattern.c_str(), kernel.c_str(), 0) == 0;
}

// File systems take 255 bytes, and the folder may get several suffixes.
std::string folder_name(const std::string& kernel, int namesake) {
  constexpr std::size_t most = 120;
  const std::string name =
      kernel.size() <= most ? kernel : kernel.substr(0, most - 20) + "_" + hash_text(kernel);
  return namesake == 1 ? name : fmt::format("{}.{}", name, namesake);
}

std::string why_missing(const Hotspot& kernel, std::int64_t launch) {
  if (launch > 1)
    return fmt::format("no process launched it {} times; there were {} launches in all", launch,
                       kernel.launches);
  const bool runs_nothing = std::ranges::all_of(
      kernel.geometries, [](const GeometryUse& use) { return contains(use.global, 0); });
  return runs_nothing ? "its global size is 0, so it runs nothing"
                      : "the recorder could not write to its temporary folder";
}

// A kernel is missing from the hotspots if its launches all failed, or if the log was cut short.
std::vector<Hotspot> with_taken_kernels(std::vector<Hotspot> kernels, const RawKernels& taken) {
  for (const auto& [key, unused] : taken) {
    if (std::ranges::none_of(kernels, [&, &wanted = key](const Hotspot& kernel) {
          return std::pair(kernel.name, kernel.program) == wanted;
        }))
      kernels.push_back({.name = key.first, .program = key.second});
  }
  return kernels;
}

std::set<std::int64_t> launches_asked_for(const RecordOptions& options, const std::string& name,
                                          const RawKernel& taken) {
  std::set<std::int64_t> numbers;
  for (const CaptureRequest& request : options.captures) {
    if (is_asked_for(request, name))
      numbers.insert(request.launch != 0 ? request.launch
                                         : std::max<std::int64_t>(taken.chosen, 1));
  }
  return numbers;
}

}  // namespace

std::vector<CaptureResult> write_captures(Session& session, const RecordOptions& options,
                                          const fs::path& raw, const Application& application) {
  RawKernels taken = raw_kernels_in(raw);
  const std::vector<Hotspot> kernels = with_taken_kernels(application.kernels, taken);
  std::vector<CaptureResult> results;
  std::map<std::string, int> namesakes;
  std::map<std::pair<std::string, std::string>, CaptureBuilds> builds;  // by program and device
  for (const Hotspot& kernel : kernels) {
    const RawKernel& own = taken[{kernel.name, kernel.program}];
    const std::string name = folder_name(kernel.name, ++namesakes[kernel.name]);
    bool is_first = true;
    for (const std::int64_t number : launches_asked_for(options, kernel.name, own)) {
      const auto launch = own.launches.find(number);
      const std::string problem = launch != own.launches.end() ? recorders_problem(launch->second)
                                                               : why_missing(kernel, number);
      CaptureResult& result =
          results.emplace_back(CaptureResult{kernel.name, number, "", not_captured, problem});
      if (problem.empty()) {
        const fs::path folder =
            fs::path(options.capture_home()) /
            (std::exchange(is_first, false) ? name : fmt::format("{}-{}", name, number));
        const RawLaunch data = raw_launch_in(launch->second);
        result = save_capture(session, options, data, folder, kernel.launches,
                              builds[{kernel.program, data.entries.text("device")}]);
        std::error_code ignored;
        fs::remove_all(launch->second, ignored);
      }
      result.program = kernel.program;
    }
  }
  for (const CaptureRequest& request : options.captures) {
    const auto names = keys_of(namesakes);
    if (std::ranges::none_of(names, [&](const auto& name) { return is_asked_for(request, name); }))
      results.push_back({request.pattern, std::max<std::int64_t>(request.launch, 1), "",
                         not_captured,
                         "no such kernel was launched" +
                             (names.empty() ? "" : suggestion(request.pattern, names))});
  }
  return results;
}

}  // namespace cldyno
