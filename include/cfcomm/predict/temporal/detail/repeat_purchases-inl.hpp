#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/predict/detail/patchable_term.hpp>
#include <cfcomm/predict/temporal/history.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>

namespace cfcomm {
namespace detail {

class RepeatPurchaseTerm final : public UpdatableTerm, public SerializableTerm, public PatchableTerm {
 public:
  explicit RepeatPurchaseTerm(Training training) : training_(std::move(training)) {}

  std::string label() const override { return "repeat purchases"; }
  std::string_view kind() const override { return RepeatPurchases::kind; }

  std::string get_row_label(const WeightedRow& row) const override {
    return row.similarity == 1 ? "bought once" : fmt::format("bought {:.0f} times", row.similarity);
  }

  // One row per entry, so that a `Decay` applies as to any item-based term. `similarity` holds the count.
  void score_items(const Profile& user, Workspace& workspace, std::vector<WeightedRow>& rows) const override {
    static constexpr float one = 1;
    auto& [events, history] = workspace.scratch<Scratch>();
    get_history(training_.ratings(), user, events, history);
    const Gain compute_gain = training_.profiles().gain();
    for (std::size_t i = 0; i < history.size(); ++i) {
      const auto count = static_cast<float>(history[i].event_count);
      const float weight = count * compute_gain(std::min(user.seen.values[i], get_max_value()));
      if (weight > 0)
        rows.push_back({{user.seen.indices.subspan(i, 1), {&one, 1}}, weight, count, history[i].item});
    }
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& /*execution*/) const override {
    return RepeatPurchases::fit_term(change.training);
  }

  std::shared_ptr<const Term> patch(const Training& training, const BySide<std::vector<Index>>& /*changed*/,
                                    const Execution& /*execution*/) const override {
    return RepeatPurchases::fit_term(training);
  }

  void save(Writer& /*writer*/) const override {}

 private:
  struct Scratch {
    std::vector<Event> events;
    std::vector<HistoryEntry<Index>> history;
  };

  /// The value whose gain is 1.
  float get_max_value() const {
    return training_.ratings().feedback() == Feedback::clicks ? 1 : training_.ratings().scale().high;
  }

  Training training_;
};

}  // namespace detail

CFCOMM_INLINE std::shared_ptr<const Term> RepeatPurchases::fit_term(const Training& training,
                                                                    const Execution& /*execution*/) {
  return std::make_shared<const detail::RepeatPurchaseTerm>(training);
}

CFCOMM_INLINE std::shared_ptr<const Term> RepeatPurchases::load_term(Reader& /*reader*/,
                                                                     const Training& training,
                                                                     const Execution& /*execution*/) {
  return fit_term(training);
}

}  // namespace cfcomm
