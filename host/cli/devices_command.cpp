#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "engine/device_choice.hpp"
#include "report/json/json.hpp"
#include "report/text/renderers.hpp"
#include "worker/client/runners.hpp"

namespace cldyno {

Exit devices_command(const Invocation& invocation) {
  check_distinct(invocation);
  const Inventory inventory = make_worker_runner()->devices();
  show_text(invocation, render_devices(inventory, choose_device(inventory, "best").index));
  if (!invocation.json_path.empty()) deliver(invocation.json_path, render_json(inventory));
  for (const std::string& notice : inventory.notices) print_notice(notice);
  return Exit::success;
}

}  // namespace cldyno
