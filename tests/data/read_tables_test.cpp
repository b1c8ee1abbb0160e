#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/read_tables.hpp>

#include "data/text.hpp"

namespace read_tables_test {

using namespace cfcomm;
using enum ErrorCode;
using test::check_error;
using test::check_read_error;
using test::read_entries;
using test::read_with;
using Ids = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

/// The edges of `text` in input order, as "from-to:weight ".
std::string read_edge_text(const std::string& text, const ReadOptions& options = {}) {
  const EdgeList list = read_with(read_edges, text, options);
  std::string result;
  for (const auto [from, to, weight] : list.edges) {
    result += fmt::format("{}-{}:{} ", list.nodes[from], list.nodes[to], weight);
  }
  return result;
}

TEST_CASE("Matrix Market files give their entries, without the size line") {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  CHECK(read_entries(banner + "real general\n% a \"comment\n%\n2 9 2\n1 2 1.234\n2 1 4e0\n") ==
        "1/2=1.234 2/1=4 ");
  CHECK(read_entries(banner + "INTEGER General\r\n\r\n 2  2  1\r\n 1\t2 5\r\n") == "1/2=5 ");
  CHECK(read_entries(banner + "pattern general\n2 2 2\n1 2\n2 2\n") == "1/2=1 2/2=1 ");
  CHECK(read_entries(banner + "real symmetric\n2 2 2\n1 1 3\n2 1 4\n") == "1/1=3 1/2=4 2/1=4 ");
  CHECK(read_entries(banner + "real general\n1 2 1\n1 2 5\n", {.columns = {2, 1}}) == "2/1=5 ");
  CHECK(read_edge_text(banner + "pattern symmetric\n3 3 2\n2 1\n3 2\n") == "2-1:1 3-2:1 ");
  CHECK(read_edge_text(banner + "real general\n3 3 1\n2 1 0.5\n") == "2-1:0.5 ");
  CHECK(read_with(read_pairs, banner + "real general\n3 3 1\n2 1 0.5\n") == Pairs{{"2", "1"}});
}

TEST_CASE("a truncated, inconsistent or unsupported Matrix Market file is an error") {
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n";
  check_read_error(banner + "2 2 3\n1 1 5\n", {parse_error, 2, 3});
  check_read_error(banner + "2 2 1\n1 3 5\n", {parse_error, 3, 2});
  check_read_error(banner + "2 2 1\n0 1 5\n", {parse_error, 3, 1});
  check_read_error(banner + "2 2 1\n1 1\n", {parse_error, 3, 3});
  check_read_error(banner, {parse_error, 2, 1});
  check_read_error("%%MatrixMarket matrix array real general\n1 1\n5\n", {unsupported, 1, 3});
  check_read_error("%%MatrixMarket matrix coordinate complex general\n", {unsupported, 1, 4});
  check_read_error("1,1,5\n", {parse_error, 1, 1}, {.format = FileFormat::matrix_market});
}

TEST_CASE("an adjacency list is detected by its rows of varying length") {
  for (const char* text : {"1\t5 6 7 8 9\n2\t6\n3\t5 9\n", "1 5 6 7 8 9\n2 6\n3 5 9\n4\n",
                           "1\t5\t6\t7\t8\t9\n2\t6\n3\t5\t9\n", "user items\n1 5 6 7 8 9\n2 6\n3 5 9\n",
                           "user_id,item_ids\n1,\"[5, 6, 7, 8, 9]\"\n2,[6]\n3,\"[5, 9]\"\n",
                           "1\t5,6,7,8,9\n2\t6\n3\t5,9\n", "1: 5 6 7 8 9\n2: 6\n3: 5 9\n"}) {
    CAPTURE(text);
    CHECK(read_entries(text) == "1/5=1 1/6=1 1/7=1 1/8=1 1/9=1 2/6=1 3/5=1 3/9=1 ");
    CHECK(test::read_text_file(text).layout.format == FileFormat::adjacency_list);
    CHECK(read_with(read_pairs, text).size() == 8);
  }
  CHECK(read_edge_text("0 1 2 3\n1 2\n2 3\n3\n") == "0-1:1 0-2:1 0-3:1 1-2:1 2-3:1 ");
  CHECK(read_entries("ana\tToy Story 2\nbob\tUp\n") == "ana/Toy Story 2=1 bob/Up=1 ");
}

TEST_CASE("a possible adjacency list is an error that names the format option") {
  constexpr FileFormat format = FileFormat::adjacency_list;
  for (const char* text : {"1 5 6\n2 7\n3 8 9\n", "1 5 6 7 8\n2 6 7 8 9\n", "1\t5 6 7 8\n2\t6 7 8 9\n",
                           "ana,Up,Toy Story\nbob,Up\ncid,Up,Jaws,Big\n", "1 5 5 6 7 8\n2 6\n3 5 9\n"}) {
    CAPTURE(text);
    CHECK(test::capture_error([&] { return test::read_text(text); }).option() == "format");
    CHECK(test::read_text(text, {.format = format}).size() >= 5);
  }
  CHECK(read_entries("ana,Up,Toy Story\nbob,Up\n", {.format = format}) ==
        "ana/Up=1 ana/Toy Story=1 bob/Up=1 ");
  CHECK(read_entries("1\t5 6 7 8\n", {.format = FileFormat::table}) == "1/5 6 7 8=1 ");
}

TEST_CASE("read_pairs keeps order and repeats, and ignores further columns") {
  for (const char* text :
       {"b y\na x\nb y\n", "b,y,5,6,7\na,x\nb,y,,\n", "item\tuser\tnote\ny\tb\t?\nx\ta\t\ny\tb\t!\n"}) {
    CHECK(read_with(read_pairs, text) == Pairs{{"b", "y"}, {"a", "x"}, {"b", "y"}});
  }
}

TEST_CASE("read_edges numbers nodes by id, with a default weight of 1") {
  const EdgeList list = read_with(read_edges, "# Nodes: 3\n# From\tTo\n10\t2\n2\t2\n2\t3\n");
  CHECK(list.nodes == IdMap<std::string>({"2", "3", "10"}));
  CHECK(list.edges == std::vector<Edge>{{2, 0, 1}, {0, 0, 1}, {0, 1, 1}});
  CHECK(read_edge_text("Source,Target,Type,Weight\na,b,plain,0.5\n") == "a-b:0.5 ");
  check_error([] { return read_edge_text("a b inf\n"); }, {invalid_input, 1, 3});
}

TEST_CASE("the header of an edge list does not become nodes") {
  const std::string edges = "a,b\nb,c\na,c\nc,d\nd,e\n";
  for (const std::string header : {"character1,character2\n", "Person A,Person B\n", "gene_x,gene_y\n",
                                   "V1,V2\n", "from,to\n", "sender,recipient\n", "FromNodeId,ToNodeId\n"}) {
    CAPTURE(header);
    CHECK(read_edge_text(header + edges) == read_edge_text(edges));
  }
  check_error([&] { return read_edge_text("hero,villain\n" + edges); }, {ambiguous_input, 1, 1, "header"});
  CHECK(read_edge_text("hero,villain\n" + edges, {.header = false}).starts_with("hero-villain:1 "));
  CHECK(read_edge_text("n1,n2\nn3,n4\n") == "n1-n2:1 n3-n4:1 ");
  CHECK(read_edge_text("0 1\n1 2\n") == "0-1:1 1-2:1 ");
}

TEST_CASE("labels may contain commas, spaces and quotes") {
  const Labels titles = read_with(read_labels, "2\tGood, Bad, 3\n1\t\"Crocodile\" Dundee, 2\n");
  CHECK(titles.find("1") == "\"Crocodile\" Dundee, 2");
  CHECK(titles.find("2") == "Good, Bad, 3");
  CHECK(titles.find("3", "unknown") == "unknown");
  CHECK(read_with(read_labels, "movieId,title,genres\n1,\"Alien, The\",Horror|SF\n").texts ==
        Ids{"Alien, The"});
  check_error([] { return read_with(read_labels, "1\tUp\n1\tJaws\n"); }, {invalid_input, 2, 2});
}

TEST_CASE("read_ids reads the item column, or else the first") {
  CHECK(read_with(read_ids, "\xEF\xBB\xBFToy Story\r\n\r\nAlien, The\r\n\"007\"") ==
        Ids{"Toy Story", "Alien, The", "007"});
  for (const char* text :
       {"7", "item_id,stock\n7,3\n", "rank\titem\n3\t7\n", "id,item\n7,Lamp\n", "7\tLamp\n",
        "# out of stock\nsku_id\n7\n", "Spring report,\n,\nitem,note\n7,old\n", "user\n7\n"}) {
    CAPTURE(text);
    CHECK(read_with(read_ids, text) == Ids{"7"});
  }
  CHECK(read_with(read_ids, "7,book\n8,lamp\n") == Ids{"7", "8"});
  CHECK(read_with(read_ids, "book\nlamp\n") == Ids{"book", "lamp"});
  CHECK(read_with(read_ids, "Movie Night\nToy Story\n") == Ids{"Movie Night", "Toy Story"});
  CHECK(read_with(read_ids, "").empty());
  CHECK(read_with(read_ids, "item\n").empty());
}

TEST_CASE("an id list with a user column is read per user, never as a global list") {
  for (const char* text : {"user_id,item_id\n3,7\n", "sku;customer\n7;3\n", "user item\n3 7\n",
                           "id,user,item\n1,3,7\n", "Deny list,\n,\nuser,item\n3,7\n"}) {
    CAPTURE(text);
    const IdList list = read_with(read_id_list, text);
    CHECK(list.users == Ids{"3"});
    CHECK(list.ids == Ids{"7"});
    CHECK(test::capture_error([&] { return read_with(read_ids, text); }).option() == "columns");
  }
  for (const char* text : {"3,7\n", "3 7\n4 8\n", "ana\tUp\nbob\tJaws\n"}) {
    check_error([&] { return read_with(read_id_list, text); }, {ambiguous_input, 1, 2, "columns"});
  }
  CHECK(read_with(read_id_list, "3,7\n", {.columns = {1, 2}}).users == Ids{"3"});
  CHECK(read_with(read_ids, "user,item\n3,7\n", {.columns = {.item = "item"}}) == Ids{"7"});
  CHECK(read_with(read_id_list, "item\n7\n").users.empty());
}

TEST_CASE("every table skips null ids, and reads floating-point ids as integers") {
  const std::string text = "1.0,2.0\n\\N,3.0\nnan,4.0\n,5.0\n";
  const PairsFile pairs = read_with(read_pairs_file, text);
  CHECK(pairs.pairs == Pairs{{"1", "2"}});
  CHECK(pairs.skipped.null_id_count == 3);
  const EdgeList edges = read_with(read_edges, text);
  CHECK(edges.nodes == IdMap<std::string>({"1", "2"}));
  CHECK(edges.skipped.null_id_count == 3);
  const Labels labels = read_with(read_labels, "id,title\n1.0,Up\nNULL,Big\nNULL,Jaws\n1,Up\n");
  CHECK(labels.ids == IdMap<std::string>({"1"}));
  CHECK(labels.texts == Ids{"Up"});
  CHECK(labels.skipped.null_id_count == 2);
  const IdList list = read_with(read_id_list, "7.0\nNA\n8.0\n");
  CHECK(list.ids == Ids{"7", "8"});
  CHECK(list.skipped.null_id_count == 1);
}

}  // namespace read_tables_test
