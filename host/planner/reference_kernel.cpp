#include "planner/reference_kernel.hpp"

#include <utility>

#include "planner/arguments.hpp"
#include "planner/sequence.hpp"
#include "support/text.hpp"
#include "workload/kernel_file.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

// Not those that trade accuracy for speed.
std::string language_options(const std::string& options) {
  auto words = words_of(options);
  std::erase_if(words, [](const std::string& word) {
    return word.starts_with("-cl-") && !word.starts_with("-cl-std");
  });
  return join(words, " ");
}

// The first row's, so that all rows meet one reference; but a -D that shapes the problem is this
// row's. What the reference's own header defines, only a -D replaces.
Bindings reference_defines(const Configuration& setup, const LaunchSpec& header) {
  Bindings defines = setup.first.defines;
  for (const Tunable& tunable : setup.first.tunables)
    defines.emplace(tunable.name, tunable.initial);
  std::erase_if(defines, [&](const auto& define) {
    return !setup.flags.defines.contains(define.first) &&
           (header.defines.contains(define.first) ||
            find_named(header.tunables, define.first) != nullptr);
  });
  std::string problem = setup.steps.text;
  for (const auto& [name, value] : setup.bindings) {
    if (!value.text.starts_with("local:")) problem += " " + value.text;
  }
  for (const auto& [name, value] : setup.flags.defines) {
    if (mentions(problem, name) || !defines.contains(name)) defines[name] = value;
  }
  return defines;
}

// Returns whose geometry it has.
std::string describe_reference(const Workload& workload, const Configuration& setup,
                               ReferenceDraft& reference) {
  Configuration& own = reference.setup;
  own.kernel = load_kernel(workload.verify.reference.text);
  own.kernel.types = setup.kernel.types;
  own.kernel.workload.clear();
  own.route.clear();
  own.saves.clear();
  own.flags = own.kernel.flags;
  own.flags.include_folders = setup.flags.include_folders;
  const LaunchSpec header = own.kernel.launch;
  if (header.sequence.size() > 1)
    reference.workload.launch.sequence.clear();  // it is the whole step
  if (!own.kernel.precompiled) {
    own.flags.build_options = language_options(setup.first.build_options);
    own.flags.denormals = setup.first.denormals;
    own.flags.defines = reference_defines(setup, header);
  }
  if (has_geometry(header) || has_geometry(own.flags)) return "its own header's geometry";
  const bool borrows = has_geometry(setup.flags) || !has_geometry(workload.launch);
  LaunchSpec borrowed;
  borrowed.sequence = setup.first.sequence;
  if (borrows) {
    borrowed.global = setup.first.global;
    borrowed.local = setup.first.local;
    borrowed.tunables = setup.first.tunables;
  }
  own.kernel.launch = merge(borrowed, header);
  return borrows ? "the geometry of the first configuration" : "the workload's geometry";
}

}  // namespace

bool names_kernel_file(const Formula& reference) {
  return reference.text.find_first_of("/.") != std::string::npos;
}

void draft_reference(const Workload& workload, const Configuration& setup, Draft& draft) {
  const Formula& file = workload.verify.reference;
  if (!names_kernel_file(file) || setup.verify == VerifyMode::off || setup.only_compiles) return;
  if (!setup.device.is_opencl())
    fail(
        Exit::device,
        "the reference {} is an OpenCL kernel, so it cannot verify OpenMP; choose an OpenCL device",
        file.text);
  draft.reference = std::make_shared<ReferenceDraft>(
      ReferenceDraft{workload, setup, {}, draft.plan.programs.size()});
  ReferenceDraft& reference = *draft.reference;
  reference.workload.verify.reference = {};
  const std::string whose = describe_reference(workload, setup, reference);
  try {
    resolve_program(reference.workload, reference.setup, reference.draft);
  } catch (const Error& error) {
    fail(error.code(), "the reference {}, with {}: {}", file.text, whose, error.what());
  }
  append(draft.plan.programs, reference.draft.plan.programs);
  if (std::error_code missing;
      !workload.open && std::filesystem::equivalent(file.text, setup.kernel.path, missing))
    draft.notices.push_back(
        fmt::format("{} is its own reference, so `ok` shows only that it agrees with itself",
                    setup.kernel.name));
  if (!workload.open &&
      (file.where.starts_with("--") || !has_geometry(load_kernel(file.text).launch)))
    draft.notices.push_back(fmt::format("the reference {} runs with {}", file.text, whose));
}

std::vector<Entry> choose_reference_entries(const std::vector<Signature>& signatures,
                                            Draft& draft) {
  if (!draft.reference) return {};
  ReferenceDraft& reference = *draft.reference;
  const auto own = std::span(signatures).subspan(reference.first_program);
  auto& launches = reference.draft.plan.launches;
  // A file with one kernel, of another name, stands for the whole sequence under test.
  if (own.front().size() == 1 &&
      std::ranges::count(launches, own.front().front().name, &Launch::entry) == 0) {
    bool placed = false;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      if (launches[i].program != 0) continue;
      if (launches[i].when == When::each_step && !std::exchange(placed, true)) {
        launches[i].entry.clear();
        continue;
      }
      launches.erase(launches.begin() + static_cast<std::ptrdiff_t>(i));
      reference.draft.steps.erase(reference.draft.steps.begin() + static_cast<std::ptrdiff_t>(i--));
    }
  }
  // In a file with several, it is the one with the name of the kernel under test.
  for (Launch& launch : launches) {
    if (launch.program == 0 && launch.entry.empty() && own.front().size() > 1)
      launch.entry = draft.plan.launches.front().entry;
    if (launch.program != 0 || own.front().size() < 2 ||
        find_named(own.front(), launch.entry) != nullptr)
      continue;
    fail(Exit::usage,
         "the reference {} has no kernel '{}'; say which of its own to run in a header, as in /* "
         "cldyno, entry = [\"{}\"], */ on three lines",
         reference.setup.kernel.path, launch.entry, join(names_of(own.front()), "\", \""));
  }
  return choose_entries(reference.setup, own, reference.draft);
}

void bind_reference(const std::vector<Signature>& signatures, Draft& draft) {
  if (!draft.reference) return;
  ReferenceDraft& reference = *draft.reference;
  bind_launches(reference.setup, choose_reference_entries(signatures, draft), reference.draft);
  draft.plan.reference_launches = reference.draft.plan.launches;
  for (Launch& launch : draft.plan.reference_launches) launch.program += reference.first_program;
}

}  // namespace cldyno
