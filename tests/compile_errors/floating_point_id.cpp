// expect: deleted
#include <cfcomm/data/ids.hpp>

int main() { return static_cast<int>(cfcomm::IdMap<int>().find(7.5)); }
