#include <limits>
#include <string_view>
#include <tuple>

#include <cfcomm/core/policy.hpp>

#include "support/test.hpp"

namespace policy_test {

using namespace cfcomm;

struct Power {
  static constexpr std::string_view name = "power";
  double exponent = 2;
  auto parameters() { return std::tie(exponent); }
};

struct OtherPower : Power {};

TEST_CASE("PolicyRegistry returns default parameters by name, and restores recorded ones") {
  PolicyRegistry<Power> registry("curve", Power{});
  CHECK(registry["power"].exponent == 2);
  CHECK(registry.restore(detail::make_policy_record(Power{3})).exponent == 3);
  registry.add(Power{5});
  CHECK(registry["power"].exponent == 5);
}

TEST_CASE("PolicyRegistry rejects an unknown name, and lists the registered names") {
  const Error error = test::capture_error([] { return PolicyRegistry<Power>("curve", Power{})["line"]; });
  CHECK(error.code() == ErrorCode::invalid_option);
  CHECK(error.cause().contains("power"));
}

TEST_CASE("PolicyRegistry::restore rejects a record that matches no policy") {
  const auto record = GENERATE(PolicyRecord{"line", {1}}, PolicyRecord{"power", {}},
                               PolicyRecord{"power", {std::numeric_limits<double>::quiet_NaN()}});
  const PolicyRegistry<Power> registry("curve", Power{});
  CHECK(test::capture_error([&] { return registry.restore(record); }).code() ==
        ErrorCode::invalid_model_file);
}

TEST_CASE("require_unique_name rejects another type with a registered name of the same kind") {
  const PolicyRegistry<Power> registry("curve", Power{});
  const PolicyRecord record = detail::make_policy_record(OtherPower{});
  CHECK(test::capture_error([&] { registry.require_unique_name(record, "curve"); }).code() ==
        ErrorCode::unsupported);
  CHECK_NOTHROW(registry.require_unique_name(record, "measure"));
}

}  // namespace policy_test
