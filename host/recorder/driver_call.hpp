// Calling the real driver, either on behalf of the application or for the recorder's own needs.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <memory>
#include <string>
#include <utility>

#include "recorder/log_writer.hpp"

namespace cldyno::recorder {

// This is a driver's dispatch table as it was before the recorder changed it.
using Api = cl_icd_dispatch;

// An Owned holds one reference to an object that the recorder has made.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// The recorder's short work is summed up here, and the thread's next launch logs it.
inline thread_local std::uint32_t unlogged_own_nanoseconds = 0;

// A Call is one call of the application. It logs the time that the driver takes for it, and the
// rest of its lifetime as the recorder's own.
class Call {
 public:
  // Each of the two times stands for so many calls, and is not measured if that is 0.
  struct Weights {
    std::uint8_t driver = 1, own = 1;
  };

  Call(const Api& driver, Function function, Weights weights)
      : api(driver),
        record{
            0, weights.own != 0 ? now_nanoseconds() : 0, 0, function, Role::other, weights.driver},
        own_weight(weights.own) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (own_weight != 0) count_own_time(now_nanoseconds());
  }

  template <class Result, class... Parameters, class... Arguments>
  Result operator()(Result (*function)(Parameters...), Arguments... arguments) {
    if (record.calls == 0) return function(arguments...);
    const Timer timer(*this);
    return function(arguments...);
  }

  // Measures the rest of this call as the recorder's own time, even if the call was not sampled.
  void count_the_rest() {
    if (std::exchange(own_weight, 1) == 0) record.end = now_nanoseconds();
  }

  const Api& api;
  CallRecord record;
  std::uint8_t own_weight;
  bool is_logged = true;  // if not, the hook logs the time in another way

 private:
  // Counts the time since the hook began, or since the driver returned.
  void count_own_time(std::uint64_t end) const;

  struct Timer {
    explicit Timer(Call& timed);
    ~Timer();
    Call& call;
  };
};

// These make a query such as clGetKernelInfo. They return zeros or nothing if it fails.
template <class Value, class Query, class... Arguments>
Value value_of(Query query, Arguments... arguments) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  query(arguments..., sizeof(Value), &value, nullptr);
  return value;
}

template <class Query, class... Arguments>
std::string text_of(Query query, Arguments... arguments) {
  std::size_t size = 0;
  if (query(arguments..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size + 1, '\0');
  query(arguments..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

// An event that has failed has ended too.
inline bool has_ended(const Api& api, cl_event event) {
  return value_of<cl_int>(api.clGetEventInfo, event, cl_uint{CL_EVENT_COMMAND_EXECUTION_STATUS}) <=
         CL_COMPLETE;
}

// A WaitList is the events that a command waits for.
struct WaitList {
  cl_uint count = 0;
  const cl_event* events = nullptr;
};

}  // namespace cldyno::recorder
