#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <tuple>

#include <sys/resource.h>

#include <cfcomm/model/update.hpp>
#include <cfcomm/storage/detail/checksum.hpp>

#include "support/allocation.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/subprocess.hpp"
#include "support/test.hpp"

namespace model_file_test {

using namespace cfcomm;
using test::contains_text;
namespace fs = std::filesystem;

test::Model load_text_model(const fs::path& path) { return load_model<std::string, std::string>(path); }

test::Model fit_tiny_model() {
  return test::make_linked_knn(Side::user)
      .fit(test::Rows{{"a", "x", 5}, {"b", "x", 4}, {"b", "y", 2}, {"c", "y", 3}});
}

/// The error of `load_model` for a file with these bytes.
Error get_load_error(const test::TemporaryDirectory& directory, std::string_view bytes) {
  const fs::path path = directory / "invalid";
  fs::remove(path);  // some file systems flush a file that is truncated and rewritten
  std::ofstream(path, std::ios::binary) << bytes;
  Error error = test::capture_error([&] { load_text_model(path); });
  CHECK(error.code() == ErrorCode::invalid_model_file);
  CHECK(error.path() == path.string());
  return error;
}

TEST_CASE("a loaded model gives identical results and saves identical bytes") {
  const test::TemporaryDirectory directory;
  const test::Ratings ratings = test::make_sparse_ratings();
  const test::Ratings mixed =
      make_ratings(test::make_rows(ratings), {.scale = Scale{0, 5, 0.5F}, .unrated = 3});
  const Pipeline social{KnownLinks(ratings.users(), test::Rows{{"1", "2", 1}}), UserKNNPredictor{}};
  for (const test::Model& model : {test::make_linked_blend().fit(mixed), presets::paper().fit(ratings),
                                   presets::textbook(Side::item).fit(ratings), social.fit(ratings)}) {
    save_model(model, directory / "model");
    const test::Model loaded = load_text_model(directory / "model");
    CHECK(test::collect_outputs(loaded) == test::collect_outputs(model));
    CHECK(loaded.visitor({{"1", 5}, {"9", 2}}).recommend() ==
          model.visitor({{"1", 5}, {"9", 2}}).recommend());
    CHECK(test::get_saved_bytes(loaded) == test::read_bytes(directory / "model"));
  }
  CHECK(directory.count_files() == 1);
}

TEST_CASE("load_model accepts NaN as the unrated marker") {
  const test::TemporaryDirectory directory;
  const test::Rows rows{{"a", "x", 5}, {"a", "y", unrated}, {"b", "x", 3}};
  save_model(test::make_cosine_knn().fit(make_ratings(rows, {.unrated = unrated})), directory / "model");
  CHECK_FALSE(
      is_rated(load_text_model(directory / "model").engine().ratings().domain().unrated_marker.value_or(0)));
}

TEST_CASE("load_model accepts clicks whose sum exceeds a declared scale") {
  const test::TemporaryDirectory directory;
  const test::Ratings clicks = make_ratings(test::Rows{{"a", "x", 4}, {"a", "x", 3}},
                                            {.feedback = Feedback::clicks, .scale = Scale{0, 5}});
  save_model(test::make_cosine_knn().fit(clicks), directory / "model");
  CHECK(load_text_model(directory / "model").engine().ratings().seen(Side::user)[0].find(0) == 7.0F);
}

TEST_CASE("save_model and update throw unsupported for a lazy term") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const Training training{Profiles(ratings.matrix())};
  const test::Model lazy(ratings.users(), ratings.items(),
                         Engine(training, {{test::make_cosine_knn().fit_lazy_term(training)}}));
  CHECK(test::capture_error([&] { test::get_saved_bytes(lazy); }).code() == ErrorCode::unsupported);
  CHECK(test::capture_error([&] { update(lazy, {}); }).code() == ErrorCode::unsupported);
}

TEST_CASE("load_model rejects a file truncated at any length") {
  const test::TemporaryDirectory directory;
  const std::string bytes = test::get_saved_bytes(fit_tiny_model());
  CHECK_THAT(get_load_error(directory, "").cause(), contains_text("empty"));
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    REQUIRE_THAT(get_load_error(directory, std::string_view(bytes).substr(0, size)).cause(),
                 contains_text("truncated"));
  }
}

TEST_CASE("load_model rejects a file with any byte changed, before any large allocation") {
  const test::TemporaryDirectory directory;
  std::string bytes = test::get_saved_bytes(fit_tiny_model());
  test::get_allocation_statistics().largest = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char original = bytes[i];
    bytes[i] = static_cast<char>(original ^ 1 << i % 8);
    REQUIRE_THAT(get_load_error(directory, bytes).cause(), contains_text(i < 12   ? "not a cfcomm model"
                                                                         : i < 16 ? "format version"
                                                                                  : "corrupt"));
    bytes[i] = original;
  }
  CHECK(test::get_allocation_statistics().largest <= 1U << 16U);
}

