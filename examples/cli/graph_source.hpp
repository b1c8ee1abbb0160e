// The graphs that neighbours, communities and links print.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "model_source.hpp"

namespace cfcomm::cli {

/// One graph of a model: that of `--side`, otherwise the user graph if there is one, otherwise the item
/// graph.
class ModelGraph {
 public:
  ModelGraph(TextModel model, const ModelSource& source) : model_(std::move(model)) {
    const Side default_side = model_.engine().graph_term(Side::user) != nullptr ? Side::user : Side::item;
    const Side side = source.model_flags().side().value_or(default_side);
    term_ = model_.engine().graph_term(side);
    if (term_ == nullptr) {
      throw Error(fmt::format("the model has no {} graph", name_of(side)), {.code = ErrorCode::unsupported});
    }
  }

  const TextModel& model() const { return model_; }
  const GraphTerm& term() const { return *term_; }
  const TextIds& ids() const { return term_->side() == Side::user ? model_.users() : model_.items(); }

 private:
  TextModel model_;
  const GraphTerm* term_;
};

/// The graph of `--edges`, which replaces the similarity stage, and its communities.
struct EdgeListGraph {
  EdgeListGraph(const Context& context, const ModelSource& source, const std::string& path)
      : pipeline(source.model_flags().make_pipeline(context)) {
    const Flags& flags = context.flags();
    flags.reject_flags({"--train", "--model", "--side", "--similarity", "--shrinkage", "--min-overlap",
                        "--neighbours", "--profiles", "--titles"},
                       "with --edges");
    flags.reject_section(InputFlags::value_section, "with --edges");
    if (flags.is_given("--preset") && !source.model_flags().is_pipeline()) {
      throw_usage_error("a blend needs ratings; with --edges, --preset must be paper or textbook");
    }
    const EdgeList edge_list = source.input().load_edges(context, path);
    ids = edge_list.nodes;
    graph = Graph::from_edges(ids.size(), edge_list.edges);
    const auto detect_communities = [&] { return pipeline.communities.detect(graph, context.execution()); };
    partition = pipeline.communities.is_enabled() ? context.time_stage("communities", detect_communities)
                                                  : detect_communities();
  }

  Pipeline pipeline;
  TextIds ids;
  Graph graph;
  Partition partition;
};

inline void reject_titles_for_users(const Context& context, Side side) {
  if (side == Side::user) context.flags().reject_flags({"--titles"}, "on a table of users");
}

inline void add_edges_flag(Flags& flags, std::string& path) {
  flags.begin_section(ModelSource::section);
  flags.add_input_file("--edges", path, "Edge list: two ids and an optional weight per row");
}

}  // namespace cfcomm::cli
