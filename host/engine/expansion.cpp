#include "engine/expansion.hpp"

#include "engine/device_choice.hpp"
#include "engine/sweep.hpp"
#include "engine/target.hpp"
#include "engine/tuned_store.hpp"
#include "planner/fixed_values.hpp"
#include "support/text.hpp"
#include "workload/catalog.hpp"
#include "workload/launch_spec.hpp"

namespace cldyno {
namespace {

bool runs_on(const Kernel& kernel, const Device& device) {
  return kernel.is_opencl() == device.is_opencl();
}

class RowMaker {
 public:
  RowMaker(const Request& request, std::vector<std::string>& notices)
      : request_(request),
        notices_(notices),
        target_(load_target(request)),
        workload_(target_.workload) {
    for (const auto& [name, kernels] : target_.kernels) append(named_, kernels);
  }

  std::vector<Row> make(Runner& runner, const std::optional<Device>& only) {
    std::vector<Device> devices;
    std::vector<Kernel> kernels;
    for (const Device& device : only ? std::vector{*only} : wanted_devices(runner)) {
      for (const Kernel& kernel : kernels_for(device)) {
        devices.push_back(device);
        kernels.push_back(kernel);
      }
    }
    check_placed(kernels);
    std::vector<Row> rows;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
      for (Variant& variant : sweep(request_, *workload_, kernels[i], kernels, notices_)) {
        Row& row = rows.emplace_back();
        row.workload = workload_;
        row.setup = std::move(variant.setup);
        row.setup.device = devices[i];
        row.draft.result.label = variant.label;
        add_standing_flags(row);
        if (const auto& code = kernels[i].precompiled)
          row.draft.result.label = trimmed(name_of(code->route) + " " + variant.label);
        row.setup.first = merge(rows.front().setup.kernel.launch, rows.front().setup.flags);
      }
    }
    if (rows.size() > 1 && !request_.saves.empty()) {
      fail(Exit::usage, "--save takes one row, and there are {}; use it with run", rows.size());
    }
    return rows;
  }

 private:
  // Under what was typed lie the stored winner's values, and under those the flags of the files.
  void add_standing_flags(Row& row) {
    Configuration& setup = row.setup;
    const Bindings typed = setup.flags.defines;
    if (has_geometry(workload_->flags) && has_geometry(setup.kernel.launch) &&
        !contains(workload_->kernel_paths, setup.kernel.path))
      notices_.push_back(
          fmt::format("the global size under [flags] in {} beats that of {}; if it should not, "
                      "move it to the top of the file",
                      workload_->path, setup.kernel.path));
    setup.flags = merge(merge(workload_->flags, setup.kernel.flags), setup.flags);
    if (request_.no_tuned || setup.kernel.precompiled) return;
    auto used = TunedStore(*workload_, setup).find(notices_).params;
    std::erase_if(used, [&](const auto& param) { return typed.contains(param.first); });
    if (used.empty()) return;
    Configuration tuned = setup;
    tuned.tuned = keys_of(used);
    for (const auto& [name, value] : used) tuned.flags.defines[name] = {value, "the tuned " + name};
    if (!typed.empty() && !resolves(tuned) && resolves(setup)) {
      notices_.push_back(fmt::format(
          "the tuned values of {} do not go with your -D values, so its defaults are used",
          setup.kernel.name));
      return;
    }
    setup = tuned;
    notices_.push_back(fmt::format("{} on {} uses the tuned values {}; --no-tuned ignores them",
                                   setup.kernel.name, setup.device.name,
                                   join(assignments(used), " ")));
  }

