// communities and links: the outputs of a model's graph stages.
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/model/community_profiles.hpp>

#include "commands.hpp"
#include "graph_source.hpp"
#include "notices.hpp"
#include "titles.hpp"

namespace cfcomm::cli {
namespace {

void report_partition(const Graph& graph, const Partition& partition, double resolution) {
  Index non_singleton_count = 0;
  for (Index community = 0; community < partition.communities(); ++community) {
    non_singleton_count += Index{partition.members(community).size() > 1};
  }
  report_modularity(modularity(graph, partition, resolution), partition.communities(), non_singleton_count);
}

class CommunitiesCommand {
 public:
  explicit CommunitiesCommand(Flags& flags) : titles_(flags), source_(flags, LastStage::communities) {
    add_edges_flag(flags, edges_path_);
    flags.begin_section("Options");
    flags.add_switch("--profiles", print_profiles_, "Print size, cohesion and typical items per community");
    flags.add_option("-n", "N", store_in(options_.typical, parse_count),
                     "Number of typical items per community [5]");
  }

  void run(const Context& context) {
    if (!print_profiles_) context.flags().reject_flags({"-n"}, "without --profiles");
    const double resolution = source_.model_flags().resolution();
    if (!edges_path_.empty()) {
      const EdgeListGraph edge_list(context, source_, edges_path_);
      print_members(edge_list.ids, edge_list.partition);
      return report_partition(edge_list.graph, edge_list.partition, resolution);
    }
    titles_.load(context);
    const ModelGraph model_graph(source_.obtain_model(context), source_);
    const GraphTerm& term = model_graph.term();
    reject_titles_for_users(context, print_profiles_ ? other(term.side()) : term.side());
    print_profiles_ ? print_profiles(model_graph.model(), term.side())
                    : print_members(model_graph.ids(), term.partition());
    report_partition(term.graph().undirected(context.execution()), term.partition(), resolution);
  }

 private:
  void print_members(const TextIds& ids, const Partition& partition) const {
    Table table = titles_.make_table(ids, {"id", "community"});
    for (Index node = 0; node < ids.size(); ++node) {
      table.add_cells(ids[node], partition[node]);
      titles_.add_title(table, ids[node]);
    }
    table.flush();
  }

  void print_profiles(const TextModel& model, Side side) const {
    Table table = titles_.make_table(
        side == Side::user ? model.items() : model.users(),
        {"community", "size", "cohesion", "rank", name_of(other(side)), "fans", "inside", "outside"});
    for (const auto& [community, size, cohesion, typical] : side == Side::user
                                                                ? community_profiles(model, options_)
                                                                : item_community_profiles(model, options_)) {
      Index rank = 0;
      for (const auto& [id, fans, inside, outside] : typical) {
        table.add_cells(community, size, cohesion, ++rank, id, fans, inside, outside);
        titles_.add_title(table, id);
      }
      if (!typical.empty()) continue;
      table.add_cells(community, size, cohesion, "", "", "", "", "");
      titles_.add_title(table, "");
    }
    table.flush();
  }

  Titles titles_;
  ModelSource source_;
  std::string edges_path_;
  bool print_profiles_ = false;
  ProfileOptions options_;
};

class LinksCommand {
 public:
  explicit LinksCommand(Flags& flags) : source_(flags, LastStage::links) {
    add_edges_flag(flags, edges_path_);
  }

  void run(const Context& context) const {
    if (edges_path_.empty()) return print_model_links(source_.obtain_model(context));
    const EdgeListGraph edge_list(context, source_, edges_path_);
    const auto& predictor = edge_list.pipeline.links;
    if (!predictor) throw_usage_error("--links none predicts no links to print");
    const Links links = context.time_stage("links", [&] {
      const auto& [pipeline, ids, graph, partition] = edge_list;
      if (pipeline.community_link_method() == nullptr) {
        return predictor->predict(graph, partition, pipeline.weighter, {}, context.execution());
      }
      // A node's neighbours are used as its profile.
      const RatingMatrix adjacency(graph.filtered([](Index, Entry edge) { return edge.value > 0; }),
                                   Feedback::clicks);
      return predictor->predict(adjacency, Side::user, graph, partition, context.execution());
    });
    Table table({"id", "other", "score", "weight"});
    add_links(table, edge_list.ids, links);
    table.flush();
  }

 private:
  /// Prints the links of all terms on `--side`; without it, on the side of the first term that has links.
  void print_model_links(const TextModel& model) const {
    std::optional<Side> side = source_.model_flags().side();
    std::vector<const GraphTerm*> terms;
    for (const WeightedTerm& weighted : model.engine().terms()) {
      const auto* const term = dynamic_cast<const GraphTerm*>(weighted.term.get());
      if (term == nullptr || term->links().graph.entries() == 0 ||
          side.value_or(term->side()) != term->side())
        continue;
      side = term->side();
      terms.push_back(term);
    }
    std::vector<std::string_view> column_names{"id", "other", "score", "weight"};
    if (terms.size() > 1) column_names.emplace_back("term");
    Table table(column_names);
    for (const GraphTerm* const term : terms) {
      add_links(table, side == Side::user ? model.users() : model.items(), term->links(),
                terms.size() > 1 ? term->label() : "");
    }
    table.flush();
    if (terms.empty())
      print_notice("the model has no predicted {}links", side ? fmt::format("{} ", name_of(*side)) : "");
  }

  /// Adds a row per link, which ends with `label` unless that is empty.
  static void add_links(Table& table, const TextIds& ids, const Links& links, std::string_view label = {}) {
    // Links that were selected by fraction are stored at both endpoints.
    const bool is_symmetric = !links.cutoffs.empty();
    for (Index node = 0; node < ids.size(); ++node) {
      const Row row = links.graph[node];
      const std::span<const float> scores = links.get_scores(node);
      for (Index i = 0; i < row.size(); ++i) {
        if (is_symmetric && node > row[i].index) continue;
        table.add_cells(ids[node], ids[row[i].index], scores[i], row[i].value);
        if (!label.empty()) table.add_cells(label);
      }
    }
  }

  ModelSource source_;
  std::string edges_path_;
};

}  // namespace

Command make_communities_command() {
  return make_command<CommunitiesCommand>("communities", "Detect communities of users, items or graph nodes");
}

Command make_links_command() { return make_command<LinksCommand>("links", "List the predicted links"); }

}  // namespace cfcomm::cli
