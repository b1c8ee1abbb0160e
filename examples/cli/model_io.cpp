#include <cfcomm/storage/model_file.hpp>

#include "model_io.hpp"
#include "output_file.hpp"
#include "process_group.hpp"
#include "signals.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {

TextModel load_model_file(const Context& context, const std::string& path) {
  if (path == "-") throw_usage_error("--model must be a seekable file, not standard input");
  return context.time_stage("read",
                            [&] { return load_model<std::string, std::string>(path, context.execution()); });
}

void save_model_file(const Context& context, const TextModel& model, const std::string& path) {
  get_process_group().wait_for_all();
  if (!get_process_group().is_root()) return;
  const SignalGuard signal_guard;
  save_model(model, path, make_save_options(path), context.execution());
  SignalGuard::discard_signals();
  print_notice("wrote {}: {} users, {} items, {} ratings", path, model.users().size(), model.items().size(),
               model.engine().ratings().size());
}

}  // namespace cfcomm::cli
