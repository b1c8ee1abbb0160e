// A user-defined similarity measure, link scores and rating rule, saved with the model and loaded again.

#include <cmath>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <cfcomm/cfcomm.hpp>

/// Dice's coefficient: twice the size of the intersection, divided by the sum of the profile sizes.
struct Dice {
  static constexpr std::string_view name = "dice";
  static constexpr cfcomm::Needs needs = cfcomm::Needs::dot;
  static constexpr bool symmetric = true;

  double transform(const cfcomm::Cell& /*cell*/) const { return 1; }
  double finish(const cfcomm::Sums& sums, const cfcomm::Totals& a, const cfcomm::Totals& b) const {
    return 2 * sums.ab / (a.count + b.count);
  }
};
static_assert(cfcomm::Measure<Dice>);

/// Sums degree^-exponent over the common neighbours.
struct InverseDegree {
  static constexpr std::string_view name = "inverse-degree";
  double exponent = 0.5;
  auto parameters() { return std::tie(exponent); }

  double term(const cfcomm::Path& path) const { return std::pow(path.via.degree, -exponent); }
  double finish(double sum, cfcomm::Index /*shared*/, const cfcomm::Node& /*from*/,
                const cfcomm::Node& /*to*/) const {
    return sum;
  }
};
static_assert(cfcomm::LinkScore<InverseDegree>);

/// Links a node to the other members of its community, up to `keep` of them, with equal weights.
struct SameCommunity {
  static constexpr std::string_view name = "same-community";
  cfcomm::Index backbone = 10;
  auto parameters() { return std::tie(backbone); }

  cfcomm::EnsembleOptions get_ensemble_options() const {
    return {.max_community_sizes = {8}, .seed_count = 1};
  }

  cfcomm::SparseRows predict(const cfcomm::CommunityLinkInput& input, std::span<const cfcomm::Index> nodes,
                             cfcomm::Keep keep, const cfcomm::Execution& /*execution*/) const {
    const cfcomm::Partition& partition = input.partitions[0];
    cfcomm::SparseRows links(partition.size());
    for (const cfcomm::Index node : nodes) {
      std::vector<cfcomm::Entry> row;
      for (const cfcomm::Index member : partition.members(partition[node])) {
        if (member != node && row.size() < keep.count()) row.push_back({member, 1});
      }
      row.resize(keep.fraction().of(row.size()));
      links.append(row);
    }
    return links;
  }
};
static_assert(cfcomm::CommunityLinkScore<SameCommunity>);

/// Centres each rating on the mean rating of the target item.
struct TargetCentred {
  static constexpr std::string_view name = "target-centred";

  cfcomm::Anchor anchor(const cfcomm::Summary& /*own*/, const cfcomm::Summary& target,
                        double /*mean*/) const {
    return {.centre = target.mean, .basis = cfcomm::Basis::profile_mean};
  }
};
static_assert(cfcomm::RatingRule<TargetCentred>);

int main() try {
  const cfcomm::Pipeline pipeline{cfcomm::SimilarityGraph{Dice{}, {.neighbours = 30}}, cfcomm::Louvain{},
                                  cfcomm::LinkPredictor{InverseDegree{.exponent = 0.7}, {.keep = 10}},
                                  cfcomm::TransitiveWeighter{cfcomm::weight::RandomWalk{}},
                                  cfcomm::UserKNNPredictor{TargetCentred{}, {.damping = 0.5}}};
  const std::filesystem::path file = "own_policy.cfcomm";
  cfcomm::save_model(pipeline.fit(cfcomm::generate({})), file);

  const auto model =
      cfcomm::load_model<std::string, std::string>(file, Dice{}, InverseDegree{}, TargetCentred{});
  fmt::print("user 1 would give item 2 {:.2f} stars\n", model.predict("1", "2").rating);

  cfcomm::Pipeline by_community = pipeline;
  by_community.links = cfcomm::LinkPredictor{SameCommunity{}, {.keep = 5}};
  cfcomm::save_model(by_community.fit(cfcomm::generate({})), file);
  const auto linked =
      cfcomm::load_model<std::string, std::string>(file, Dice{}, SameCommunity{}, TargetCentred{});
  fmt::print("with community links, {:.2f} stars\n", linked.predict("1", "2").rating);
  std::filesystem::remove(file);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
