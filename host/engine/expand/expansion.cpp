#include "engine/expand/expansion.hpp"

#include "engine/build/building.hpp"
#include "engine/measure/measurements.hpp"
#include "engine/stores/tuned_store.hpp"
#include "planner/launch/precompiled_values.hpp"
#include "planner/planner.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

bool can_be_prepared(Configuration configuration) {
  configuration.verify = VerifyMode::off;
  try {
    Notices ignored;
    prepare(std::move(configuration), ignored);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string as_options(const TunedStore::Texts& params) {
  std::vector<std::string> options;
  for (const std::string& assignment : assignments(params))
    options.push_back("-D " + shell_word(assignment));
  return join(options, " ");
}

// TunedValues gives a configuration the values of a stored winner, or says why it does not get
// them.
class TunedValues {
 public:
  TunedValues(const Session& session, const Experiment& experiment, Notices& notices)
      : session_(session), experiment_(experiment), notices_(notices) {}

  // `typed` are the user's own -D values, which override the winner's.
  void apply(Configuration& configuration, const Bindings& typed) {
    if (!experiment_.use_tuned || configuration.kernel.precompiled) return;
    if (!files_) files_ = TunedStore::read_files();
    if (files_->empty()) return;
    const TunedStore store(configuration, files_);
    TunedStore::Winner winner = store.find(notices_);
    const bool borrowed = winner.params.empty();
    if (borrowed) winner = store.find_nearest();
    std::erase_if(winner.params, [&](const auto& param) { return typed.contains(param.first); });
    if (winner.params.empty()) return;

    const std::string who = configuration.kernel.name + " on " + configuration.device.name;
    const std::string values = join(assignments(winner.params), " ");
    Configuration tuned = configuration;
    tuned.tuned = keys_of(winner.params);
    for (const auto& [name, text] : winner.params)
      tuned.flags.defines[name] = {text, "the tuned " + name};
    if (!borrowed && !typed.empty() && !can_be_prepared(tuned) && can_be_prepared(configuration)) {
      notices_.push_back(fmt::format(
          "the tuned values of {} do not go with your -D values, so its defaults are used",
          configuration.kernel.name));
    } else if (!borrowed) {
      notices_.push_back(
          fmt::format("{} uses the tuned values {}; --no-tuned ignores them", who, values));
      configuration = tuned;
    } else if (!experiment_.use_nearest_tuned) {
      notices_.push_back(
          fmt::format("{} was tuned {}, so that winner is not used; give {}, or --nearest-tuned to "
                      "use it if it verifies, or run `cldyno tune` again, which starts from it",
                      who, winner.tuned_for, as_options(winner.params)));
    } else if (const std::string doubt = doubt_about(tuned); !doubt.empty()) {
      notices_.push_back(
          fmt::format("{} does not use {}, which were tuned {}, since here the result is {}", who,
                      values, winner.tuned_for, doubt));
    } else {
      notices_.push_back(fmt::format("{} uses {}, which were tuned {} and verify here", who, values,
                                     winner.tuned_for));
      configuration = tuned;
    }
  }

 private:
  // Returns why the configuration is not `ok`, or an empty string.
  [[nodiscard]] std::string doubt_about(Configuration configuration) const {
    // This run's notes and phases are not the command's.
    Session quiet(session_.runner, {.on_progress = session_.observer.on_progress},
                  session_.options);
    configuration.first = merge(configuration.kernel.launch, configuration.flags);
    configuration.saves.clear();
    try {
      Execution execution = begin_execution(quiet, configuration);
      make_ready(quiet, execution);
      verify(quiet, execution);
      verify_further(quiet, execution);
      if (execution.status() == Status::ok) return {};
      const auto lines = lines_of(execution.message());
      return name_of(execution.status()) + (lines.empty() ? "" : ": " + lines.front());
    } catch (const Error& error) {
      return std::string("an error: ") + error.what();
    }
  }

  const Session& session_;
  const Experiment& experiment_;
  Notices& notices_;
  TunedStore::Files files_;
};

bool runs_on(const Kernel& kernel, const Device& device) {
  return kernel.is_opencl() == device.is_opencl();
}

class Expander {
 public:
  Expander(const Session& session, const Experiment& experiment, Notices& notices)
      : experiment_(experiment),
        notices_(notices),
        tuned_(session, experiment, notices),
        target_(load_target(experiment)),
        workload_(*target_.workload) {
    for (const auto& [name, kernels] : target_.kernels) append(named_, kernels);
  }

  std::vector<Configuration> expand(Runner& runner, const std::optional<Device>& only) {
    std::vector<Device> devices;
    std::vector<Kernel> kernels;
    for (const Device& device : only ? std::vector{*only} : wanted_devices(runner)) {
      for (const Kernel& kernel : kernels_for(device)) {
        devices.push_back(device);
        kernels.push_back(kernel);
      }
    }
    check_placed(kernels);

    std::vector<Configuration> all;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      Configuration base = experiment_.common;
      base.workload = target_.workload;
      base.kernel = kernels[i];
      base.device = devices[i];
      if (base.kernel.precompiled) base.label = name_of(base.kernel.precompiled->route);
      append(all, sweep(experiment_, base, kernels, notices_));
    }
    for (Configuration& configuration : all) {
      add_stored_flags(configuration);
      configuration.first = merge(all.front().kernel.launch, all.front().flags);
    }
    if (all.size() > 1 && !experiment_.common.saves.empty())
      fail(Exit::usage, "--save takes one configuration, and there are {}; use it with run",
           all.size());
    return all;
  }

 private:
  // What the user typed overrides a stored winner's values, and those override the files' flags.
  void add_stored_flags(Configuration& configuration) {
    const Kernel& kernel = configuration.kernel;
    const Bindings typed = configuration.flags.defines;
    if (has_geometry(workload_.flags) && has_geometry(kernel.launch) &&
        !contains(workload_.kernel_paths, kernel.path))
      notices_.push_back(
          fmt::format("the global size under [flags] in {} overrides that of {}; if it should not, "
                      "move it to the top of the file",
                      workload_.path, kernel.path));
    configuration.flags = merge(merge(workload_.flags, kernel.flags), configuration.flags);
    tuned_.apply(configuration, typed);
  }

  std::vector<Device> wanted_devices(Runner& runner) {
    const auto& choices = experiment_.devices;
    const bool may_need_opencl =
        contains(target_.choices, KernelChoice::Kind::fastest, &KernelChoice::kind) ||
        std::ranges::any_of(named_, &Kernel::is_opencl);
    if (choices.empty() ? !may_need_opencl : only_openmp(choices)) return {runner.host()};
    const Inventory inventory = runner.devices();
    // A driver that failed matters only if its device might have been chosen.
    if (choices.empty() || contains(choices, DeviceChoice())) append(notices_, inventory.notices);
    if (!choices.empty()) return choose_devices(inventory, choices, experiment_.local_rank);
    if (experiment_.default_devices == DefaultDevices::all) return real_devices(inventory);
    const Device best = best_device(inventory);
    const bool also_openmp = experiment_.default_devices == DefaultDevices::best_and_openmp &&
                             best.is_opencl() && !std::ranges::all_of(named_, &Kernel::is_opencl);
    return also_openmp ? std::vector{best, inventory.devices.back()} : std::vector{best};
  }

  // Precompiled code goes to the best device that can load it.
  [[nodiscard]] Device best_device(const Inventory& inventory) const {
    if (named_.empty() || !named_.front().precompiled)
      return choose_device(inventory, {}, experiment_.local_rank);
    Inventory able{real_devices(inventory), {}};
    std::erase_if(able.devices, [&](const Device& device) {
      return !device.is_opencl() || !is_made_for(*named_.front().precompiled, device);
    });
    return choose_device(able.devices.empty() ? inventory : able, {});
  }

  // Two kernels of one name need no number if their routes tell them apart.
  [[nodiscard]] bool clash(const Kernel& a, const Kernel& b) const {
    const auto route = [](const Kernel& kernel) {
      return kernel.precompiled ? kernel.precompiled->route : Route::source;
    };
    return a.name == b.name && (route(a) == route(b) || !experiment_.axes.routes.empty());
  }

  [[nodiscard]] std::vector<Kernel> candidates(const KernelChoice& choice, DeviceType type) const {
    if (choice.kind == KernelChoice::Kind::named) return target_.kernels.at(choice.name);
    const std::string name = fastest_kernel(workload_, type);
    if (name.empty()) return {};
    return kernels_named(experiment_.kernel_overrides, workload_, name);
  }

  [[nodiscard]] std::vector<Kernel> kernels_for(const Device& device) const {
    std::vector<Kernel> kernels;
    for (const KernelChoice& choice : target_.choices) {
      for (Kernel& kernel : candidates(choice, device.type)) {
        if (!runs_on(kernel, device)) continue;
        // A kernel may be compared with itself, or with one of the same name from another folder.
        const std::string stem = kernel.name;
        const auto taken = [&](const Kernel& other) { return clash(kernel, other); };
        for (int copy = 2; std::ranges::any_of(kernels, taken); ++copy)
          kernel.name = fmt::format("{}#{}", stem, copy);
        kernels.push_back(kernel);
      }
    }
    return kernels;
  }

  // A kernel that the user asked for by name must run on some device.
  void check_placed(const std::vector<Kernel>& placed) const {
    const bool by_name =
        (!experiment_.kernels.empty() || is_kernel_file(experiment_.target)) &&
        !contains(experiment_.kernels, KernelChoice::Kind::all, &KernelChoice::kind);
    for (const Kernel& kernel : named_) {
      if (!by_name || find_named(placed, kernel.name) != nullptr) continue;
      fail(Exit::device, "{} is an {} kernel, and no such device is chosen or present; {}",
           kernel.name, kernel.is_opencl() ? "OpenCL" : "OpenMP",
           experiment_.devices.empty()
               ? "install a driver, such as the package " + package_name("pocl-opencl-icd")
               : "leave out --device");
    }
    if (placed.empty()) {
      fail(Exit::device,
           "{} has no kernel for the chosen device; give --kernel or another --device",
           workload_.name);
    }
  }

  const Experiment& experiment_;
  Notices& notices_;
  TunedValues tuned_;
  Target target_;
  const Workload& workload_;
  std::vector<Kernel> named_;
};

}  // namespace

