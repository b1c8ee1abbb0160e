// Times one operation of the public API for the `api` and `growth` rows of `python3 -m benchmarks`. Each runs
// in its own process, so that its peak memory is known.
//
//   operations job=recommend model=shop.model threads=1 runs=5 budget=2

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/cfcomm.hpp>

#include "job.hpp"

namespace benchmarks {
namespace {

using cfcomm::Index;
using cfcomm::Side;
using Ratings = cfcomm::Ratings<std::string, std::string>;
using Row = std::tuple<std::string, std::string, float>;
using Operations = std::map<std::string, std::function<void(const Job&)>>;

std::vector<Row> list_rows(const Ratings& ratings) {
  std::vector<Row> rows;
  for (Index user = 0; user < ratings.users().size(); ++user) {
    for (const auto [item, value] : ratings.matrix().seen(Side::user)[user])
      rows.emplace_back(ratings.users()[user], ratings.items()[item], value);
  }
  return rows;
}

/// Random pairs of a uniform user and an item in proportion to its popularity, with a rating of that item.
std::vector<Row> sample_rows(const Model& model, std::size_t count, std::uint64_t seed = 0) {
  const cfcomm::SparseRows& rows = model.engine().ratings().seen(Side::user);
  std::mt19937_64 random(count + seed);
  std::vector<Row> sample;
  while (sample.size() < count) {
    const auto user = static_cast<Index>(random() % model.users().size());
    const std::size_t position = random() % rows.entries();
    sample.emplace_back(model.users()[user], model.items()[rows.indices()[position]],
                        rows.values()[position]);
  }
  return sample;
}

/// An operation that times `work(prepare(job), job)`.
template <class Prepare, class Work>
auto make_operation(Prepare prepare, Work work) {
  return [=](const Job& job) {
    const auto input = prepare(job);
    job.measure([&] { return work(input, job); });
  };
}

/// An operation that prints the mean time of `query(model, user, item)` over sampled pairs.
template <class Query>
auto make_query(Query query) {
  return [=](const Job& job) {
    constexpr std::size_t call_count = 200;
    const Model model = load_input_model(job);
    model.prepare(job.get_execution());
    const std::vector<Row> sample = sample_rows(model, call_count);
    job.measure([&] {
      for (const auto& [user, item, rating] : sample) query(model, user, item);
    });
    fmt::print("calls\t{}\n", call_count);
  };
}

Operations make_data_operations() {
  const auto read = [](const Job& job) { return read_input(job); };
  const auto split = [&](auto make_split) {
    return make_operation(read, [=](const Ratings& ratings, const Job&) { return make_split(ratings); });
  };
  const auto read_rows = [](const Job& job) { return list_rows(read_input(job)); };
  return {
      {"read_ratings", [](const Job& job) { job.measure([&] { return read_input(job); }); }},
      {"read_pairs", [](const Job& job) { job.measure([&] { return cfcomm::read_pairs(job["ratings"]); }); }},
      {"read_edges", [](const Job& job) { job.measure([&] { return cfcomm::read_edges(job["ratings"]); }); }},
      {"read_attributes",
       [](const Job& job) { job.measure([&] { return cfcomm::read_attributes(job["item_attributes"]); }); }},
      {"make_ratings",
       make_operation(read_rows, [](const auto& rows, const Job&) { return cfcomm::make_ratings(rows); })},
      {"make_attributes", make_operation(read_rows,
                                         [](const auto& rows, const Job&) {
                                           return cfcomm::make_attributes(
                                               rows, [](const Row& row) -> auto& { return std::get<0>(row); },
                                               cfcomm::attribute::category(
                                                   "item",
                                                   [](const Row& row) -> auto& { return std::get<1>(row); }));
                                         })},
      {"write_ratings", make_operation(read,
                                       [](const Ratings& ratings, const Job& job) {
                                         std::ofstream file(job["result"]);
                                         cfcomm::write_ratings(file, ratings);
                                       })},
      {"describe",
       make_operation(read, [](const Ratings& ratings, const Job&) { return describe(ratings); })},
      {"filter", split([](const Ratings& ratings) {
         return filter(ratings, [](const auto&, const auto&, float value) { return value > 3; });
       })},
      {"holdout", split([](const Ratings& ratings) { return holdout(ratings); })},
      {"per_user_holdout", split([](const Ratings& ratings) { return per_user_holdout(ratings); })},
      {"leave_one_out", split([](const Ratings& ratings) { return leave_one_out(ratings); })},
      {"new_item_split", split([](const Ratings& ratings) { return new_item_split(ratings); })},
      {"time_split", split([](const Ratings& ratings) { return time_split(ratings); })},
      {"rolling_windows", split([](const Ratings& ratings) { return rolling_windows(ratings)[0]; })}};
}

Operations make_stage_operations() {
  const auto build_graph = [](const Ratings& ratings, const Job& job) {
    return cfcomm::SimilarityGraph{cfcomm::similarity::Cosine{}}.build(ratings.matrix(), Side::item,
                                                                       job.get_execution());
  };
  const auto read_graph = [=](const Job& job) { return build_graph(read_input(job), job).undirected(); };
  const auto detect = [](const cfcomm::Graph& graph, const Job& job) {
    return cfcomm::Louvain{}.detect(graph, job.get_execution());
  };
  return {{"similarity_graph", make_operation([](const Job& job) { return read_input(job); }, build_graph)},
          {"louvain", make_operation(read_graph, detect)},
          {"predict_links", [=](const Job& job) {
             const cfcomm::Graph graph = read_graph(job);
             const cfcomm::Partition partition = detect(graph, job);
             const cfcomm::LinkPredictor stage{cfcomm::link::Jaccard{}, {.keep = Index{20}}};
             job.measure([&] {
               return stage.predict(graph, partition, cfcomm::TransitiveWeighter<>{}, {},
                                    job.get_execution());
             });
           }}};
}

/// Also saves the model, if the job names a file for it.
void time_fit(const Job& job) {
  const Ratings ratings = read_input(job);
  cfcomm::FitOptions options;
  if (job.contains("item_attributes"))
    options.item_attributes = cfcomm::read_attributes(job["item_attributes"]);
  if (job.contains("user_attributes"))
    options.user_attributes = cfcomm::read_attributes(job["user_attributes"]);
  const Model model = job.measure([&] {
    if (job["preset"] == "textbook") return cfcomm::presets::textbook().fit(ratings, job.get_execution());
    if (job["preset"] == "accurate")
      return cfcomm::presets::accurate(options).fit(ratings, job.get_execution());
    return cfcomm::fit(ratings, options, job.get_execution());
  });
  if (job.contains("model")) cfcomm::save_model(model, job["model"]);
}

/// Chains updates of 100 rows, with five new users and a new item each, up to the first compaction.
void time_update_cycle(const Job& job) {
  const Model original = load_input_model(job);
  original.prepare(job.get_execution());
  Model model = original;
  std::vector<double> times;
  do {
    std::vector<Row> rows = sample_rows(original, 100, times.size());
    for (std::size_t i = 0; i < 5; ++i) std::get<0>(rows[i]) = fmt::format("new-{}-{}", times.size(), i);
    std::get<1>(rows.back()) = fmt::format("new-{}", times.size());
    const benchmarks::Stopwatch stopwatch;
    model = cfcomm::update(model, {cfcomm::make_ratings(rows)}, job.get_execution());
    times.push_back(stopwatch.get_seconds());
  } while (model.engine().training().pending_event_count() > 0);
  fmt::print("count\t{}\nfirst\t{}\ncompaction\t{}\nmean\t{}\n", times.size(), times.front(), times.back(),
             std::reduce(times.begin(), times.end()) / static_cast<double>(times.size()));
  std::ranges::sort(times);
  fmt::print("seconds\t{}\n", times[times.size() / 2]);
}

Operations make_model_operations() {
  using Changes = cfcomm::Changes<std::string, std::string>;
  const auto update = [](auto make_changes) {
    return [=](const Job& job) {
      const Model model = load_input_model(job);
      const Changes changes = make_changes(model);
      job.measure([&] { return cfcomm::update(model, changes, job.get_execution()); });
    };
  };
  return {{"fit", time_fit},
          {"load_model", [](const Job& job) { job.measure([&] { return load_input_model(job); }); }},
          {"save_model", make_operation(load_input_model,
                                        [](const Model& model, const Job& job) {
                                          save_model(model, job["result"], {}, job.get_execution());
                                        })},
          {"update",
           update([](const Model& model) { return Changes{cfcomm::make_ratings(sample_rows(model, 100))}; })},
          {"update_cycle", time_update_cycle},
          {"update_attributes", update([](const Model& model) {
             const std::map<std::string, std::vector<std::string_view>> added{
                 {"new", model.item_attributes().find(model.items()[0])}};
             return Changes{.item_attributes = cfcomm::make_attributes(added)};
           })},
          {"erase", update([](const Model& model) { return Changes{.erase_users = {model.users()[0]}}; })},
          {"predict_batch",
           [](const Job& job) {
             const Model model = load_input_model(job);
             const auto pairs = cfcomm::read_pairs(job["test"]);
             job.measure([&] { return model.predict_batch(pairs, {}, job.get_execution()); });
           }},
          {"recommend_all", make_operation(load_input_model,
                                           [](const Model& model, const Job& job) {
                                             return model.recommend_all({}, job.get_execution());
                                           })},
          {"community_profiles", make_operation(load_input_model, [](const Model& model, const Job&) {
             return item_community_profiles(model);
           })}};
}

Operations make_query_operations() {
  using Id = std::string_view;
  const auto recommend = [](const cfcomm::ListOptions<std::string>& options) {
    return make_query([=](const Model& model, Id user, Id) { model.recommend(user, options); });
  };
  return {{"predict", make_query([](const Model& model, Id user, Id item) { model.predict(user, item); })},
          {"recommend", recommend({})},
          {"recommend_seen", recommend({.include_seen = true})},
          {"recommend_filtered", recommend({.attributes = {.any_of = {"genres:g1", "genres:g2"}}})},
          {"recommend_capped", recommend({.max_per_group = 2, .group_by = "brand"})},
          {"recommend_diverse", recommend({.diversity = 0.3})},
          {"similar_items", make_query([](const Model& model, Id, Id item) { model.similar_items(item); })},
          {"similar_users", make_query([](const Model& model, Id user, Id) { model.similar_users(user); })},
          {"bought_together", make_query([](const Model& model, Id, Id item) {
             model.bought_together({std::string(item), model.items()[0]});
           })},
          {"audience", make_query([](const Model& model, Id, Id item) { model.audience(item); })},
          {"explain", make_query([](const Model& model, Id user, Id item) { model.explain(user, item); })},
          {"explain_score",
           make_query([](const Model& model, Id user, Id item) { model.explain_score(user, item); })},
          {"get_history", make_query([](const Model& model, Id user, Id) { model.get_history(user); })},
          {"visitor_with_attributes", make_query([](const Model& model, Id user, Id) {
             model.visitor({}).with_attributes(model.user_attributes().find(user)).recommend();
           })},
          {"visitor", make_query([](const Model& model, Id user, Id item) {
             model.visitor(user, {item}).recommend();
           })}};
}

Operations make_evaluation_operations() {
  const auto read = [](const Job& job) { return read_input(job); };
  const auto load_with_test = [](const Job& job) {
    return std::pair(load_input_model(job), read_input(job, "test"));
  };
  return {{"evaluate", make_operation(load_with_test,
                                      [](const auto& input, const Job& job) {
                                        return evaluate(input.first, input.second, {}, job.get_execution());
                                      })},
          {"compare", make_operation(load_with_test,
                                     [](const auto& input, const Job& job) {
                                       return compare(cfcomm::baselines::popular(), input.first, input.second,
                                                      {}, {}, job.get_execution());
                                     })},
          {"cross_validate", make_operation(read,
                                            [](const Ratings& ratings, const Job& job) {
                                              return cross_validate(cfcomm::presets::textbook(), ratings,
                                                                    {.folds = 2}, {}, job.get_execution());
                                            })},
          {"tune", make_operation(read,
                                  [](const Ratings& ratings, const Job& job) {
                                    return tune(ratings, {.trials = job.get_number("trials")},
                                                job.get_execution());
                                  })},
          {"run_experiment", [](const Job& job) {
             const Ratings train = read_input(job);
             const Ratings test = read_input(job, "test");
             job.measure([&] { return cfcomm::run_experiment(train, test, {}, job.get_execution()); });
           }}};
}

void run_operation(const Job& job) {
  for (const Operations& operations :
       {make_data_operations(), make_stage_operations(), make_model_operations(), make_query_operations(),
        make_evaluation_operations()}) {
    if (operations.contains(job["job"])) return operations.at(job["job"])(job);
  }
  throw std::invalid_argument(fmt::format("unknown job {}", job["job"]));
}

}  // namespace
}  // namespace benchmarks

int main(int argc, char** argv) {
  return benchmarks::run_main("operations", argc, argv, benchmarks::run_operation);
}
