// expect: attribute::number bins a quantity
#include <vector>

#include <cfcomm/data/make_attributes.hpp>

struct Product {
  int id;
  double price;
};

int main() {
  cfcomm::make_attributes(std::vector<Product>(), &Product::id,
                          cfcomm::attribute::category("price", &Product::price));
}