TEST_CASE("load_model reports a foreign, newer or missing file, and other id types") {
  const test::TemporaryDirectory directory;
  CHECK_THAT(get_load_error(directory, "user,item,rating\n1,2,3\n").cause(),
             contains_text("not a cfcomm model file"));
  std::string newer = test::get_saved_bytes(fit_tiny_model());
  newer[12] = 9;
  CHECK_THAT(get_load_error(directory, newer).cause(), contains_text("format version 9"));
  CHECK(test::capture_error([&] { load_text_model(directory / "missing"); }).code() == ErrorCode::io_error);
  CHECK(test::capture_error([&] { load_text_model(directory / ""); }).code() == ErrorCode::io_error);
  save_model(fit_tiny_model(), directory / "model");
  const Error error = test::capture_error([&] { load_model<int, std::string>(directory / "model"); });
  CHECK(error.code() == ErrorCode::invalid_model_file);
  CHECK_THAT(error.cause(), contains_text("int32"));
}

struct UnnamedRule {
  Anchor anchor(const Summary& /*own*/, const Summary& /*target*/, double /*mean*/) const { return {centre}; }
  double centre = 0;
};

struct FixedRule : UnnamedRule {
  static constexpr std::string_view name = "fixed";
  auto parameters() { return std::tie(centre); }
};

TEST_CASE("a user-defined policy is saved by name with its parameters") {
  const test::TemporaryDirectory directory;
  const test::Ratings ratings = test::make_sparse_ratings();
  save_model(test::make_cosine_knn(Side::user, FixedRule{{2.5}}).fit(ratings), directory / "model");
  CHECK(test::capture_error([&] { load_text_model(directory / "model"); }).code() ==
        ErrorCode::invalid_model_file);
  const test::Model unnamed = test::make_cosine_knn(Side::user, UnnamedRule{}).fit(ratings);
  CHECK(test::capture_error([&] { save_model(unnamed, directory / "model"); }).code() ==
        ErrorCode::unsupported);
  CHECK_THAT((load_model<std::string, std::string>(directory / "model", FixedRule{})
                  .predict("unknown", "unknown")
                  .rating),
             test::near(2.5));
}

TEST_CASE("save_model rejects a policy that has the name of a built-in one") {
  struct DerivedRule : rule::Centred {};
  const test::TemporaryDirectory directory;
  const test::Model model = test::make_cosine_knn(Side::user, DerivedRule{}).fit(test::make_sparse_ratings());
  CHECK(test::capture_error([&] { save_model(model, directory / "model"); }).code() ==
        ErrorCode::unsupported);
  CHECK(directory.count_files() == 0);
}

/// Saves in a child process whose file size is limited, and returns its status as `run_in_child` does. At the
/// limit, the write fails, or with `is_killed` the process gets SIGKILL.
int save_with_size_limit(rlim_t max_bytes, bool is_killed, const test::Model& model, const fs::path& path) {
  return test::run_in_child([&] {
    static_cast<void>(
        std::signal(SIGXFSZ, is_killed ? +[](int) { static_cast<void>(std::raise(SIGKILL)); } : SIG_IGN));
    const rlimit limit{max_bytes, max_bytes};
    setrlimit(RLIMIT_FSIZE, &limit);
    return test::capture_error([&] { save_model(model, path); }).code() == ErrorCode::io_error ? 1 : 2;
  });
}

TEST_CASE("save_model leaves the old file intact if it fails or is killed") {
  const test::TemporaryDirectory directory;
  save_model(fit_tiny_model(), directory / "model");
  const std::string old = test::read_bytes(directory / "model");
  const test::Model larger = test::make_linked_blend().fit(test::make_sparse_ratings());
  const std::size_t size = test::get_saved_bytes(larger).size();
  for (const std::size_t max_bytes : {std::size_t{0}, size / 2, size - 1}) {
    CHECK(save_with_size_limit(max_bytes, false, larger, directory / "model") == 1);
    CHECK(directory.count_files() == 1);
  }
  CHECK(save_with_size_limit(size / 2, true, larger, directory / "model") == -SIGKILL);
  CHECK(test::read_bytes(directory / "model") == old);
}

TEST_CASE("save_model keeps permissions, follows a symlink, and replaces only a regular file") {
  const test::TemporaryDirectory directory;
  std::ofstream(directory / "model") << "old";
  fs::permissions(directory / "model", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(directory / "model", directory / "current");
  save_model(fit_tiny_model(), directory / "current");
  CHECK(fs::is_symlink(directory / "current"));
  CHECK(fs::status(directory / "model").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(load_text_model(directory / "model").users().size() == 3);
  for (const fs::path& path : {directory / "", directory / "missing/model"}) {
    CHECK(test::capture_error([&] { save_model(fit_tiny_model(), path); }).code() == ErrorCode::io_error);
  }
}

TEST_CASE("Checksum does not depend on how the input is chunked") {
  const std::string bytes = test::get_saved_bytes(fit_tiny_model());
  detail::Checksum whole;
  whole.add(bytes);
  for (const std::size_t chunk_size : {1U, 7U, 32U, 45U}) {
    detail::Checksum chunked;
    for (std::size_t i = 0; i < bytes.size(); i += chunk_size)
      chunked.add(std::string_view(bytes).substr(i, chunk_size));
    CHECK(chunked.value() == whole.value());
  }
}

}  // namespace model_file_test