std::vector<Configuration> expand(Session& session, const Experiment& experiment,
                                  const std::optional<Device>& only) {
  Notices notices;
  auto all = session.timed("start-up", [&] {
    return Expander(session, experiment, notices).expand(session.runner, only);
  });
  session.note(notices);
  return all;
}

std::vector<Configuration> limit_configurations(const Prepared& prepared) {
  const Configuration& bounded = prepared.configuration;
  const LimitSpec& limit = bounded.workload->limit;
  if (limit.workload.empty()) {
    fail(Exit::usage, "--limit: {} names no workload that bounds it; add a [limit] table to {}",
         bounded.workload->name, bounded.workload->path);
  }
  Configuration base;
  base.workload = std::make_shared<Workload>(
      located(limit.origin, [&] { return find_workload(limit.workload); }));
  base.device = bounded.device;
  // Configurations that differ only in a kernel's macros share their limit.
  auto words = words_of(bounded.label);
  std::erase_if(words, [&](const std::string& word) {
    return bounded.flags.defines.contains(word.substr(0, word.find('=')));
  });
  base.label = join(words, " ");
  base.threads = bounded.threads;
  base.partition = bounded.partition;
  base.cold_caches = bounded.cold_caches;
  base.verify = bounded.verify == VerifyMode::off ? VerifyMode::off : VerifyMode::quick;
  base.timeout_seconds = bounded.timeout_seconds;
  Scope scope = prepared.symbols.scope;
  for (const auto& [name, value] : limit.bindings)
    base.bindings[name] = {scope.evaluate(value), value.origin()};
  // All of its kernels run, since the best differs by device and a low peak would flatter.
  std::vector<Configuration> all;
  for (const std::string& name : kernel_names(*base.workload)) {
    for (const Kernel& kernel : find_kernels(*base.workload, name)) {
      if (runs_on(kernel, base.device)) all.emplace_back(base).kernel = kernel;
    }
  }
  return all;
}

}  // namespace cldyno
