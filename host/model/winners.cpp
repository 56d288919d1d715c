#include "model/winners.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace cldyno {
namespace {

std::string build_options_of(const Result& result) {
  std::vector<std::string> options;
  for (const std::string& define : assignments(result.defines))
    options.push_back(contains(define, ' ') ? "-D \"" + define + "\"" : "-D " + define);
  if (!result.device.is_opencl()) return join(options, " ");
  if (result.flush_denormals) options.emplace_back("-cl-denorms-are-zero");
  options.push_back(result.build_options);
  return trimmed(join(options, " "));
}

void add_winner(const Result& result, const std::map<std::string, std::int64_t>& size,
                std::vector<ExportedWinner>& winners) {
  std::erase_if(winners, [&](const ExportedWinner& other) {
    return other.device == result.device.name && other.platform == result.device.platform &&
           other.size == size;
  });
  winners.push_back({result.device.name, result.device.platform, size, result.params,
                     build_options_of(result), result.global, result.local,
                     result.measurement ? result.measurement->step_seconds : 0,
                     result.status == Status::ok, result.fold});
}

}  // namespace

Winners winners_of(const Report& report) {
  Winners winners;
  for (const Search& search : report.searches) {
    if (!search.winner) continue;
    const Result& result = report.results.at(*search.winner);
    if (winners.by_size.empty()) {
      winners.kernel = result.kernel;
      winners.size_names = keys_of(search.size);
      std::ranges::stable_sort(winners.size_names, {}, [&](const std::string& name) {
        return std::ranges::find(result.headline, name);
      });
    } else if (const ExportedWinner& first = winners.by_size.front();
               result.kernel != winners.kernel || keys_of(search.size) != keys_of(first.size) ||
               keys_of(result.params) != keys_of(first.params)) {
      fail(Exit::usage,
           "--export takes searches of one kernel, with the same names of sizes and parameters, "
           "but those of {} on {} and of {} on {} differ; export each to a file of its own",
           winners.kernel, first.device, result.kernel, result.device.name);
    }
    add_winner(result, search.size, winners.by_size);
    if (search.overall) add_winner(report.results.at(*search.overall), {}, winners.overall);
  }
  for (ExportedWinner& winner : winners.overall) winner.global.clear();
  return winners;
}

}  // namespace cldyno
