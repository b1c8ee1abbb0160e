#include "process_group.hpp"

namespace cfcomm::cli {
namespace {

ProcessGroup single_process;
ProcessGroup* current_group = &single_process;

}  // namespace

ProcessGroup& get_process_group() { return *current_group; }

void set_process_group(ProcessGroup& group) { current_group = &group; }

}  // namespace cfcomm::cli
