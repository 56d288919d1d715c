#include "planner/reference_kernel.hpp"

#include "planner/sequence.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// Leaves out the options that trade accuracy for speed.
std::string language_options(const std::string& options) {
  auto words = words_of(options);
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("-cl-") && !word.starts_with("-cl-std");
  });
  return join(words, " ");
}

// The reference takes the first configuration's defines, so that all configurations are compared
// with the same outputs. A -D that shapes the problem is this configuration's own. Only a -D
// replaces what the reference's own header defines.
Bindings reference_defines(const Configuration& tested, const LaunchSpec& header) {
  Bindings defines = tested.first.defines;
  for (const Tunable& tunable : tested.first.tunables)
    defines.emplace(tunable.name, tunable.initial);
  std::erase_if(defines, [&](const auto& define) {
    return !tested.flags.defines.contains(define.first) &&
           (header.defines.contains(define.first) ||
            find_named(header.tunables, define.first) != nullptr);
  });
  std::vector<Value> problem{tested.steps};
  for (const auto& [name, value] : tested.bindings) {
    if (!value.local_count()) problem.push_back(value);
  }
  for (const auto& [name, value] : tested.flags.defines) {
    if (any_mentions(problem, name) || !defines.contains(name)) defines[name] = value;
  }
  return defines;
}

// Gives a reference with no geometry of its own another's, and says whose it has.
std::string choose_geometry(const Configuration& tested, Configuration& own) {
  if (has_geometry(own.kernel.launch) || has_geometry(own.flags))
    return "its own header's geometry";
  const bool borrows = has_geometry(tested.flags) || !has_geometry(tested.workload->launch);
  LaunchSpec borrowed;
  borrowed.sequence = tested.first.sequence;
  if (borrows) {
    borrowed.global = tested.first.global;
    borrowed.local = tested.first.local;
    borrowed.tunables = tested.first.tunables;
  }
  own.kernel.launch = merge(borrowed, own.kernel.launch);
  return borrows ? "the geometry of the first configuration" : "the workload's geometry";
}

// Keeps one launch of the reference's file for each step, and none that runs once.
void collapse_sequence(std::vector<LaunchStep>& steps, std::vector<Launch>& launches) {
  bool placed = false;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].program != 0) continue;
    if (launches[i].when == When::each_step && !std::exchange(placed, true)) {
      launches[i].entry.clear();
      continue;
    }
    launches.erase(launches.begin() + static_cast<std::ptrdiff_t>(i));
    steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(i--));
  }
}

}  // namespace

bool uses_reference_kernel(const Configuration& configuration) {
  return configuration.workload->verify.reference.kind == Reference::Kind::kernel_file &&
         configuration.verify != VerifyMode::off && !configuration.only_compiles;
}

ReferenceRun reference_run(const Configuration& tested) {
  const Reference& file = tested.workload->verify.reference;
  if (!tested.device.is_opencl()) {
    fail(
        Exit::device,
        "the reference {} is an OpenCL kernel, so it cannot verify OpenMP; choose an OpenCL device",
        file.name);
  }
  Configuration own = tested;
  own.kernel = load_kernel(file.name);
  own.kernel.types = tested.kernel.types;
  own.kernel.workload.clear();
  own.route.reset();
  own.saves.clear();
  own.flags = own.kernel.flags;
  own.flags.include_folders = tested.flags.include_folders;
  const LaunchSpec header = own.kernel.launch;
  if (header.sequence.size() > 1) {  // then it is the whole step
    const auto workload = std::make_shared<Workload>(*tested.workload);
    workload->launch.sequence.clear();
    own.workload = workload;
  }
  if (!own.kernel.precompiled) {
    own.flags.build_options = language_options(tested.first.build_options);
    own.flags.denormals = tested.first.denormals;
    own.flags.defines = reference_defines(tested, header);
  }
  const std::string geometry = choose_geometry(tested, own);

  ReferenceRun run{own, fmt::format("the reference {}, with {}: ", file.name, geometry), {}};
  if (tested.workload->open) return run;
  if (std::error_code missing; std::filesystem::equivalent(file.name, tested.kernel.path, missing))
    run.notices.push_back(
        fmt::format("{} is its own reference, so `ok` shows only that it agrees with itself",
                    tested.kernel.name));
  if (file.overrides || !has_geometry(header))
    run.notices.push_back(fmt::format("the reference {} runs with {}", file.name, geometry));
  return run;
}

std::vector<Entry> choose_reference_entries(const Kernel& reference,
                                            std::span<const Signature> signatures,
                                            const std::string& tested_entry,
                                            std::vector<LaunchStep>& steps, Plan& plan) {
  const Signature& offered = signatures.front();
  // A file with one kernel, of another name, stands for the whole sequence under test.
  if (offered.size() == 1 &&
      std::ranges::count(plan.launches, offered.front().name, &Launch::entry) == 0)
    collapse_sequence(steps, plan.launches);
  // In a file with several, it is the one with the name of the kernel under test.
  for (Launch& launch : plan.launches) {
    if (launch.program != 0 || offered.size() < 2) continue;
    if (launch.entry.empty()) launch.entry = tested_entry;
    if (find_named(offered, launch.entry) != nullptr) continue;
    fail(Exit::usage,
         "the reference {} has no kernel '{}'; say which of its own to run in a header, as in /* "
         "cldyno, entry = [\"{}\"], */ on three lines",
         reference.path, launch.entry, join(names_of(offered), "\", \""));
  }
  return choose_entries(reference, signatures, plan);
}

}  // namespace cldyno
