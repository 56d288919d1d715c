// A library that tests preload in place of the half of CUPTI that needs a card. The real library
// still plans the passes, for the chip that FAKE_CHIP names. Without that variable, permission is
// refused.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <string>

namespace {

// There is a sample for each launch, after two stale ones.
struct Sampling {
  bool on = false;
  size_t launches = 0;
  int configurations = 0;  // A real sampler counts nothing for any but its first.
};

Sampling& sampling() {
  static Sampling state;
  return state;
}

}  // namespace

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (sampling().on) ++sampling().launches;
  return reinterpret_cast<decltype(clEnqueueNDRangeKernel)*>(dlsym(
      RTLD_NEXT, "clEnqueueNDRangeKernel"))(command_queue, kernel, work_dim, global_work_offset,
                                            global_work_size, local_work_size,
                                            num_events_in_wait_list, event_wait_list, event);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params* /*pParams*/) {
  return std::getenv("FAKE_CHIP") == nullptr ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params* pParams) {
  pParams->pChipName = std::getenv("FAKE_CHIP");
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingEnable(CUpti_PmSampling_Enable_Params* pParams) {
  sampling() = {};
  return pParams->deviceIndex == 1 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_DEVICE;
}

CUptiResult cuptiPmSamplingSetConfig(CUpti_PmSampling_SetConfig_Params* pParams) {
  CUpti_Profiler_Host_GetNumOfPasses_Params passes{};
  passes.structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE;
  passes.configImageSize = pParams->configSize;
  passes.pConfigImage =
      const_cast<uint8_t*>(pParams->pConfig);  // NOLINT(*-const-cast): it is only read
  cuptiProfilerHostGetNumOfPasses(&passes);
  ++sampling().configurations;
  return passes.numOfPasses == 1 ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiPmSamplingStart(CUpti_PmSampling_Start_Params* /*pParams*/) {
  sampling().on = sampling().configurations == 1;
  sampling().launches = 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingStop(CUpti_PmSampling_Stop_Params* /*pParams*/) {
  sampling().on = false;
  return CUPTI_SUCCESS;
}

// FAKE_FULL names the buffer that has no room for all samples.
CUptiResult cuptiPmSamplingDecodeData(CUpti_PmSampling_DecodeData_Params* pParams) {
  const char* variable = std::getenv("FAKE_FULL");
  const std::string full = variable == nullptr ? "" : variable;
  if (full == "image")
    pParams->decodeStopReason = CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  return full == "hardware" ? CUPTI_ERROR_OUT_OF_MEMORY : CUPTI_SUCCESS;
}

CUptiResult cuptiPmSamplingGetCounterDataInfo(CUpti_PmSampling_GetCounterDataInfo_Params* pParams) {
  pParams->numCompletedSamples = 2 + sampling().launches;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostEvaluateToGpuValues(
    CUpti_Profiler_Host_EvaluateToGpuValues_Params* pParams) {
  std::map<std::string, double> per_launch{
      {"dram__bytes_read.sum", 3000},
      {"dram__bytes_op_read.sum", 3000},
      {"dram__bytes_write.sum", 500},
      {"dram__bytes_op_write.sum", 500},
      {"lts__t_sectors_srcunit_tex.sum", 200},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 7},
      {"smsp__inst_executed.sum", std::getenv("FAKE_BUSY") == nullptr ? 90 : 1e12},
      {"sm__warps_active.sum", 1600},
      {"sm__cycles_active.sum", 100},
      {"smsp__warps_issue_stalled_barrier.sum", 800}};
  for (size_t i = 0; i < pParams->numMetrics; ++i)
    pParams->pMetricValues[i] =
        pParams->rangeIndex < 2 ? 1e9 : per_launch[pParams->ppMetricNames[i]];
  return CUPTI_SUCCESS;
}

#define SUCCEEDS(name, Parameters)                                             \
  CUptiResult cuptiPmSampling##name(CUpti_PmSampling_##Parameters##_Params*) { \
    return CUPTI_SUCCESS;                                                      \
  }
SUCCEEDS(GetCounterAvailability, GetCounterAvailability)
SUCCEEDS(GetCounterDataSize, GetCounterDataSize)
SUCCEEDS(CounterDataImageInitialize, CounterDataImage_Initialize)
SUCCEEDS(Disable, Disable)

#ifdef UNDER_ASAN
// CUPTI loads its own libraries with RTLD_DEEPBIND, for which ASan ends the process.
extern "C" void* dlopen(const char* file, int mode) noexcept {
  static const auto next = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"));
  return next(file, mode & ~RTLD_DEEPBIND);
}
#endif
