#include "planner/launch/reference_kernel.hpp"

#include "planner/launch/sequence.hpp"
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
  borrowed.offset = tested.first.offset;
  if (borrows) {
    borrowed.global = tested.first.global;
    borrowed.local = tested.first.local;
    borrowed.tunables = tested.first.tunables;
  }
  own.kernel.launch = merge(borrowed, own.kernel.launch);
  return borrows ? "the geometry of the first configuration" : "the workload's geometry";
}

// Keeps one launch of the reference's file for each step, and none that runs once.
void collapse_sequence(const std::string& entry, std::vector<LaunchStep>& steps,
                       std::vector<Launch>& launches) {
  bool placed = false;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    if (launches[i].program != 0) continue;
    if (launches[i].when == When::each_step && !std::exchange(placed, true)) {
      launches[i].entry = entry;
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
  own.kernel.images = tested.kernel.images;
  own.kernel.workload.clear();
  own.route.reset();
  own.saves.clear();
  own.flags = own.kernel.flags;
  own.flags.include_folders = tested.flags.include_folders;
  own.flags.preludes = tested.flags.preludes;
  // A header's other launches belong to the file's other kernels.
  if (!file.entry.empty())
    std::erase_if(own.kernel.launch.sequence,
                  [&](const LaunchStep& step) { return step.entry != file.entry; });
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
  if (file.overrides || !has_geometry(header))
    run.notices.push_back(fmt::format("the reference {} runs with {}", file.name, geometry));
  return run;
}

std::vector<Entry> choose_reference_entries(const Configuration& own,
                                            std::span<const Signature> signatures,
                                            const std::string& tested_entry,
                                            std::vector<LaunchStep>& steps, Plan& plan) {
  const Kernel& reference = own.kernel;
  const Signature& offered = signatures.front();
  std::string chosen = own.workload->verify.reference.entry;
  if (!chosen.empty())
    choose_entry(plan.programs.front(), offered, chosen);  // throws if it is missing
  // A file's only kernel, if it has another name, stands for the whole sequence under test. So does
  // one that the user has named.
  if (offered.size() == 1 && !contains(plan.launches, offered.front().name, &Launch::entry))
    chosen = offered.front().name;
  if (!chosen.empty()) collapse_sequence(chosen, steps, plan.launches);
  // In a file with several, it is the one with the name of the kernel under test.
  for (Launch& launch : plan.launches) {
    if (launch.program != 0 || offered.size() < 2) continue;
    if (launch.entry.empty()) launch.entry = tested_entry;
    if (find_named(offered, launch.entry) != nullptr) continue;
    fail(Exit::usage,
         "the reference {0} has no kernel '{1}'; name one of {2}, as in --reference {0}:{3}, or "
         "list them under 'entry' in its header",
         reference.path, launch.entry, join(names_of(offered)), offered.front().name);
  }
  return choose_entries(reference, signatures, steps, plan);
}

std::map<std::string, Scalar> adopt_reference_types(const std::vector<Entry>& entries,
                                                    const std::vector<LaunchStep>& steps,
                                                    Plan& plan) {
  std::map<std::string, Scalar> types;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const Parameter& parameter : entries[i].parameters) {
      const auto renamed = steps[i].arguments.find(parameter.name);
      Buffer* buffer =
          find_named(plan.buffers, renamed != steps[i].arguments.end() ? renamed->second.spelling()
                                                                       : parameter.name);
      const auto declared = parse_element_type(parameter.type);
      if (buffer == nullptr || !declared || !is_real(declared->scalar) ||
          !is_real(buffer->type.scalar) || declared->scalar <= buffer->type.scalar ||
          !buffer->record.empty())
        continue;
      types[buffer->name] = buffer->type.scalar = declared->scalar;
    }
  }
  return types;
}

bool is_own_reference(const Plan& plan, const std::vector<std::string>& unread_defines) {
  const auto code_of = [&](const Launch& launch) {
    const Program& program = plan.programs.at(launch.program);
    auto defines = program.defines;
    for (const std::string& name : unread_defines) defines.erase(name);
    return std::tuple(program.source_hash, defines, program.options, program.route, launch.entry,
                      launch.when);
  };
  return std::ranges::equal(plan.launches, plan.reference_launches, {}, code_of, code_of);
}

}  // namespace cldyno
