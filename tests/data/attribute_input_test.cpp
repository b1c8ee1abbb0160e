#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/make_attributes.hpp>
#include <cfcomm/data/read_attributes.hpp>

#include "data/text.hpp"

namespace attribute_input_test {

using namespace cfcomm;
using enum ErrorCode;
using Names = std::vector<std::string>;

AttributesFile read_file(const std::string& text, const AttributeReadOptions& options = {}) {
  std::istringstream stream(text);
  return read_attributes_file({stream, "f.csv"}, options);
}

/// The names of `id` in alphabetical order, as "name name ".
template <class Id>
std::string format_names(const Attributes<Id>& attributes, IdView<Id> id) {
  std::vector<std::string_view> names = attributes.find(id);
  std::ranges::sort(names);
  std::string text;
  for (const std::string_view name : names) text.append(name).append(" ");
  return text;
}

/// All ids in order, as "id=name name ;".
template <class Id>
std::string format_attributes(const Attributes<Id>& attributes) {
  std::string text;
  for (const Id& id : attributes.ids().ids()) text += fmt::format("{}={};", id, format_names(attributes, id));
  return text;
}

std::string read_names(const std::string& text, const AttributeReadOptions& options = {}) {
  return format_attributes(read_file(text, options).attributes);
}

void check_error(const std::string& text, const test::ExpectedError& expected,
                 const AttributeReadOptions& options = {}) {
  CAPTURE(text.substr(0, 200));
  test::check_error([&] { return read_file(text, options); }, expected);
}

/// 60 rows with the ids 0 to 59, whose second column `name` has the values `format_value(id)`.
template <class FormatValue>
std::string make_column(std::string_view name, FormatValue format_value) {
  std::string text = fmt::format("item\t{}\n", name);
  for (int id = 0; id < 60; ++id) text += fmt::format("{}\t{}\n", id, format_value(id));
  return text;
}

TEST_CASE("make_number_attribute gives the bin that includes its bound nearer to 0") {
  CHECK(make_number_attribute("p", 12.99) == "p:12.5..15");
  CHECK(make_number_attribute("p", 1000) == "p:1000..1250");
  CHECK(make_number_attribute("p", 999.9) == "p:800..1000");
  CHECK(make_number_attribute("p", -2) == "p:-2.5..-2");
  CHECK(make_number_attribute("p", 0) == "p:0..0");
  CHECK(make_number_attribute("p", std::numeric_limits<double>::quiet_NaN()).empty());
  for (int cents = 1; cents < 1500; ++cents) {
    const double value = cents / 100.0;
    REQUIRE(make_number_attribute("p", static_cast<float>(value)) == make_number_attribute("p", value));
  }
  CHECK(make_number_attribute("p", 0.3) == "p:0.3..0.4");
  CHECK(make_decade_attribute("y", 1999) == "y:1990s");
  CHECK(make_decade_attribute("y", 0).empty());
  CHECK_THROWS_AS(make_category_attribute("a:b", "c"), OptionError);
}

TEST_CASE("make_word_attributes folds case, and drops punctuation and markup") {
  CHECK(make_word_attributes("t", "<p>A Bug's&nbsp;Life 2</p>") == Names{"t:~bug", "t:~life", "t:~2"});
  CHECK(make_word_attributes("t", "ÉTÉ—МИР… ŁÓDŹ") == Names{"t:~été", "t:~мир", "t:~łódź"});
  CHECK(make_word_attributes("t", "ab東京") == Names{"t:~ab", "t:~東", "t:~京"});
  CHECK(make_word_attributes("t", "Mis\xE9rables \xC3") == Names{"t:~misérables", "t:~ã"});
}

TEST_CASE("make_attributes reads pairs, maps and projections") {
  const std::vector<std::pair<const char*, std::string_view>> pairs{{"b", "x"}, {"a", "y"}, {"b", "x"}};
  CHECK(format_attributes(make_attributes(pairs)) == "a=y ;b=x ;");
  CHECK(format_attributes(make_attributes(std::map<int, std::vector<int>>{{1, {7, 8}}, {2, {}}})) ==
        "1=7 8 ;2=;");

  struct Product {
    long id;
    std::optional<std::string> brand;
    Names tags;
    double price;
    int year;
    std::string title;
    Side side;
  };
  const std::vector<Product> products{{7, "Acme", {"red", "new"}, 12.99, 1995, "Toy Car", Side::item},
                                      {3, std::nullopt, {}, 5, 0, "", Side::user}};
  const auto price = attribute::number("price", &Product::price);
  const Attributes<long> attributes = make_attributes(
      products, &Product::id, attribute::category("brand", &Product::brand),
      attribute::category("tags", &Product::tags), price, attribute::year("year", &Product::year),
      attribute::text("title", [](const Product& product) { return product.title; }));
  CHECK(format_attributes(attributes) ==
        "3=price:5..6 ;7=brand:Acme price:12.5..15 tags:new tags:red title:~car title:~toy year:1990s ;");
  CHECK(read_names("id,brand,tags,price,year,title\n7,Acme,red|new,12.99,1995,Toy Car\n3,,,5,0,\n") ==
        format_attributes(attributes));
  CHECK(make_attribute_names(products[0], price, attribute::category("side", &Product::side)) ==
        Names{"price:12.5..15", "side:1"});
}

TEST_CASE("read_attributes reads a row per id and attribute") {
  const std::string expected = "1=genre:A genre:B ;2=year:1995 ;";
  CHECK(read_names("item\tattribute\n1\tgenre:A\n2\tyear:1995\n1\tgenre:B\n") == expected);
  CHECK(read_names("1 genre:A|B\n2 year:1995\n") == expected);
  CHECK(
      read_names("Exported on Monday\n\n,item_id,feature\n0,1.0,genre:A\n1,1.0,genre:B\n2,2.0,year:1995\n") ==
      expected);
  CHECK(read_names("genre;movieId\nA;1\nB;1\n") == "1=genre:A genre:B ;");
  const std::string triples = "1,genre,A\n1,genre,B\n1,price,9.5\n2,zip,7\n";
  const std::string expected_triples = "1=genre:A genre:B price:8..10 ;2=zip:7 ;";
  CHECK(read_names("item,key,value\n" + triples) == expected_triples);
  check_error(triples, {ambiguous_input, 1, 2, "column_types"});
  CHECK(read_names(triples, {{{2, ColumnType::kind}, {3, ColumnType::value}}}) == expected_triples);
  CHECK(read_names("item,key,value\n" + triples, {{{"genre", ColumnType::ignore}}}) ==
        "1=price:8..10 ;2=zip:7 ;");

  const AttributesFile file = read_file("item,genre\n1,A\nNULL,B\n,C\nNULL,D\nitem,genre\n2,NA\n");
  CHECK(format_attributes(file.attributes) == "1=genre:A ;2=;");
  CHECK(file.attributes.table().names().size() == 1);
  CHECK(file.skipped.null_id_count == 3);
}

TEST_CASE("read_attributes reads the catalogues of MovieLens") {
  CHECK(read_names("movieId,title,genres\n1,\"Fly, The (1986)\",Horror|Sci-Fi\n2,Up,(no genres listed)\n") ==
        "1=genres:Horror genres:Sci-Fi title:~1986 title:~fly title:~the ;2=title:~up ;");
  CHECK(read_names("1::Toy Story (1995)::Animation|Comedy\n2::Fly, The (1986)::Horror\n") ==
        "1=column2:~1995 column2:~story column2:~toy column3:Animation column3:Comedy ;"
        "2=column2:~1986 column2:~fly column2:~the column3:Horror ;");
  CHECK(read_names("1::F::1::10::48067\n2::M::56::16::02460\n") ==
        "1=column2:F column3:1 column4:10 column5:48067 ;2=column2:M column3:56 column4:16 column5:02460 ;");
  CHECK(read_names("1|01-Jan-1995||http://a.example/1|0|1|1\n2|01-Feb-2001||http://a.example/2|1|0|0\n") ==
        "1=column2:1990s flag:column6 flag:column7 ;2=column2:2000s flag:column5 ;");
}

TEST_CASE("read_attributes reads the exports of shops") {
  CHECK(
      read_names(
          "Name;SKU;Price;Tags;Sale\nRed Hat;A-1;1.234,50 €;wool, warm;TRUE\nCap;B-2;9,99 €;wool;FALSE\n") ==
      "A-1=Name:~hat Name:~red Price:1000..1250 Sale:true Tags:warm Tags:wool ;"
      "B-2=Name:~cap Price:8..10 Sale:false Tags:wool ;");
  CHECK(read_names("asin,style,brand_id\nA,\"['x', 'y']\",7.0\nB,[],\n") ==
        "A=brand_id:7 style:x style:y ;B=;");
  CHECK(read_names("sku,sizes\nA,1|2|3\nB,4|5|6\n") ==
        "A=sizes:1 sizes:2 sizes:3 ;B=sizes:4 sizes:5 sizes:6 ;");
  CHECK(read_names("ISBN13,released,price\n97801,36525,2\n97802,36526,3\nTotal,,5\n") ==
        "97801=price:2..2.5 released:1990s ;97802=price:3..4 released:2000s ;");
  CHECK(read_names("item1,x\nitem2,y\n") == "item1=column2:x ;item2=column2:y ;");
  check_error("id,released\n1,22/11/95\n", {parse_error, 2, 2}, {{{"released", ColumnType::year}}});
  CHECK(read_names("user_id,item_id,x\n1,a,b\n", {.side = Side::item}) == "a=user_id:1 x:b ;");
}

TEST_CASE("read_attributes detects a column's type from its name and all its values") {
  const auto detect = [](std::string_view name, auto format_value) {
    return read_file(make_column(name, format_value)).columns[1].type;
  };
  CHECK(detect("x", [](int id) { return id % 20; }) == ColumnType::category);
  CHECK(detect("age", [](int id) { return id % 20; }) == ColumnType::number);
  CHECK(detect("x", [](int id) { return id < 59 ? 1 : 1.5; }) == ColumnType::number);
  CHECK(detect("x", [](int id) { return 1950 + id; }) == ColumnType::year);
  CHECK(detect("brandId", [](int id) { return id % 40; }) == ColumnType::category);
  CHECK(detect("x", [](int id) { return fmt::format("Ann B{}", id % 40); }) == ColumnType::category);
  CHECK(detect("x", [](int id) { return fmt::format("Red hat{}", id); }) == ColumnType::text);
  CHECK(detect("x", [](int id) { return fmt::format("a{}, b{}", id % 5, id % 7); }) ==
        ColumnType::comma_list);
}

TEST_CASE("read_attributes names an ambiguous column and the option that resolves it") {
  const std::string integers = make_column("x", [](int id) { return 7 * id; });
  check_error(integers, {ambiguous_input, 1, 2, "column_types"});
  CHECK(format_names(read_file(integers, {{{"X", ColumnType::number, "size"}}}).attributes, "3") ==
        "size:20..25 ");
  check_error(make_column("x", [](int id) { return fmt::format("big red hat{}", id % 40); }),
              {ambiguous_input, 1, 2, "column_types"});
  check_error(make_column("ean", [](int id) { return 1000 + id; }), {invalid_input, 1, 2, "column_types"});
  check_error("id,price\n1,2.5\n2,ask\n3,4\n", {ambiguous_input, 3, 2, "column_types"});
  check_error("id;price\n1;2\n2;1.234\n", {ambiguous_input, 3, 2, "decimal"});
  CHECK(read_names("id;price\n2;1.234\n", {.decimal = ','}) == "2=price:1000..1250 ;");
  check_error("ann,F\nbob,M\n", {ambiguous_input, 1, 1, "header"});
  check_error("user,item,rating\n1,2,5\n1,3,4\n", {ambiguous_input, 1, 2, "column_types"});
  check_error("id,a,b\n1,x,y\n2,x\n", {parse_error, 3, 3});
  check_error("id,a\n1,x\n", {invalid_input, 1, 1, "column_types"}, {{{"b", ColumnType::text}}});
  check_error("id,a\n1,x\n", {parse_error, 2, 2}, {{{"a", ColumnType::number}}});
  check_error("id,a\n", {invalid_input, 1, 1});
  check_error("", {invalid_input, 1, 1});
  CHECK(read_names("", {.allow_empty = true}).empty());
}

TEST_CASE("read_attributes with a known table reads each single row as in the whole file") {
  const std::string header = "id\ta\tb\tc\td\te\tmaker\tf\tg\th\turl\n";
  Names rows;
  std::string text = header;
  for (int id = 0; id < 60; ++id) {
    text += rows.emplace_back(
        fmt::format("{}\t{}\t{}\t{}\tx{}, y{}\t{}\tAcme{}\t{}\t{}\t{}\thttp://a.example\n", id, id * 50.5,
                    1950 + id, id == 0 ? "Up" : fmt::format("Red hat{}", id), id % 5, id % 7,
                    1990 + id % 3 * 500, id % 2 == 0 ? ", Inc" : "", id % 2, id % 3 / 2, id % 5 / 4));
  }
  const Attributes<std::string> all = read_file(text).attributes;
  CHECK(format_names(all, "0") == "a:0..0 b:1950s c:~up d:x0 d:y0 e:1990 maker:Acme, Inc ");
  for (std::size_t id = 0; id < rows.size(); ++id) {
    const std::string key = std::to_string(id);
    REQUIRE(format_names(read_file(header + rows[id], {.known = all.table()}).attributes, key) ==
            format_names(all, key));
  }
  CHECK(read_names("id,A,other\n1,7,x\n", {.known = all.table()}) == "1=a:6..8 ;");
  CHECK(read_names("id,attribute\n1,a:7\n1,c:Red\n2,a:6..8\n", {.known = all.table()}) ==
        "1=a:6..8 c:~red ;2=a:6..8 ;");
  check_error("1,7\n", {invalid_input, 1, 2, "column_types"}, {.known = all.table()});
  check_error("id,a\n1,7\n", {invalid_input, 1, 2, "column_types"},
              {{{"a", ColumnType::category}}, all.table()});
}

}  // namespace attribute_input_test
