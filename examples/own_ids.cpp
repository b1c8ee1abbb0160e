// Uses a user-defined id type, a UUID, by specialising `IdTraits`.

#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/ranges.h>

#include <cfcomm/presets/pipelines.hpp>

struct Uuid {
  std::array<unsigned char, 16> bytes{};
};

template <>
struct cfcomm::IdTraits<Uuid> {
  static std::string name() { return "uuid"; }
  static bool less(const Uuid& a, const Uuid& b) { return a.bytes < b.bytes; }
  static std::string to_bytes(const Uuid& id) { return {id.bytes.begin(), id.bytes.end()}; }
  static Uuid from_bytes(std::string_view bytes) {
    Uuid id;
    if (bytes.size() != id.bytes.size()) throw cfcomm::Error("expected 16 bytes for a UUID");
    std::copy(bytes.begin(), bytes.end(), id.bytes.begin());
    return id;
  }
  static std::string text(const Uuid& id) { return fmt::format("{:02x}", fmt::join(id.bytes, "")); }
};

int main() try {
  const Uuid alien{{0xA1}};
  const Uuid contact{{0xC0}};
  const Uuid solaris{{0x50}};
  const std::vector<std::tuple<const char*, Uuid, int>> reviews{
      {"ana", alien, 5}, {"ana", contact, 2}, {"bob", alien, 4}, {"bob", contact, 1}, {"bob", solaris, 5}};

  const cfcomm::Model<std::string, Uuid> model =
      cfcomm::presets::textbook().fit(cfcomm::make_ratings(reviews));
  for (const auto& result : model.recommend("ana"))
    fmt::print("{}\n", cfcomm::IdTraits<Uuid>::text(result.item));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
