// Parses the input as a model file, ignoring its header and checksum, and queries any model that is accepted.
// Complete model files serve as seeds.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <cfcomm/model/update.hpp>
#include <cfcomm/storage/detail/model_body.hpp>
#include <cfcomm/storage/model_file.hpp>

namespace {

void run_queries(const cfcomm::Model<std::string, std::string>& model) {
  if (model.users().size() == 0 || model.items().size() == 0) return;
  const std::string& user = model.users()[0];
  const std::string& item = model.items()[model.items().size() - 1];
  const cfcomm::Execution execution{.threads = 1, .memory_limit = 1U << 28U};
  model.recommend_all({}, execution);
  model.explain(user, item);
  model.explain_score(user, item);
  model.similar_items(item);
  model.audience(item);
  const auto visitor = model.visitor({{model.items()[0], model.engine().ratings().scale().high}});
  visitor.recommend();
  visitor.predict(item);
  cfcomm::update(model, {.remove = {{user, item}}}, execution);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cfcomm::detail;
  std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (size < model_header_size + model_trailer_size) return -1;
  bytes = bytes.substr(model_header_size, size - model_header_size - model_trailer_size);
  const auto source = [&](std::span<char> output) {
    std::copy_n(bytes.begin(), output.size(), output.begin());
    bytes.remove_prefix(output.size());
  };
  static const ModelRegistry registry = make_builtin_registry();
  cfcomm::BySide<cfcomm::IdMap<std::string>> ids;
  const auto receive_ids = [&](const cfcomm::BySide<SerializedIds>& serialized) {
    ids = {deserialize_ids<std::string>(serialized.user), deserialize_ids<std::string>(serialized.item)};
  };
  try {
    cfcomm::Reader reader(source, bytes.size());
    const cfcomm::Engine engine = read_model_body(reader, receive_ids, registry, {.threads = 1});
    run_queries({ids.user, ids.item, engine});
  } catch (const cfcomm::Error&) {
    return 0;  // rejecting the input is correct
  }
  return 0;
}
