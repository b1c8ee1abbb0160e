#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/community/detail/community_loop.hpp>
#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/link/any_policy.hpp>
#include <cfcomm/link/detail/candidate_stream.hpp>
#include <cfcomm/link/detail/cutoffs.hpp>

namespace cfcomm::detail {

/// The columns of a `CandidateTable` that give a link its score and its weight.
struct PolicyColumns {
  std::size_t score = 0;
  std::size_t weight = 0;
};

/// All candidates inside communities, with one column per score and weight. By default the experiment keeps
/// up to half of the candidates, so streaming them would save little memory.
class CandidateTable {
 public:
  /// A candidate, viewed from one endpoint.
  struct Candidate {
    Index target;
    const float* values;  ///< The scores, then the weights.
  };

  CandidateTable(CandidateStream& stream, std::span<const AnyLinkScore> scores,
                 std::span<const AnyLinkWeight> weights, const Execution& execution)
      : score_count_(scores.size()), column_count_(scores.size() + weights.size()), rows_(stream.size()) {
    const std::size_t bytes_per_candidate =
        sizeof(Index) + column_count_ * sizeof(float) + sizeof(ReverseIndexEntry) + sizeof(LinkSortKey);
    require_memory(execution, stream.estimate_candidate_count() * static_cast<double>(bytes_per_candidate),
                   "the experiment's candidates", "use a higher resolution or a sample of the users");
    const auto fill_row = [&](unsigned, TwoHopEnumerator& enumerator) {
      CandidateRow& row = rows_[enumerator.source().index];
      const std::span<const Link> links = enumerator.candidates();
      row.targets.resize(links.size());
      row.values.resize(links.size() * column_count_);
      for (std::size_t i = 0; i < links.size(); ++i) row.targets[i] = links[i].to;
      for (std::size_t column = 0; column < column_count_ && !links.empty(); ++column) {
        const bool is_score = column < score_count_;
        is_score ? scores[column](enumerator) : weights[column - score_count_](enumerator);
        for (std::size_t i = 0; i < links.size(); ++i)
          row.values[i * column_count_ + column] = is_score ? links[i].score : links[i].weight;
      }
    };
    stream.for_each_node("links", [](Index) { return true; }, fill_row);
    build_reverse_index(execution);
  }

  LinkSortKey get_sort_key(Index node, Candidate candidate, PolicyColumns columns) const {
    return make_sort_key(node, {.to = candidate.target,
                                .score = candidate.values[columns.score],
                                .weight = candidate.values[score_count_ + columns.weight]});
  }

  /// Replaces `candidates` with those of `node`, in both directions.
  void get_candidates(Index node, std::vector<Candidate>& candidates) const {
    candidates.clear();
    for (Offset i = reverse_offsets_[node]; i < reverse_offsets_[node + 1]; ++i) {
      const auto [source, position] = reverse_index_[i];
      candidates.push_back({source, get_candidate(source, position).values});
    }
    for (std::size_t i = 0; i < rows_[node].targets.size(); ++i) candidates.push_back(get_candidate(node, i));
  }

  /// Returns the cutoffs that `LinkPredictor` would find, by community and then by the ascending `percents`.
  std::vector<LinkCutoff> find_cutoffs(const Partition& partition, PolicyColumns columns,
                                       std::span<const unsigned> percents, const Execution& execution) const {
    std::vector<LinkCutoff> cutoffs(partition.communities() * percents.size());
    parallel_for(execution, make_community_loop(partition), [&](Chunk chunk) {
      for (auto community = static_cast<Index>(chunk.begin); community < chunk.end; ++community) {
        std::size_t candidate_count = 0;
        for (const Index node : partition.members(community)) candidate_count += rows_[node].targets.size();
        if (candidate_count == 0) continue;
        std::vector<LinkSortKey> keys;
        keys.reserve(candidate_count);
        for (const Index node : partition.members(community)) {
          execution.check_stop();
          for (std::size_t i = 0; i < rows_[node].targets.size(); ++i)
            keys.push_back(get_sort_key(node, get_candidate(node, i), columns));
        }
        for (std::size_t step = percents.size(); step-- > 0;) {
          const Offset link_count = Fraction{percents[step] / 100.0}.of(candidate_count);
          cutoffs[community * percents.size() + step] =
              find_kth_best(keys, link_count, LinkOrder::score, execution);
          keys.resize(link_count);
        }
      }
    });
    return cutoffs;
  }

 private:
  /// The candidates whose lower endpoint is one node.
  struct CandidateRow {
    std::vector<Index> targets;
    std::vector<float> values;  // by target, then by column
  };

  /// Locates a candidate from its higher endpoint.
  struct ReverseIndexEntry {
    Index source;
    Index position;
  };

  Candidate get_candidate(Index node, std::size_t position) const {
    return {rows_[node].targets[position], &rows_[node].values[position * column_count_]};
  }

  void build_reverse_index(const Execution& execution) {
    std::size_t candidate_count = 0;
    for (const CandidateRow& row : rows_) candidate_count += row.targets.size();
    reverse_index_.resize(candidate_count);
    reverse_offsets_.resize(rows_.size() + 1);
    counting_sort(
        reverse_offsets_,
        [&](auto emit) {
          for (Index node = 0; node < rows_.size(); ++node) {
            execution.check_stop();
            const std::vector<Index>& targets = rows_[node].targets;
            for (Index i = 0; i < targets.size(); ++i) emit(targets[i], ReverseIndexEntry{node, i});
          }
        },
        [&](Offset position, ReverseIndexEntry entry) { reverse_index_[position] = entry; });
  }

  std::size_t score_count_;
  std::size_t column_count_;
  std::vector<CandidateRow> rows_;
  std::vector<Offset> reverse_offsets_;  // CSR offsets into `reverse_index_`, by node
  std::vector<ReverseIndexEntry> reverse_index_;
};

}  // namespace cfcomm::detail
