#include <algorithm>
#include <cctype>
#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "project/source_files.hpp"
#include "support/test.hpp"

namespace docs_test {

namespace fs = std::filesystem;

std::vector<fs::path> list_pages() {
  std::vector<fs::path> pages = test::list_source_files("docs", ".md");
  pages.push_back(test::get_source_directory() / "README.md");
  pages.push_back(test::get_source_directory() / "CHANGELOG.md");
  return pages;
}

TEST_CASE("each C++ block in the docs is an excerpt of a compiled file") {
  std::string sources;
  for (const std::string_view directory : {"examples", "tests", "include"}) {
    for (const fs::path& source : test::list_source_files(directory, "pp")) {
      for (const std::string& line : test::read_nonblank_lines(source)) sources += line + '\n';
    }
  }
  for (const fs::path& page : list_pages()) {
    const std::vector<std::string> lines = test::read_nonblank_lines(page);
    for (auto line = lines.begin(); (line = std::find(line, lines.end(), "```cpp")) != lines.end();) {
      std::string excerpt;
      while (++line != lines.end() && *line != "```") excerpt += *line + '\n';
      INFO(page.string() << " shows\n" << excerpt);
      CHECK(sources.contains(excerpt));
    }
  }
}

/// The lines of a Markdown page outside its fenced code blocks.
std::vector<std::string> read_prose(const fs::path& page) {
  std::vector<std::string> lines;
  bool is_code = false;
  for (const std::string& line : test::read_nonblank_lines(page)) {
    if (line.starts_with("```")) {
      is_code = !is_code;
    } else if (!is_code) {
      lines.push_back(line);
    }
  }
  return lines;
}

/// The anchors that GitHub derives from the headings of `page`.
std::set<std::string> read_anchors(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : read_prose(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char character : line.substr(line.find(' ') + 1)) {
      const auto code = static_cast<unsigned char>(character);
      if (character == ' ' || character == '-') anchor += '-';
      if (std::isalnum(code) != 0 || character == '_') anchor += static_cast<char>(std::tolower(code));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

/// The targets of the links `[text](target)` in `page`, outside code.
std::vector<std::string> read_link_targets(const fs::path& page) {
  std::vector<std::string> targets;
  bool is_code = false;
  for (const std::string& line : read_prose(page)) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      if (line[i] == '`') is_code = !is_code;
      if (is_code || line.compare(i, 2, "](") != 0) continue;
      targets.push_back(line.substr(i + 2, line.find(')', i) - i - 2));
    }
  }
  return targets;
}

TEST_CASE("each relative link in the docs names an existing file and heading") {
  for (const fs::path& page : list_pages()) {
    for (const std::string& target : read_link_targets(page)) {
      if (target.contains("://")) continue;
      INFO(page.string() << " links to " << target);
      const std::size_t hash = target.find('#');
      const fs::path file = hash == 0 ? page : page.parent_path() / target.substr(0, hash);
      CHECK(fs::exists(file));
      if (hash != std::string::npos) CHECK(read_anchors(file).contains(target.substr(hash + 1)));
    }
  }
}

}  // namespace docs_test
