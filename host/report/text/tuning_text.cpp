// The report of `tune`.
#include <numeric>

#include "report/text/phases_text.hpp"
#include "report/text/phrases.hpp"
#include "report/text/renderers.hpp"
#include "report/text/tuning_tables.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace cldyno {
namespace {

constexpr std::size_t shown_examples = 3;

std::string labels_text(const Report& report, const std::vector<std::size_t>& indices) {
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < std::min(indices.size(), shown_examples); ++i)
    labels.push_back(report.results[indices[i]].label);
  if (indices.size() > shown_examples)
    labels.push_back(fmt::format("and {} more", indices.size() - shown_examples));
  return join(labels, "; ");
}

// Returns the indices of the trials and of the rivals.
std::vector<std::size_t> entrants_of(const Search& search) {
  std::vector<std::size_t> indices(search.tried);
  std::iota(indices.begin(), indices.end(), search.first_result);
  append(indices, search.rivals);
  return indices;
}

std::string finalists_text(const Report& report, const Search& search) {
  std::multimap<double, const Result*> by_time;
  for (const std::size_t i : entrants_of(search)) {
    const Result& result = report.results[i];
    if (result.measurement && result.measurement->rank != 0)
      by_time.emplace(result.ranked_seconds(), &result);
  }
  if (by_time.empty()) return {};
  const RateColumn items(report.results, &Rates::items_per_second, report.results.front().unit);
  Table table{{"finalist", "status",
               by_time.begin()->second->placement.end_to_end ? "end-to-end per step" : "per step",
               items.heading(), "spread", "speedup (99% CI)", "rank"}};
  for (const auto& [seconds, result] : by_time) {
    const Measurement measured = result->measurement.value_or(Measurement());
    table.push_back({result->label, name_of(result->status), format_seconds(seconds),
                     items.cell(measured), percent_text(measured.spread, 1), speedup_text(measured),
                     rank_text(measured)});
  }
  const std::string baseline = baseline_label(report, search);
  return "\n" + render_table(table, "llrrrll") +
         (baseline.empty() ? "" : fmt::format("Speedups are over '{}'.\n", baseline));
}

std::string effects_text(const Search& search) {
  if (!search.effects.empty())
    return "\n" + render_table(effects_table(search), effects_alignment) + effects_remark + "\n";
  return search.is_decided() && search.tried > 1
             ? "\nToo few configurations ran to tell which parameters matter.\n"
             : "";
}

void add_failures(const Report& report, const Search& search, Table& table) {
  std::map<Status, std::vector<std::size_t>> failed;
  for (const std::size_t i : entrants_of(search)) {
    if (!succeeded(report.results[i].status)) failed[report.results[i].status].push_back(i);
  }
  for (const auto& [status, indices] : failed) {
    table.push_back({name_of(status), labels_text(report, indices)});
    const Result& first = report.results[indices.front()];
    auto lines = lines_of((indices.size() > 1 ? first.label + ": " : "") + first.message);
    lines.resize(std::min(lines.size(), shown_examples));
    for (const std::string& line : lines) table.push_back({"", "  " + line});
  }
}

void add_winner(const Report& report, const Search& search, Table& table) {
  for (std::size_t i = 0; i < search.groups.size(); ++i)
    table.push_back({fmt::format("output group {}", i + 1), labels_text(report, search.groups[i])});
  if (search.unbeaten) {
    table.push_back({"winner", winner_text(report, search) + ", so nothing is stored"});
    return;
  }
  if (!search.winner) {
    table.push_back({"winner", search.groups.empty()
                                   ? "none: every configuration failed"
                                   : "none: the output groups disagree; give --reference or "
                                     "--expect to tell which is right"});
    return;
  }
  const Result& winner = report.results[*search.winner];
  table.push_back({"winner", values_text(winner.params)});
  if (const std::string gain = winner_gain_text(report, search); !gain.empty())
    table.push_back({"", gain});
  if (winner.measurement && !winner.measurement->ties.empty())
    table.push_back({"", "tied with " + labels_text(report, winner.measurement->ties)});
  if (winner.status == Status::unverified)
    table.push_back(
        {"", winner.agrees_with.empty()
                 ? "unverified: " + unverified_text(winner)
                 : "unverified: all configurations that ran agree, but there is no reference"});
  if (const std::string rest = not_compared_text(winner); !rest.empty())
    table.push_back({"", "not compared: " + rest});
  if (search.stored)
    table.push_back({"", "stored: run and compare now use it for this kernel, device and size"});
}

std::string search_text(const Report& report, const Search& search) {
  std::string tried = fmt::format("{} in {}, {}", search.tried, format_seconds(search.seconds),
                                  static_cast<std::int64_t>(search.tried) == search.possible
                                      ? "exhaustive search"
                                      : fmt::format("guided search with seed {}", search.seed));
  if (search.resumed != 0) tried += fmt::format("; {} resumed from the journal", search.resumed);
  if (search.ranks > 1) tried += fmt::format("; on {} MPI ranks", search.ranks);
  Table table{{"device", search.device},
              {"space", fmt::format("{} of {} combinations are valid", search.possible,
                                    search.combinations)},
              {"tried", tried}};
  if (!search.label.empty()) table.insert(table.begin() + 1, {"size", search.label});
  add_failures(report, search, table);
  Table end{{""}};
  add_winner(report, search, end);
  return render_table(table, "ll") + effects_text(search) + finalists_text(report, search) +
         render_table(end, "ll") +
         (search.winner ? launch_times_text({report.results[*search.winner]}) : "");
}

}  // namespace

std::string render_tuning(const Report& report) {
  // A configuration that failed may have stopped before its variables were evaluated.
  const auto typical = transformed(report.searches, [&](const Search& search) {
    return report.results.at(search.winner.value_or(search.first_result));
  });
  std::string text = fmt::format("{}, kernel {}\n", problem_text(typical), typical.front().kernel);
  for (const Search& search : report.searches) text += "\n" + search_text(report, search);
  if (const Table sizes = sizes_table(report); !sizes.empty())
    text += "\n" + render_table(sizes, sizes_alignment) + join(overall_lines(report), "\n") + "\n";
  return text + phases_text(report);
}

}  // namespace cldyno
