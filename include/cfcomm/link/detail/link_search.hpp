#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/community_loop.hpp>
#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/link/detail/candidate_stream.hpp>
#include <cfcomm/link/detail/link_selector.hpp>

namespace cfcomm::detail {

/// Selects the links of all nodes.
class LinkSearch {
 public:
  LinkSearch(CandidateStream& stream, LinkSelector selector, const Execution& execution)
      : stream_(stream),
        partition_(stream.partition()),
        selector_(std::move(selector)),
        execution_(execution),
        top_k_(execution),
        rows_(stream.size()),
        candidate_counts_(stream.size()) {}

  Links run() && {
    const Keep keep = selector_.options.keep;
    const double fraction = keep.fraction().value;
    const double link_bytes = keep.is_fraction() ? bytes_per_undirected_link : bytes_per_directed_link;
    require_memory(execution_, stream_.estimate_candidate_count(keep.count()) * fraction * link_bytes,
                   "the predicted links", "keep a smaller share or count, or use fewer neighbours");
    if (keep.is_fraction()) cutoffs_.resize(partition_.communities());
    if (fraction < 1) {
      select_fraction(fraction);
    } else {
      collect_links([](Index) { return true; });
    }
    return build_result();
  }

 private:
  using SortKeys = std::vector<LinkSortKey>;

  // Peak memory: a `Link` in `rows_`, and an entry with its score for each direction in the result. The
  // figure for an undirected link includes the excess that passes a provisional cutoff.
  static constexpr double bytes_per_directed_link = 28;
  static constexpr double bytes_per_undirected_link = 48;
  static constexpr double max_fraction_for_sampling = 0.5;  // above it, a provisional cutoff saves little
  static constexpr std::uint64_t sample_node_stride = 16;
  // A sampled node contributes `fraction / sample_thinning` of its candidates, or all of them.
  static constexpr double sample_thinning = 0.25;
  // A provisional cutoff is below the sample's estimate, by a factor and a rank, to allow for sampling error.
  static constexpr double cutoff_margin_factor = 1.3;
  static constexpr Offset cutoff_margin_rank = 16;

  void store_links(unsigned worker, TwoHopEnumerator& enumerator, const LinkCutoff& cutoff) {
    selector_.select_links(enumerator, cutoff, top_k_.get(worker));
    rows_[enumerator.source().index].assign(enumerator.candidates().begin(), enumerator.candidates().end());
  }

  /// Fills the rows of the selected nodes with the candidates that pass their community's cutoff.
  void collect_links(FunctionRef<bool(Index)> is_selected) {
    stream_.for_each_node("links", is_selected, [&](unsigned worker, TwoHopEnumerator& enumerator) {
      const Index node = enumerator.source().index;
      candidate_counts_[node] = static_cast<Index>(enumerator.candidates().size());
      store_links(worker, enumerator, cutoffs_.empty() ? LinkCutoff{} : cutoffs_[partition_[node]]);
    });
  }

  /// Collects each community's candidates above a provisional cutoff, and finds the exact cutoff among them.
  /// A community in which too few pass is collected again with a lower provisional cutoff.
  void select_fraction(double fraction) {
    std::vector<SortKeys> samples(partition_.communities());
    if (fraction < max_fraction_for_sampling) {
      collect_sample(fraction);
      for (Index community = 0; community < samples.size(); ++community)
        samples[community] = get_sort_keys(community);
    }
    std::vector<std::uint8_t> is_pending(partition_.communities(), 1);
    const auto for_each_pending = [&](FunctionRef<void(Index)> visit) {
      parallel_for(execution_, make_community_loop(partition_), [&](Chunk chunk) {
        for (auto community = static_cast<Index>(chunk.begin); community < chunk.end; ++community) {
          if (is_pending[community] != 0) visit(community);
        }
      });
    };
    for (double pass_rate = cutoff_margin_factor * fraction;
         std::find(is_pending.begin(), is_pending.end(), 1) != is_pending.end(); pass_rate *= 2) {
      for_each_pending([&](Index community) {
        SortKeys& keys = samples[community];
        const Offset rank = Fraction{std::min(pass_rate, 1.0)}.of(keys.size()) + cutoff_margin_rank;
        cutoffs_[community] = rank < keys.size()
                                  ? find_kth_best(keys, rank, selector_.options.order, execution_)
                                  : LinkCutoff{};
      });
      collect_links([&](Index node) { return is_pending[partition_[node]] != 0; });
      for_each_pending([&](Index community) { is_pending[community] = try_exact_cutoff(community) ? 0 : 1; });
    }
  }