  [[nodiscard]] bool resolves(Configuration setup) const {
    setup.verify = VerifyMode::off;
    try {
      Draft draft;
      resolve_program(*workload_, setup, draft);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  std::vector<Device> wanted_devices(Runner& runner) {
    const bool only_openmp =
        request_.devices.empty()
            ? !contains(target_.names, fastest) && std::ranges::none_of(named_, &Kernel::is_opencl)
            : std::ranges::all_of(request_.devices, [](auto& name) { return name == "openmp"; });
    if (only_openmp) return {runner.host()};
    const Inventory inventory = runner.devices();
    append(notices_, inventory.notices);
    if (request_.devices.empty() && !request_.narrow) return real_devices(inventory);
    if (request_.devices.empty()) {
      const Device best = best_device(inventory);
      const bool also_host =
          !request_.single && best.is_opencl() && !std::ranges::all_of(named_, &Kernel::is_opencl);
      return also_host ? std::vector{best, inventory.devices.back()} : std::vector{best};
    }
    return choose_devices(inventory, request_.devices, request_.seat);
  }

  // Precompiled code goes to the best device that can load it.
  [[nodiscard]] Device best_device(const Inventory& inventory) const {
    if (named_.empty() || !named_.front().precompiled)
      return choose_device(inventory, "best", request_.seat);
    Inventory able{real_devices(inventory), {}};
    std::erase_if(able.devices, [&](const Device& device) {
      return !device.is_opencl() || !is_made_for(*named_.front().precompiled, device);
    });
    return choose_device(able.devices.empty() ? inventory : able, "best");
  }

  // Namesakes that take different routes are told apart by those.
  [[nodiscard]] bool clash(const Kernel& a, const Kernel& b) const {
    const auto route = [](const Kernel& kernel) {
      return kernel.precompiled ? kernel.precompiled->route : Route::source;
    };
    return a.name == b.name && (route(a) == route(b) || !request_.routes.empty());
  }

  [[nodiscard]] std::vector<Kernel> kernels_for(const Device& device) const {
    std::vector<Kernel> kernels;
    for (const std::string& typed : target_.names) {
      const std::string name = typed == fastest ? fastest_kernel(*workload_, device.type) : typed;
      if (name.empty()) continue;
      for (Kernel& kernel : typed == fastest ? kernels_named(request_, *workload_, name)
                                             : std::vector(target_.kernels.at(name))) {
        if (!runs_on(kernel, device)) continue;
        // A kernel may be compared with itself, or with a namesake from another folder.
        const std::string stem = kernel.name;
        const auto taken = [&](const Kernel& other) { return clash(kernel, other); };
        for (int copy = 2; std::ranges::any_of(kernels, taken); ++copy) {
          kernel.name = fmt::format("{}#{}", stem, copy);
        }
        kernels.push_back(kernel);
      }
    }
    return kernels;
  }

  void check_placed(const std::vector<Kernel>& placed) const {
    for (const Kernel& kernel : named_) {
      if ((request_.kernels.empty() && !is_kernel_file(request_.target)) ||
          contains(request_.kernels, "all") || find_named(placed, kernel.name) != nullptr)
        continue;
      fail(Exit::device, "{} is an {} kernel, and no such device is chosen or present; {}",
           kernel.name, kernel.is_opencl() ? "OpenCL" : "OpenMP",
           request_.devices.empty() ? "install a driver, such as the package pocl-opencl-icd"
                                    : "leave out --device");
    }
    if (placed.empty()) {
      fail(Exit::device,
           "{} has no kernel for the chosen device; give --kernel or another --device",
           workload_->name);
    }
  }

  const Request& request_;
  std::vector<std::string>& notices_;
  Target target_;
  std::shared_ptr<const Workload> workload_;
  std::vector<Kernel> named_;
};

}  // namespace

std::vector<Row> make_rows(const Request& request, Runner& runner,
                           std::vector<std::string>& notices, const std::optional<Device>& only) {
  return RowMaker(request, notices).make(runner, only);
}

std::vector<Row> limit_rows(Row& row) {
  const LimitSpec& limit = row.workload->limit;
  if (!limit.workload) {
    fail(Exit::usage, "--limit: {} names no workload that bounds it; add a [limit] table to {}",
         row.workload->name, row.workload->path);
  }
  Row bound;
  bound.is_limit = true;
  bound.workload = std::make_shared<Workload>(
      located(limit.workload.where, [&] { return find_workload(limit.workload.text); }));
  bound.setup.device = row.setup.device;
  bound.setup.threads = row.setup.threads;
  bound.setup.partition = row.setup.partition;
  bound.setup.cold_caches = row.setup.cold_caches;
  bound.draft.result.label = row.draft.result.label;
  bound.setup.verify = row.setup.verify == VerifyMode::off ? VerifyMode::off : VerifyMode::quick;
  bound.setup.timeout_seconds = row.setup.timeout_seconds;
  for (const auto& [name, formula] : limit.bindings) {
    bound.setup.bindings[name] = {row.draft.scope.evaluate(formula).text(), formula.where};
  }
  // Every one of its kernels, since the best differs by device and a low limit would flatter.
  std::vector<Row> rows;
  for (const std::string& name : kernel_names(*bound.workload)) {
    for (const Kernel& kernel : find_kernels(*bound.workload, name)) {
      if (runs_on(kernel, row.setup.device)) rows.emplace_back(bound).setup.kernel = kernel;
    }
  }
  return rows;
}

}  // namespace cldyno
