// `record`: run an application with the recorder in it, and report what it did.
#pragma once

#include "engine/session.hpp"
#include "features/record/record_options.hpp"

namespace cldyno {

// Once the application has started, this returns a report whatever happens. The session's observer
// gets one without the captures first, since those take time.
Report record_application(Session& session, const RecordOptions& options);

}  // namespace cldyno