  /// Fills the rows of a pseudo-random subset of the nodes with a pseudo-random subset of their candidates.
  void collect_sample(double fraction) {
    const auto stride = static_cast<std::uint64_t>(std::clamp(sample_thinning / fraction, 1.0, 1e9));
    stream_.for_each_node(
        {}, [](Index node) { return mix_bits(node + 1) % sample_node_stride == 0; },
        [&](unsigned worker, TwoHopEnumerator& enumerator) {
          const std::uint64_t node = enumerator.source().index;
          enumerator.filter_candidates(
              [&](const Link& link) { return mix_bits(node << 32U | link.to) % stride == 0; });
          store_links(worker, enumerator, {});
        });
  }

  SortKeys get_sort_keys(Index community) const {
    std::size_t key_count = 0;
    for (const Index node : partition_.members(community)) key_count += rows_[node].size();
    SortKeys keys;
    reserve_large(keys, key_count);
    for (const Index node : partition_.members(community)) {
      execution_.check_stop();
      for (const Link& link : rows_[node]) keys.push_back(make_sort_key(node, link));
    }
    return keys;
  }

  /// Reduces the community's rows to the requested fraction. Returns false if they hold too few candidates.
  bool try_exact_cutoff(Index community) {
    Offset candidate_count = 0;
    for (const Index node : partition_.members(community)) candidate_count += candidate_counts_[node];
    if (candidate_count == 0) return true;
    const Offset link_count = selector_.options.keep.fraction().of(candidate_count);
    SortKeys keys = get_sort_keys(community);
    if (keys.size() < link_count) return false;
    const LinkOrder order = selector_.options.order;
    const LinkCutoff cutoff = cutoffs_[community] = find_kth_best(keys, link_count, order, execution_);
    for (const Index node : partition_.members(community)) {
      execution_.check_stop();
      std::erase_if(rows_[node], [&](const Link& link) {
        return !passes_cutoff(make_sort_key(node, link), cutoff, order);
      });
    }
    return true;
  }

  /// Calls `emit(row, column, link)` for the result entries of the nodes [begin, end) in `rows_`.
  /// An undirected link is stored at its lower endpoint only, so each row's columns are in ascending order.
  template <class Emit>
  void for_each_entry(Offset begin, Offset end, Emit emit) const {
    const bool is_undirected = selector_.options.keep.is_fraction();
    const bool is_unrestricted = selector_.options.only_below == unlimited;
    for (auto node = static_cast<Index>(begin); node < end; ++node) {
      execution_.check_stop();
      if (stream_.receives_links(node)) {
        for (const Link& link : rows_[node]) emit(node, link.to, link);
      }
      if (!is_undirected) continue;
      for (const Link& link : rows_[node]) {
        if (is_unrestricted || stream_.receives_links(link.to)) emit(link.to, node, link);
      }
    }
  }

  /// Zero-fills in steps, because filling gigabytes at once would delay a cancellation.
  template <class T>
  std::vector<T> allocate_array(Offset size) const {
    constexpr std::size_t elements_per_stop_check = 1U << 20U;
    std::vector<T> values;
    reserve_large(values, size);
    while (values.size() < size) {
      execution_.check_stop();
      values.resize(std::min<Offset>(size, values.size() + elements_per_stop_check));
    }
    return values;
  }

  Links build_result() {
    Offset entry_count = 0;
    for_each_entry(0, rows_.size(), [&](Index, Index, const Link&) { ++entry_count; });
    std::vector<Index> indices = allocate_array<Index>(entry_count);
    std::vector<float> weights = allocate_array<float>(entry_count);
    std::vector<float> scores = allocate_array<float>(entry_count);
    std::vector<Offset> offsets = counting_sort(
        entry_count, stream_.size(), execution_,
        [&](InputPartition part, auto emit) {
          const auto [begin, end] = part.get_range(rows_.size());
          for_each_entry(begin, end, [&](Index row, Index column, const Link& link) {
            emit(row, column, link.weight, link.score);
          });
        },
        indices.data(), weights.data(), scores.data());
    return {Graph(SparseRows(stream_.size(), std::move(offsets), std::move(indices), std::move(weights))),
            std::move(scores), std::move(cutoffs_)};
  }

  CandidateStream& stream_;
  const Partition& partition_;
  LinkSelector selector_;
  const Execution& execution_;
  PerWorker<TopK> top_k_;
  std::vector<std::vector<Link>> rows_;  // by node
  std::vector<Index> candidate_counts_;  // by node, before the selection
  std::vector<LinkCutoff> cutoffs_;      // by community
};

}  // namespace cfcomm::detail
