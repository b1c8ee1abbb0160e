// neighbours: the most similar users or items.
#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>

#include "commands.hpp"
#include "graph_source.hpp"
#include "id_checks.hpp"
#include "item_filter.hpp"
#include "list_flags.hpp"
#include "titles.hpp"

namespace cfcomm::cli {
namespace {

class NeighboursCommand {
 public:
  explicit NeighboursCommand(Flags& flags)
      : titles_(flags),
        allow_filter_(flags, "--allow", "With --item: list only these items"),
        deny_filter_(flags, "--deny", "With --item: never list these items"),
        list_flags_(flags, options_),
        source_(flags, LastStage::similarity) {
    flags.begin_section("Options");
    flags.add_option("-n", "N|all", store_in(options_.count, parse_limit),
                     "Maximum number of neighbours per id [10]");
    flags.add_id_list("--item", items_, "List the items most similar to this one");
    flags.add_id_list("--id", selected_ids_, "User or item of --side [all]");
  }

  void run(const Context& context) {
    context.flags().require_exactly_one("--train", "--model");
    titles_.load(context);
    if (!items_.empty()) return print_filtered_items(context);
    context.flags().reject_flags({"--allow", "--deny"}, "without --item");
    context.flags().reject_section(ListFlags::section, "without --item");
    if (source_.train_path().empty() || !source_.model_flags().is_pipeline())
      return print_model_neighbours(context, source_.obtain_model(context));

    // Only the similarity stage runs, and it keeps only the neighbours that are printed.
    const Pipeline pipeline = source_.model_flags().make_pipeline(context);
    const Side side = pipeline.predictor.side;
    reject_titles_for_users(context, side);
    SimilarityOptions options = pipeline.similarity()->options();
    options.neighbours = context.flags().is_given("--neighbours")
                             ? std::min(options.neighbours, options_.count)
                             : options_.count;
    const SimilarityGraph stage(pipeline.similarity()->measure(), options);
    const TextRatings ratings = source_.input().load_ratings(context, source_.train_path());
    print_graph(context, side == Side::user ? ratings.users() : ratings.items(),
                context.time_stage("similarity",
                                   [&] { return stage.build(ratings.matrix(), side, context.execution()); }));
  }

 private:
  using Matches = std::vector<Match<std::string>>;

  void print_filtered_items(const Context& context) {
    context.flags().reject_flags({"--id"}, "with --item");
    if (source_.model_flags().side() == Side::user) throw_usage_error("--item contradicts --side user");
    list_flags_.load(context);
    const TextModel model = source_.obtain_model(context);
    list_flags_.resolve(model.items());
    for (ItemFilter* const filter : {&allow_filter_, &deny_filter_}) {
      filter->load(context, model.users(), model.items());
      if (filter->is_per_user())
        throw_usage_error("with --item, --allow and --deny must have no user column");
    }
    options_.allow_set = allow_filter_.get_global_items();
    options_.deny_set = deny_filter_.get_global_items();
    selected_ids_ = items_;
    print_similar_items(context, model);
  }

  void print_similar_items(const Context& context, const TextModel& model) const {
    print_table(context, model.items(), has_attributes(model.engine()),
                [&](Index item) { return model.similar_items(model.items()[item], options_); });
  }

  void print_model_neighbours(const Context& context, const TextModel& model) const {
    const Engine& engine = model.engine();
    if (source_.model_flags().side() == Side::item &&
        (engine.graph_term(Side::item) == nullptr || engine.item_similarity() == ItemSimilarity::cosine))
      return print_similar_items(context, model);
    if (source_.model_flags().side() == Side::user && !engine.attributes(Side::user).empty()) {
      reject_titles_for_users(context, Side::user);
      model.prepare(context.execution());
      return print_table(context, model.users(), true,
                         [&](Index user) { return model.similar_users(model.users()[user], options_); });
    }
    const ModelGraph model_graph(model, source_);
    reject_titles_for_users(context, model_graph.term().side());
    print_graph(context, model_graph.ids(), model_graph.term().graph());
  }

  void print_graph(const Context& context, const TextIds& ids, const Graph& graph) const {
    print_table(context, ids, false, [&](Index node) {
      std::vector<Entry> row(graph[node].begin(), graph[node].end());
      detail::keep_top_k(row, options_.count);
      detail::sort_by_value(row);
      Matches matches;
      matches.reserve(row.size());
      for (const Entry entry : row) matches.push_back({ids[entry.index], entry.value});
      return matches;
    });
  }

  /// `find_matches` is called concurrently.
  void print_table(const Context& context, const TextIds& ids, bool has_basis,
                   const std::function<Matches(Index)>& find_matches) const {
    constexpr std::size_t batch_size = 1024;  // bounds the memory of the lists
    constexpr std::size_t ids_per_chunk = 16;
    check_argument_ids(items_.empty() ? "--id" : "--item", selected_ids_, ids);
    std::vector<std::string_view> columns{"id", "rank", "neighbour", "similarity"};
    if (has_basis) columns.emplace_back("basis");
    Table table = titles_.make_table(ids, columns);
    const std::span<const std::string> queries = selected_ids_.empty() ? ids.ids() : selected_ids_;
    for (std::size_t begin = 0; begin < queries.size(); begin += batch_size) {
      std::vector<Matches> lists(std::min(batch_size, queries.size() - begin));
      detail::parallel_for(context.execution(), {.count = lists.size(), .grain = ids_per_chunk},
                           [&](detail::Chunk chunk) {
                             for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
                               if (const Index node = ids.find(queries[begin + i]); node != no_index)
                                 lists[i] = find_matches(node);
                             }
                           });
      for (std::size_t i = 0; i < lists.size(); ++i) {
        for (Index rank = 0; const Match<std::string>& match : lists[i]) {
          table.add_cells(queries[begin + i], ++rank, match.id, match.score);
          if (has_basis) table.add_cells(name_of(match.basis));
          titles_.add_title(table, match.id);
        }
      }
    }
    table.flush();
  }

  Titles titles_;
  ItemFilter allow_filter_;
  ItemFilter deny_filter_;
  ListOptions<std::string> options_;
  ListFlags list_flags_;
  ModelSource source_;
  std::vector<std::string> items_;
  std::vector<std::string> selected_ids_;
};

}  // namespace

Command make_neighbours_command() {
  return make_command<NeighboursCommand>("neighbours", "List the most similar users or items");
}

}  // namespace cfcomm::cli
