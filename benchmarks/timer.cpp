// Times one operation of the public API for `python3 -m benchmarks`, and prints NAME<TAB>NUMBER lines.
// The arguments stay compatible between versions, because `--baseline` passes them to an older build.
//
//   timer job=read ratings=train.tsv result=matrix.csr threads=1 runs=5 budget=2

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/cfcomm.hpp>

#include "job.hpp"
#include "machine.hpp"
#include "plain_product.hpp"

namespace benchmarks {
namespace {

using cfcomm::Index;
using cfcomm::Side;

std::vector<float> extract_ratings(const std::vector<cfcomm::Prediction>& predictions) {
  std::vector<float> ratings;
  ratings.reserve(predictions.size());
  for (const auto& prediction : predictions) ratings.push_back(static_cast<float>(prediction.rating));
  return ratings;
}

/// Builds the undirected graph of positive Pearson similarities between users, and writes it for the peer.
cfcomm::Graph build_input_graph(const Job& job) {
  const Index neighbours = job["neighbours"] == "all" ? cfcomm::unlimited : job.get_number("neighbours");
  const cfcomm::SimilarityGraph stage{cfcomm::similarity::Pearson{}, {.neighbours = neighbours}};
  cfcomm::Graph graph = stage.build(read_input(job).matrix()).undirected();
  job.write(graph, "graph");
  return graph;
}

void time_read(const Job& job) {
  job.write(job.measure([&] { return read_input(job); }).matrix().seen(Side::user));
}

template <class Measure>
void time_graph(const Job& job) {
  const auto ratings = read_input(job);
  const Side side = job["side"] == "item" ? Side::item : Side::user;
  const cfcomm::SimilarityGraph stage{Measure{}, {.neighbours = job.get_number("neighbours")}};
  const cfcomm::Graph graph =
      job.measure([&] { return stage.build(ratings.matrix(), side, job.get_execution()); });
  fmt::print("edges\t{}\n", graph.entries());
  job.write(ratings.matrix().seen(side), "matrix");
  job.write(graph);
}

void time_louvain(const Job& job) {
  const cfcomm::Graph graph = build_input_graph(job);
  const cfcomm::Partition partition =
      job.measure([&] { return cfcomm::Louvain{}.detect(graph, job.get_execution()); });
  std::vector<float> labels;
  for (const Index label : partition.labels()) labels.push_back(static_cast<float>(label));
  job.write(std::move(labels));
}

void time_jaccard(const Job& job) {
  const cfcomm::Graph graph = build_input_graph(job);
  const auto single_community = cfcomm::Partition::whole(graph.size());
  const cfcomm::LinkPredictor stage{cfcomm::link::Jaccard{}};
  job.write(job.measure([&] { return stage.score_all(graph, single_community, job.get_execution()); }));
}

void time_textbook(const Job& job) {
  const auto ratings = read_input(job);
  const auto pairs = cfcomm::read_pairs(job["test"]);
  job.write(extract_ratings(job.measure([&] {
    return cfcomm::presets::textbook()
        .fit(ratings, job.get_execution())
        .predict_batch(pairs, {}, job.get_execution());
  })));
}

void time_top_ten(const Job& job) {
  const cfcomm::Pipeline pipeline{cfcomm::SimilarityGraph{cfcomm::similarity::Cosine{}},
                                  cfcomm::ItemKNNPredictor{}};
  const Model model = pipeline.fit(read_input(job));
  job.measure([&] { return model.recommend_all({}, job.get_execution()); });

  // The peer multiplies the gains by the graph without excluding seen items, so the compared lists keep them.
  const cfcomm::Gain gain = model.engine().profiles().gain();
  cfcomm::SparseRows gains(model.items().size());
  cfcomm::SparseRows lists(model.items().size());
  std::vector<cfcomm::Entry> row;
  for (const Model::Picks& recommendations : model.recommend_all({.include_seen = true, .fill = false})) {
    row.clear();
    for (const auto [item, value] : model.engine().ratings().seen(Side::user)[gains.rows()]) {
      if (gain(value) > 0) row.push_back({item, gain(value)});
    }
    gains.append(row);
    row.clear();
    for (const auto& recommendation : recommendations)
      row.push_back({model.items().find(recommendation.item), static_cast<float>(recommendation.score)});
    lists.append(row);
  }
  job.write(gains, "matrix");
  job.write(model.engine().graph_term(Side::item)->graph(), "graph");
  job.write(lists);
}

/// The product of the matrices that a `cosine` or a `top-ten` job has written, for comparison with that job.
void time_plain_product(const Job& job) {
  const cfcomm::SparseRows left = job.read_matrix("matrix");
  const cfcomm::SparseRows right =
      job["right"] == "graph" ? job.read_matrix("graph") : sort_by_length(left).transposed();
  cfcomm::Offset product_count = 0;
  for (const Index column : left.indices()) product_count += right[column].size();
  fmt::print("products\t{}\n", product_count);
  fmt::print("largest sum\t{}\n", job.measure([&] { return find_largest_sum(left, right); }));
}

void time_fit(const Job& job) {
  const auto ratings = read_input(job);
  const Model model = job.measure([&] { return cfcomm::fit(ratings, {}, job.get_execution()); });
  cfcomm::Offset edge_count = 0;
  for (const auto& [term, weights] : model.engine().terms()) {
    if (const auto* const graph_term = dynamic_cast<const cfcomm::GraphTerm*>(term.get()))
      edge_count += graph_term->graph().entries();
  }
  fmt::print("edges\t{}\n", edge_count);
  if (job.contains("test")) job.write(extract_ratings(model.predict_batch(cfcomm::read_pairs(job["test"]))));
}

void time_experiment(const Job& job) {
  const auto train = read_input(job);
  const auto test = read_input(job, "test");
  job.measure([&] { return cfcomm::run_experiment(train, test, {}, job.get_execution()); });
}

void time_load_save_update(const Job& job) {
  const Model model = job.measure([&] { return load_input_model(job); }, "load");
  job.measure([&] { cfcomm::save_model(model, job["result"], {}, job.get_execution()); }, "save");
  const auto batch = read_input(job);
  job.measure([&] { return cfcomm::update(model, {.add = batch}, job.get_execution()); }, "update");
}

/// Times `query` once for each index below `count`, after warm-up calls that allocate the thread's workspace.
void print_latency(std::string_view name, std::size_t count, const std::function<void(std::size_t)>& query) {
  for (std::size_t i = 1; i <= count / 100; ++i) query(count - i);
  std::vector<double> times(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Stopwatch stopwatch;
    query(i);
    times[i] = stopwatch.get_seconds();
  }
  std::sort(times.begin(), times.end());
  fmt::print("{0} median\t{1}\n{0} p99\t{2}\n", name, times[count / 2], times[count * 99 / 100]);
}

void time_queries(const Job& job) {
  const Model model = load_input_model(job);
  const auto pairs = cfcomm::read_pairs(job["test"]);
  const std::size_t count = pairs.size();
  const auto get_user = [&](std::size_t i) { return static_cast<Index>(i * model.users().size() / count); };

  std::vector<std::string> allowed_items;
  for (Index item = 0; item < model.items().size(); item += 100) allowed_items.push_back(model.items()[item]);
  const cfcomm::IdSet allowed(model.items(), allowed_items);
  std::vector<std::vector<std::pair<std::string, float>>> profiles(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto [item, value] : model.engine().ratings().seen(Side::user)[get_user(i)]) {
      profiles[i].emplace_back(model.items()[item], value);
    }
  }

