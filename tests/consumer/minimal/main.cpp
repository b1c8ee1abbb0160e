#include <cstdlib>
#include <exception>

#include "query.hpp"

int main() try {
  return describe_transpose() == "3 rows, 2 entries" ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception&) {
  return EXIT_FAILURE;
}
