#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/experiment/detail/candidate_table.hpp>
#include <cfcomm/experiment/options.hpp>
#include <cfcomm/link/link_predictor.hpp>

namespace cfcomm::detail {

/// The control: a uniformly random score for each candidate.
struct RandomScore {
  static constexpr std::string_view name = "random";
  std::uint64_t seed = 0;

  double finish(double /*sum*/, Index /*path_count*/, const Node& from, const Node& to) const {
    return Random(seed, std::uint64_t{from.index} << 32U | to.index).draw_uniform();
  }
};

/// Sets of links that differ only in the percentage kept. Each set is a "step" of the series.
struct LinkSeries {
  enum class Kind : std::uint8_t {
    no_links,
    all_two_hop_links,
    all_candidates,
    top_candidates,
    community_links
  };

  Kind kind;
  PolicyColumns columns;
  std::size_t first_step;  ///< The index of its first step among those of all series.
  std::size_t step_count;
  std::vector<LinkCutoff> cutoffs{};  ///< For `top_candidates`: by community, then by step.
  std::optional<LinkPredictor<AnyLinkScore>> predictor{};  ///< For `community_links`, which has one step.
  Graph links{};                                           ///< The result of `predictor`.
};

/// The policies, the series of links to evaluate, and the rows to report.
class ExperimentPlan {
 public:
  struct RowDefinition {
    std::string method;
    unsigned percent;
    std::size_t step;
    bool is_damped = false;
    bool is_directed = false;
  };

  std::vector<AnyLinkScore> scores{link::CommonNeighbours{}, link::Jaccard{}, link::AdamicAdar{},
                                   link::PreferentialAttachment{}};
  std::vector<AnyLinkWeight> weights{weight::ProductOfMeans{}};
  std::vector<LinkSeries> series;
  std::vector<RowDefinition> rows;
  std::size_t step_count = 0;

  explicit ExperimentPlan(const ExperimentOptions& options) {
    using Kind = LinkSeries::Kind;
    scores.emplace_back(RandomScore{options.louvain.seed});
    const std::size_t builtin_score_count = scores.size();
    std::vector<AnyLinkScore> all_scores = scores;  // `scores` has only those of two-hop paths
    for (const AnyLinkScore& score : options.more_scores) {
      all_scores.push_back(score);
      if (score.community_method() == nullptr) scores.push_back(score);
    }
    weights.insert(weights.end(), options.more_weights.begin(), options.more_weights.end());

    const std::size_t no_links_step = add_series("user-knn", Kind::no_links, {}, {0});
    for (std::size_t weight = 0; weight < weights.size(); ++weight) {
      const std::string suffix =
          weight == 0 ? "" : "/" + format_name(weights[weight].record(), "weight", weight);
      add_series("two-hop" + suffix, Kind::all_two_hop_links, {0, weight}, {100});
      const std::size_t all_links_step =
          add_series("all-links" + suffix, Kind::all_candidates, {0, weight}, {100});
      for (std::size_t score = 0, column = 0; score < all_scores.size(); ++score) {
        const std::string name =
            format_name(all_scores[score].record(), "score", score + 1 - builtin_score_count);
        if (all_scores[score].community_method() == nullptr) {
          add_series(name + suffix, Kind::top_candidates, {column++, weight}, options.percents);
        } else if (weight == 0) {
          add_community_series(name, all_scores[score], options.percents);
        }
        if (weight != 0 || score + 1 != builtin_score_count) continue;
        rows.push_back({"damped-knn", 0, no_links_step, true});
        rows.push_back({"damped-all-links", 100, all_links_step, true});
      }
    }
  }

 private:
  /// An unnamed policy is called by its kind and its number in the options, counting from 1.
  static std::string format_name(const PolicyRecord& record, std::string_view kind, std::size_t number) {
    return record.name.empty() ? fmt::format("{}-{}", kind, number) : record.name;
  }

  /// Adds a series and its rows, and returns its first step.
  std::size_t add_series(const std::string& method, LinkSeries::Kind kind, PolicyColumns columns,
                         const std::vector<unsigned>& percents) {
    series.push_back({kind, columns, step_count, percents.size()});
    for (const unsigned percent : percents) rows.push_back({method, percent, step_count++});
    return series.back().first_step;
  }

  /// The weights of such links depend on the percentage, so each percentage is a series of its own.
  void add_community_series(const std::string& method, const AnyLinkScore& score,
                            const std::vector<unsigned>& percents) {
    for (const unsigned percent : percents) {
      add_series(method, LinkSeries::Kind::community_links, {}, {percent});
      series.back().predictor.emplace(score, LinkOptions{.keep = Fraction{percent / 100.0}});
      rows.back().is_directed = true;
    }
  }
};

}  // namespace cfcomm::detail
