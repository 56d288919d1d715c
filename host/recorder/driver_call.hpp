// Calling the real driver, either on behalf of the application or for the recorder's own needs.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <memory>
#include <string>

#include "recorder/log_writer.hpp"

namespace cldyno::recorder {

// This is a driver's dispatch table as it was before the recorder changed it.
using Api = cl_icd_dispatch;

// An Owned holds one reference to an object that the recorder has made.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

// A Call is one call of the application. It logs the time that the driver takes for it, and the
// rest of its lifetime as the recorder's own.
class Call {
 public:
  Call(const Api& driver, Function function)
      : api(driver), record{0, now_nanoseconds(), 0, function, Role::other} {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  template <class Result, class... Parameters, class... Arguments>
  Result operator()(Result (*function)(Parameters...), Arguments... arguments) {
    const Timer timer(*this);
    return function(arguments...);
  }

  const Api& api;
  CallRecord record;
  bool is_logged = true;  // if not, the hook logs the time in another way

 private:
  struct Timer {
    explicit Timer(Call& timed);
    ~Timer();
    Call& call;
  };
};

// A thread sums these up, and its next launch logs them.
struct ShortWork {
  std::uint32_t argument_calls = 0, argument_nanoseconds = 0, own_nanoseconds = 0;
};
inline thread_local ShortWork short_work;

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
