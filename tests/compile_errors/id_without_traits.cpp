// expect: the item id type needs a specialisation of cfcomm::IdTraits
#include <tuple>
#include <vector>

#include <cfcomm/data/ratings.hpp>

struct Isbn {};

int main() { cfcomm::make_ratings(std::vector<std::tuple<int, Isbn, float>>()); }
