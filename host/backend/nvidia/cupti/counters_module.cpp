// NVIDIA's profilers don't see OpenCL kernels. CUPTI's PM sampling does, since it reads the
// counters of the whole device at fixed intervals.
#include "backend/nvidia/cupti/counters_module.hpp"

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <cupti_result.h>
#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr std::uint32_t most_samples = 8000;
constexpr std::size_t hardware_buffer_bytes = std::size_t{256} << 20;
// The first samples hold all that DRAM and L2 have counted since sampling last stopped.
constexpr std::size_t stale_samples = 2;
constexpr const char* samples_lost =
    "the kernel took far longer than when it was timed, so samples were lost; stop other programs "
    "that use the GPU";

std::string describe(const char* function, CUptiResult status) {
  if (status == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    return "the driver restricts them to root; run as root, or load the nvidia module with "
           "NVreg_RestrictProfilingToAdminUsers=0";
  if (status == CUPTI_ERROR_OUT_OF_MEMORY)
    return std::string_view(function).ends_with("DecodeData")
               ? samples_lost
               : "there is no memory left for the samples; use a smaller problem";
  const char* name = "an unknown error";
  cuptiGetResultString(status, &name);
  return std::string(function) + " gave " + name +
         "; stop any other profiler, such as DCGM, and check that the driver is as new as the CUDA "
         "toolkit";
}

// Calls one of CUPTI's functions on the struct that `fill` sets up, and returns that struct.
template <class Parameters, class Fill>
Parameters call(const char* name, CUptiResult (*function)(Parameters*), std::size_t size,
                const Fill& fill) {
  Parameters parameters{};
  parameters.structSize = size;
  fill(parameters);
  if (const CUptiResult status = function(&parameters); status != CUPTI_SUCCESS)
    throw std::runtime_error(describe(name, status));
  return parameters;
}

#define CALL(function, Parameters, ...)                              \
  call(#function, function, CUpti_##Parameters##_Params_STRUCT_SIZE, \
       [&]([[maybe_unused]] auto& p) { __VA_ARGS__; })

struct HostDeleter {
  void operator()(CUpti_Profiler_Host_Object* host) const {
    CUpti_Profiler_Host_Deinitialize_Params parameters{
        CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, nullptr, host};
    cuptiProfilerHostDeinitialize(&parameters);
  }
};

struct Pass {
  std::vector<const char*> metrics;
  std::vector<std::size_t> places;  // of the metrics among all that were asked for
  std::unique_ptr<CUpti_Profiler_Host_Object, HostDeleter> host{};
  std::vector<std::uint8_t> configuration{};
};

class Card {
 public:
  explicit Card(std::size_t index) : index_(index) {
    CALL(cuptiProfilerInitialize, Profiler_Initialize, );
    chip_ = CALL(cuptiDeviceGetChipName, Device_GetChipName, p.deviceIndex = index).pChipName;
    const auto ask_availability = [&] {
      return CALL(cuptiPmSamplingGetCounterAvailability, PmSampling_GetCounterAvailability,
                  p.deviceIndex = index;
                  p.counterAvailabilityImageSize = available_.size();
                  p.pCounterAvailabilityImage = available_.empty() ? nullptr : available_.data());
    };
    available_.resize(ask_availability().counterAvailabilityImageSize);
    ask_availability();
  }
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card() { release_sampler(); }

  // Puts the metric into the first pass that has room for it.
  void add(const char* metric, std::size_t place) {
    Pass alone{{metric}, {place}};
    if (!configure(alone)) return;
    for (Pass& pass : passes) {
      Pass larger{pass.metrics, pass.places};
      larger.metrics.push_back(metric);
      larger.places.push_back(place);
      if (!configure(larger)) continue;
      pass = std::move(larger);
      return;
    }
    passes.push_back(std::move(alone));
  }

  void start(Pass& pass, double seconds) {
    // A sampler keeps its first configuration, so each pass needs a new one.
    release_sampler();
    sampler_ =
        CALL(cuptiPmSamplingEnable, PmSampling_Enable, p.deviceIndex = index_).pPmSamplingObject;
    // There is room for work that takes eight times as long as expected.
    interval_ = std::chrono::nanoseconds(
        std::max<std::int64_t>(200000, std::llround(8e9 * seconds / most_samples)));
    // Turing and the A100 can only count clock cycles, which last about a nanosecond.
    const bool by_cycles = chip_.starts_with("TU") || chip_ == "GA100";
    CALL(cuptiPmSamplingSetConfig, PmSampling_SetConfig, p.pPmSamplingObject = sampler_;
         p.configSize = pass.configuration.size(); p.pConfig = pass.configuration.data();
         p.hardwareBufferSize = hardware_buffer_bytes;
         p.samplingInterval = static_cast<std::uint64_t>(interval_.count());
         p.triggerMode = by_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                   : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
    data_.assign(CALL(cuptiPmSamplingGetCounterDataSize, PmSampling_GetCounterDataSize,
                      p.pPmSamplingObject = sampler_;
                      p.pMetricNames = pass.metrics.data(); p.numMetrics = pass.metrics.size();
                      p.maxSamples = most_samples)
                     .counterDataSize,
                 0);
    CALL(cuptiPmSamplingCounterDataImageInitialize, PmSampling_CounterDataImage_Initialize,
         p.pPmSamplingObject = sampler_;
         p.counterDataSize = data_.size(); p.pCounterData = data_.data());
    CALL(cuptiPmSamplingStart, PmSampling_Start, p.pPmSamplingObject = sampler_);
    std::this_thread::sleep_for(5 * stale_samples * interval_);
  }

  void stop(Pass& pass, double* sums) {
    std::this_thread::sleep_for(5 * interval_);  // only whole intervals are reported
    CALL(cuptiPmSamplingStop, PmSampling_Stop, p.pPmSamplingObject = sampler_);
    const auto decoded =
        CALL(cuptiPmSamplingDecodeData, PmSampling_DecodeData, p.pPmSamplingObject = sampler_;
             p.pCounterDataImage = data_.data(); p.counterDataImageSize = data_.size());
    if (decoded.overflow != 0 ||
        decoded.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL)
      throw std::runtime_error(samples_lost);
    const std::size_t samples =
        CALL(cuptiPmSamplingGetCounterDataInfo, PmSampling_GetCounterDataInfo,
             p.pCounterDataImage = data_.data();
             p.counterDataImageSize = data_.size())
            .numCompletedSamples;
    for (const std::size_t place : pass.places) sums[place] = 0;
    std::vector<double> values(pass.metrics.size());
    for (std::size_t sample = stale_samples; sample < samples; ++sample) {
      CALL(cuptiProfilerHostEvaluateToGpuValues, Profiler_Host_EvaluateToGpuValues,
           p.pHostObject = pass.host.get();
           p.pCounterDataImage = data_.data(); p.counterDataImageSize = data_.size();
           p.rangeIndex = sample; p.ppMetricNames = pass.metrics.data();
           p.numMetrics = pass.metrics.size(); p.pMetricValues = values.data());
      for (std::size_t i = 0; i < values.size(); ++i) sums[pass.places[i]] += values[i];
    }
  }

  std::vector<Pass> passes;

 private:
  void release_sampler() {
    CUpti_PmSampling_Disable_Params parameters{CUpti_PmSampling_Disable_Params_STRUCT_SIZE, nullptr,
                                               std::exchange(sampler_, nullptr)};
    if (parameters.pPmSamplingObject != nullptr) cuptiPmSamplingDisable(&parameters);
  }

  // Returns whether the chip has all of the pass's metrics, and can sample them together.
  bool configure(Pass& pass) {
    pass.host.reset(
        CALL(cuptiProfilerHostInitialize, Profiler_Host_Initialize,
             p.profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING;
             p.pChipName = chip_.c_str();
             p.pCounterAvailabilityImage = available_.empty() ? nullptr : available_.data())
            .pHostObject);
    auto& image = pass.configuration;
    try {
      CALL(cuptiProfilerHostConfigAddMetrics, Profiler_Host_ConfigAddMetrics,
           p.pHostObject = pass.host.get();
           p.ppMetricNames = pass.metrics.data(); p.numMetrics = pass.metrics.size());
      image.resize(CALL(cuptiProfilerHostGetConfigImageSize, Profiler_Host_GetConfigImageSize,
                        p.pHostObject = pass.host.get())
                       .configImageSize);
      CALL(cuptiProfilerHostGetConfigImage, Profiler_Host_GetConfigImage,
           p.pHostObject = pass.host.get();
           p.configImageSize = image.size(); p.pConfigImage = image.data());
      return CALL(cuptiProfilerHostGetNumOfPasses, Profiler_Host_GetNumOfPasses,
                  p.configImageSize = image.size();
                  p.pConfigImage = image.data())
                 .numOfPasses == 1;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  std::size_t index_;
  std::string chip_;
  std::vector<std::uint8_t> available_, data_;
  CUpti_PmSampling_Object* sampler_ = nullptr;
  std::chrono::nanoseconds interval_{};
};

#undef CALL

std::unique_ptr<Card>& open_card() {
  static std::unique_ptr<Card> card;
  return card;
}

// No exception may leave the module, which has a C++ library of its own.
template <class Work>
const char* error_of(const Work& work) {
  static std::string text;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    text = error.what();
    return text.c_str();
  }
}

}  // namespace

const char* cldyno_counters_open(int ordinal, const char* const* metrics, std::size_t count,
                                 std::size_t* passes) {
  return error_of([&] {
    auto card = std::make_unique<Card>(static_cast<std::size_t>(ordinal));
    for (std::size_t place = 0; place < count; ++place) card->add(metrics[place], place);
    *passes = card->passes.size();
    if (*passes == 0)
      throw std::runtime_error(
          "CUPTI knows none of this chip's counters; build cldyno with a newer CUDA toolkit");
    open_card() = std::move(card);
  });
}

const char* cldyno_counters_start(std::size_t pass, double seconds) {
  return error_of([&] { open_card()->start(open_card()->passes.at(pass), seconds); });
}

const char* cldyno_counters_stop(std::size_t pass, double* sums) {
  return error_of([&] { open_card()->stop(open_card()->passes.at(pass), sums); });
}

void cldyno_counters_close() { open_card().reset(); }