  print_latency("predict", count, [&](std::size_t i) { model.predict(pairs[i].first, pairs[i].second); });
  print_latency("recommend", count, [&](std::size_t i) { model.recommend(model.users()[get_user(i)]); });
  print_latency("recommend among 1%", count,
                [&](std::size_t i) { model.recommend(model.users()[get_user(i)], {.allow_set = &allowed}); });
  print_latency("similar_items", count, [&](std::size_t i) { model.similar_items(pairs[i].second); });
  print_latency("explain", count, [&](std::size_t i) { model.explain(pairs[i].first, pairs[i].second); });
  print_latency("visitor", count, [&](std::size_t i) { model.visitor(profiles[i]).recommend(); });
}

void run_job(const Job& job) {
  const std::map<std::string, void (*)(const Job&)> jobs{{"read", time_read},
                                                         {"cosine", time_graph<cfcomm::similarity::Cosine>},
                                                         {"pearson", time_graph<cfcomm::similarity::Pearson>},
                                                         {"louvain", time_louvain},
                                                         {"jaccard", time_jaccard},
                                                         {"textbook", time_textbook},
                                                         {"top-ten", time_top_ten},
                                                         {"plain-product", time_plain_product},
                                                         {"scatter-add", time_scatter_add},
                                                         {"memory", time_memory},
                                                         {"fit", time_fit},
                                                         {"experiment", time_experiment},
                                                         {"upkeep", time_load_save_update},
                                                         {"queries", time_queries}};
  jobs.at(job["job"])(job);
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) { return benchmarks::run_main("timer", argc, argv, benchmarks::run_job); }
