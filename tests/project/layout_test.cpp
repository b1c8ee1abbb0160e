#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "project/source_files.hpp"
#include "support/test.hpp"

namespace layout_test {

namespace fs = std::filesystem;

/// Maps each header to the headers that it includes. Paths are relative to include/cfcomm.
using IncludeGraph = std::map<std::string, std::vector<std::string>>;

constexpr std::string_view include_prefix = "#include <cfcomm/";
constexpr std::string_view definitions_suffix = "-inl.hpp";

fs::path get_library_directory() { return test::get_source_directory() / "include/cfcomm"; }

/// Reads either the includes inside `#ifndef CFCOMM_COMPILED` or all the others.
IncludeGraph read_includes(bool header_only_section) {
  IncludeGraph graph;
  for (const fs::path& header : test::list_source_files("include", ".hpp")) {
    auto& includes = graph[header.lexically_relative(get_library_directory()).generic_string()];
    bool is_in_section = false;
    for (const std::string& line : test::read_nonblank_lines(header)) {
      if (line == "#ifndef CFCOMM_COMPILED") is_in_section = true;
      if (line.starts_with("#endif")) is_in_section = false;
      if (is_in_section != header_only_section || !line.starts_with(include_prefix)) continue;
      includes.push_back(line.substr(include_prefix.size(), line.find('>') - include_prefix.size()));
    }
  }
  return graph;
}

/// The headers that are on a cycle or lead to one; empty for an acyclic graph.
std::vector<std::string> find_cyclic_headers(IncludeGraph graph) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (auto node = graph.begin(); node != graph.end();) {
      const auto is_remaining = [&](const std::string& header) { return graph.contains(header); };
      const bool is_sink = std::none_of(node->second.begin(), node->second.end(), is_remaining);
      node = is_sink ? graph.erase(node) : std::next(node);
      has_changed = has_changed || is_sink;
    }
  }
  std::vector<std::string> headers;
  for (const auto& [header, includes] : graph) headers.push_back(header);
  return headers;
}

TEST_CASE("a directory includes only from itself and from lower layers") {
  constexpr std::array<std::string_view, 14> layers{
      "core",    "data",     "similarity", "community", "link",       "predict",    "model",
      "storage", "evaluate", "estimate",   "presets",   "experiment", "cfcomm.hpp", "distributed"};
  const auto find_layer = [&](std::string_view path) {
    const auto* const layer = std::find(layers.begin(), layers.end(), path.substr(0, path.find('/')));
    REQUIRE(layer != layers.end());
    return layer - layers.begin();
  };
  for (const auto& [header, includes] : read_includes(GENERATE(false, true))) {
    for (const std::string& included : includes) {
      INFO(header << " includes " << included);
      CHECK(find_layer(included) <= find_layer(header));
    }
  }
}

TEST_CASE("find_cyclic_headers reports a cycle, and accepts a diamond") {
  CHECK(find_cyclic_headers({{"a", {"b"}}, {"b", {"a", "c"}}, {"c", {}}}) ==
        std::vector<std::string>{"a", "b"});
  CHECK(find_cyclic_headers({{"a", {"b", "c"}}, {"b", {"d"}}, {"c", {"d"}}, {"d", {}}}).empty());
}

TEST_CASE("the include graph is acyclic, except that an -inl.hpp file includes its own header") {
  IncludeGraph graph = read_includes(false);
  for (const auto& [header, definition_files] : read_includes(true)) {
    for (const std::string& definitions : definition_files) {
      std::erase(graph[definitions], header);
      graph[header].push_back(definitions);
    }
  }
  const std::vector<std::string> cyclic_headers = find_cyclic_headers(graph);
  CAPTURE(cyclic_headers);
  CHECK(cyclic_headers.empty());
}

TEST_CASE("each -inl.hpp file is included by one header, and only in header-only mode") {
  std::multiset<std::string> header_only_includes;
  for (const auto& [header, includes] : read_includes(true)) {
    header_only_includes.insert(includes.begin(), includes.end());
  }
  for (const auto& [header, includes] : read_includes(false)) {
    INFO(header);
    const std::size_t expected_count = header.ends_with(definitions_suffix) ? 1 : 0;
    CHECK(header_only_includes.count(header) == expected_count);
    for (const std::string& included : includes) CHECK_FALSE(included.ends_with(definitions_suffix));
  }
}

}  // namespace layout_test
