// A card's hardware counters, through the module that links CUPTI.

#include <cmath>

#include "backend/nvidia/cupti/counters_module.hpp"
#include "backend/nvidia/nvidia.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

constexpr double l2_sector_bytes = 32;

// These are Nsight Compute's names.
constexpr const char* stall_reasons =
    "barrier branch_resolving lg_throttle long_scoreboard math_pipe_throttle mio_throttle "
    "short_scoreboard wait";

std::string stall_metric(const std::string& reason) {
  return "smsp__warps_issue_stalled_" + reason + ".sum";
}

// Blackwell's GeForce chips have other names for the DRAM counters.
std::vector<std::string> wanted_metrics() {
  std::vector<std::string> names = words_of(
      "dram__bytes_read.sum dram__bytes_write.sum dram__bytes_op_read.sum dram__bytes_op_write.sum "
      "lts__t_sectors_srcunit_tex.sum l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum "
      "smsp__inst_executed.sum sm__warps_active.sum sm__cycles_active.sum");
  for (const std::string& reason : words_of(stall_reasons)) names.push_back(stall_metric(reason));
  return names;
}

SharedLibrary load_counters_module() {
  const auto path = own_library("libcldyno_counters.so");
  if (path.empty())
    fail(Exit::environment,
         "this cldyno was built without CUPTI; install the CUDA toolkit 12.6 or later, and run "
         "cmake and the build again");
  SharedLibrary module(path);
  if (!module.error().empty())
    fail(Exit::environment,
         "CUPTI does not load ({}); add the CUDA toolkit's libraries to LD_LIBRARY_PATH",
         module.error());
  return module;
}

// A CounterSampler holds the card's counters, which only one process can do at a time.
class CounterSampler {
 public:
  explicit CounterSampler(const std::string& uuid) : module_(load_counters_module()) {
    const auto ordinal = cuda_ordinal(uuid);
    if (!ordinal)
      fail(Exit::environment,
           "the CUDA driver does not list this card; check that libcuda.so.1 is installed");
    std::vector<const char*> names(names_.size());
    std::ranges::transform(names_, names.begin(), &std::string::c_str);
    call<decltype(cldyno_counters_open)>("cldyno_counters_open", *ordinal, names.data(),
                                         names.size(), &passes);
  }
  CounterSampler(const CounterSampler&) = delete;
  CounterSampler& operator=(const CounterSampler&) = delete;
  ~CounterSampler() {
    module_.function<decltype(cldyno_counters_close)>("cldyno_counters_close")();
  }

  void sample(std::size_t pass, const CountedWork& work) {
    work.prepare();
    call<decltype(cldyno_counters_start)>("cldyno_counters_start", pass, work.seconds);
    work.run();
    call<decltype(cldyno_counters_stop)>("cldyno_counters_stop", pass, sums_.data());
  }

  // Returns the metric's sum divided by `divisor`.
  [[nodiscard]] std::optional<double> per(const std::string& name,
                                          std::optional<double> divisor) const {
    const double sum =
        sums_.at(static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin()));
    if (std::isnan(sum) || !divisor || *divisor <= 0) return std::nullopt;
    return sum / *divisor;
  }

  std::size_t passes = 0;

 private:
  template <class Function, class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const char* error = module_.function<Function>(name)(arguments...))
      fail(Exit::environment, "{}", error);
  }

  SharedLibrary module_;
  std::vector<std::string> names_ = wanted_metrics();
  std::vector<double> sums_ = std::vector<double>(names_.size(), NAN);
};

}  // namespace

Counters count_on_card(const std::string& uuid, const CountedWork& work) {
  CounterSampler sampler(uuid);
  for (std::size_t pass = 0; pass < sampler.passes; ++pass) sampler.sample(pass, work);
  const auto steps = static_cast<double>(work.steps);
  const auto dram = [&](const std::string& way) {
    return std::max(sampler.per("dram__bytes_" + way + ".sum", steps),
                    sampler.per("dram__bytes_op_" + way + ".sum", steps));
  };
  Counters counters;
  counters.passes = static_cast<std::int64_t>(sampler.passes);
  counters.dram_read_bytes = dram("read");
  counters.dram_written_bytes = dram("write");
  counters.l2_bytes = sampler.per("lts__t_sectors_srcunit_tex.sum", steps / l2_sector_bytes);
  counters.warp_instructions = sampler.per("smsp__inst_executed.sum", steps);
  counters.bank_conflicts =
      sampler.per("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", steps);
  if (const auto cycles = sampler.per("sm__cycles_active.sum", 1))
    counters.occupancy =
        sampler.per("sm__warps_active.sum", *cycles * static_cast<double>(work.warps_per_core));
  for (const std::string& reason : words_of(stall_reasons)) {
    if (const auto fraction =
            sampler.per(stall_metric(reason), sampler.per("sm__warps_active.sum", 1)))
      counters.stalls[reason] = *fraction;
  }
  if (counters.warp_instructions == 0)
    fail(Exit::environment,
         "they counted no instruction, as happens in some virtual machines; use a machine on which "
         "Nsight Compute works");
  return counters;
}

}  // namespace cldyno
