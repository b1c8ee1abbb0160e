#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/detail/patchable_term.hpp>
#include <cfcomm/predict/detail/rebindable_term.hpp>
#include <cfcomm/predict/knn/detail/knn_scoring.hpp>
#include <cfcomm/predict/temporal/detail/transition_counter.hpp>
#include <cfcomm/predict/temporal/transitions.hpp>

namespace cfcomm {
namespace detail {

/// A term of the snapshot.
class TransitionTerm final : public UpdatableTerm,
                             public SerializableTerm,
                             public RebindableTerm,
                             public PatchableTerm {
 public:
  TransitionTerm(const Transitions& options, Training training, Graph graph)
      : options_(options),
        training_(std::move(training)),
        graph_(std::make_shared<const Graph>(std::move(graph))) {}

  TransitionTerm(const TransitionTerm& other, Training training)
      : options_(other.options_), training_(std::move(training)), graph_(other.graph_) {}

  std::string label() const override { return "often follows"; }
  std::string_view kind() const override { return Transitions::kind; }

  void score_items(const Profile& user, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& rows) const override {
    KnnScorer{training_, Side::item, 0}.append_similarity_rows(clip_profile(user, graph_->size()),
                                                               graph_.get(), nullptr, rows);
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override {
    return options_.fit_term(change.training, execution);
  }

  std::shared_ptr<const Term> rebind(const Training& training) const override {
    return std::make_shared<const TransitionTerm>(*this, training);
  }

  void save(Writer& writer) const override {
    writer.write_numbers(options_.neighbours, options_.window, options_.half_life);
    writer.write_rows(*graph_);
  }

 private:
  Transitions options_;
  Training training_;
  std::shared_ptr<const Graph> graph_;
};

}  // namespace detail

CFCOMM_INLINE void Transitions::check() const {
  detail::require_option(neighbours >= 1, "neighbours", "transitions: neighbours must be at least 1, got 0");
  detail::require_option(window >= 1 && window <= 1000, "window",
                         "transitions: window must be from 1 to 1000, got {}", window);
  detail::require_option(std::isfinite(half_life) && half_life >= 0, "half_life",
                         "transitions: half_life must be finite and at least 0, got {}", half_life);
}

CFCOMM_INLINE std::shared_ptr<const Term> Transitions::fit_term(const Training& training,
                                                                const Execution& execution) const {
  check();
  return detail::run_timed(execution, "transitions", [&] {
    const Training& snapshot = training.snapshot();
    Graph graph(detail::TransitionCounter(snapshot, window, half_life, execution).build_rows(neighbours));
    return std::make_shared<const detail::TransitionTerm>(*this, snapshot, std::move(graph));
  });
}

CFCOMM_INLINE MemoryEstimate Transitions::estimate_memory(const RatingMatrix& ratings) const {
  const double item_count = ratings.items();
  const double event_count = ratings.has_times() ? static_cast<double>(ratings.event_count()) : 0;
  const double edge_count =
      std::min(item_count * std::min<double>(neighbours, item_count), 2.0 * window * event_count);
  // A step and a position per event, and the rows before they are concatenated.
  return {.retained = 8 * edge_count + 8 * item_count,
          .temporary = 24 * event_count + 8 * edge_count + 32 * item_count,
          .per_thread = 16 * item_count};
}

CFCOMM_INLINE std::shared_ptr<const Term> Transitions::load_term(Reader& reader, const Training& training,
                                                                 const Execution& /*execution*/) {
  Transitions options;
  reader.read_numbers(options.neighbours, options.window, options.half_life);
  options.check();
  const Training& snapshot = training.snapshot();
  return std::make_shared<const detail::TransitionTerm>(options, snapshot,
                                                        reader.read_graph(snapshot.ratings().items()));
}

}  // namespace cfcomm
