#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/read.hpp>

#include "data/text.hpp"
#include "support/real_data.hpp"

namespace read_test {

using namespace cfcomm;
using enum ErrorCode;
using test::check_read_error;
using test::read_entries;
using test::read_text;
using test::read_text_file;
using Cases = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("read_ratings detects common dialects without options") {
  for (const char* text :
       {"1,07,3.5\n2,8,4", "1\t07\t3.5\r\n2\t8\t4\r\n", "1;07;3,5\r2;8;4\r", "1|07|+3.5\n2|8|4e0\n",
        "1::07::3.5\n2::8::4\n", "  1   07 3.5 \n2 8\t4\n", "1 07 3,5\n2 8 4,0\n",
        "\xEF\xBB\xBF\"1\",\"07\",\"3,5\"\n 2 , \"8\" , 4\n", "1,\t07,\t3.5\n2,\t8,\t4\n",
        "\n1,07,3.5,,\n,,,,\n\n2,8,4,,\n", "# Made today\n% by me\n1 07 3.5\n# Part 2\n2 8 4\n# The end\n",
        "Stars;Note;Movie ID;USER\n3,5;\"a\nb\";07;1\n4;;8;2\n", "sep=;\nWer;Was;Rating\n1;07;3,5\n2;8;4\n",
        "Ratings, spring 2024\nExported today,,\n\nuser,item,rating\n1,07,3.5\n2,8,4\nTotal,,7.5\n",
        ",user_id,title,item_id,rating\n0,1,Up,07,3.5\n1,2,Jaws,8,4\n",
        "user,item,rating,tags\n1,07,3.5,1|2|3\n2,8,4,4|5|6\n", "1,07,3.5,good\n2,8,4,fine\n"}) {
    CAPTURE(text);
    CHECK(read_entries(text) == "1/07=3.5 2/8=4 ");
  }
}

TEST_CASE("read_ratings keeps the bytes of ids, and does not take a data row for a header") {
  for (const auto& [text, expected] :
       Cases{{"Ana B,Am\xE9lie 2,5\n", "Ana B/Am\xE9lie 2=5 "},
             {"\"a,\"\"b\"\"\",\"x\ny\",1\n", "a,\"b\"/x\ny=1 "},
             {"\"1\";\"\\\"88\\\"\";\"0\"\n\"2\";\"c:\\\";\"1\"\n", R"(1/"88"=0 2/c:\=1 )"},
             {"1\t\"Crocodile\" Dundee\t3\n", "1/\"Crocodile\" Dundee=3 "},
             {"user,film,4\n#tag,Time,5\n", "#tag/Time=5 user/film=4 "},
             {"ana,Up\nbob,Up\nana,Up\n", "ana/Up=2 bob/Up=1 "},
             {"v1,v2\nv3,v4\n", "v1/v2=1 v3/v4=1 "},
             {"0,1,2\n0,2,3\n1,1,4\n", "0/1=2 0/2=3 1/1=4 "},
             {"1,2,3\n2,2,4\n", "1/2=3 2/2=4 "},
             {"Order ID,Customer Email,SKU,Quantity\n7,a@b.c,MUG,2\n", "a@b.c/MUG=2 "},
             {"user,item,remark\nana,Up,checked\n", "ana/Up=1 "}}) {
    CHECK(read_entries(text) == expected);
  }
}

TEST_CASE("generated column names are a header") {
  const std::string numeric_ids = "1,10,4\n1,20,3\n2,10,5\n";
  for (const std::string header :
       {"V1,V2,V3\n", "X1,X2,X3\n", "X0,X1,X2\n", "0,1,2\n", "_c0,_c1,_c2\n", "column1,column2,column3\n",
        "Column 1,Column 2,Column 3\n", "f0,f1,f2\n", "Unnamed: 0,Unnamed: 1,Unnamed: 2\n", "A,B,C\n"}) {
    CAPTURE(header);
    CHECK(read_entries(header + numeric_ids) == "1/10=4 1/20=3 2/10=5 ");
    if (header != "A,B,C\n") CHECK(read_entries(header + "ana,Up,4\nbob,Up,5\n") == "ana/Up=4 bob/Up=5 ");
  }
  for (const std::string header : {"V1,V2\n", "0,1\n", "col_1,col_2\n"}) {
    CHECK(read_entries(header + "ana,Up\nbob,Up\n") == "ana/Up=1 bob/Up=1 ");
    CHECK(read_entries(header + "5,7\n5,8\n") == "5/7=1 5/8=1 ");
  }
  CHECK(read_entries("0,1,2,3\n0,0,4,978300760\n") == "0/0=4@978300760 ");
  check_read_error("0,1,2\n1,1,4\n2,3,5\n", {ambiguous_input, 1, 1, "header"});
}

TEST_CASE("the index column of pandas and the row names of R are ignored") {
  for (const char* text :
       {",0,1,2\n0,7,a,4\n1,7,b,3\n", "Unnamed: 0,0,1,2\n0,7,a,4\n1,7,b,3\n",
        ",wer,was,wie\n0,7,a,4\n1,7,b,3\n", "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",7,\"a\",4\n\"2\",7,\"b\",3\n",
        "\"user\" \"item\" \"rating\"\n\"1\" 7 \"a\" 4\n\"5\" 7 \"b\" 3\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 7 \"a\" 4\n\"2\" 7 \"b\" 3\n",
        "user\titem\trating\n1\t7\ta\t4\n2\t7\tb\t3\n"}) {
    CAPTURE(text);
    CHECK(read_entries(text) == "7/a=4 7/b=3 ");
  }
  CHECK(read_entries("Unnamed: 0,user,item\n0,7,a\n1,7,b\n") == "7/a=1 7/b=1 ");
  check_read_error("user item rating\n1 7 4 978300760\n2 7 3 978300761\n", {parse_error, 2, 4});
  check_read_error("user,item,rating\n1,7,4,5\n2,7,3,5\n", {parse_error, 2, 4});
}

TEST_CASE("concatenated files give the rows of their parts") {
  const std::string mark = "\xEF\xBB\xBF";
  for (const auto& [first, second] : Cases{{"", ""},
                                           {"user,item,rating\n", "user,item,rating\n"},
                                           {"\"Wer\",\"Was\",\"Wie\"\n", "\"Wer\",\"Was\",\"Wie\"\n"},
                                           {"0,1,2\n", "0,1,2\n"},
                                           {"user,item,rating\n", "UserId,MovieId,Stars\n"},
                                           {"", "user,item,rating\n"}}) {
    CAPTURE(first, second);
    CHECK(read_entries(fmt::format("{0}{1}5,7,4\n5,8,3\n{0}{2}6,7,2\n", mark, first, second)) ==
          "5/7=4 5/8=3 6/7=2 ");
  }
  for (const std::string second : {"user,item\n", "USER,ITEM\n", "customer_id,sku\n"}) {
    CHECK(read_entries(fmt::format("user,item\nana,Up\n{}{}bob,Up\n", mark, second)) == "ana/Up=1 bob/Up=1 ");
  }
  check_read_error("user,item\n1,7\nitem,user\n7,2\n", {parse_error, 3, 2});
}

TEST_CASE("a malformed file is an error with its location") {
  check_read_error("", {invalid_input, 1, 1});
  check_read_error("user,item,rating\n", {invalid_input, 2, 1});
  check_read_error("1,1,\n1,2,\n", {invalid_input, 1, 3, "columns"});
  check_read_error("user,item,rating\n,1,5\n", {invalid_input, 1, 1});
  check_read_error("1\n2\n", {parse_error, 1, 2, "separator"});
  check_read_error("1,1,5\n1,2,NaN\n", {invalid_input, 2, 3, "unrated"});
  check_read_error("ana,Up,good\nbob,Jaws,3\n", {parse_error, 1, 3, "header"});
  check_read_error("user,item,rating\n1,1,5\n1,2,#DIV/0!\n", {parse_error, 3, 3});
  check_read_error("1,1\n1,2,3\n1,3,4\n", {parse_error, 1, 3});
  check_read_error("1,1,5,978300760\r\n\r\n1,3,978300760\r\n", {parse_error, 3, 4});
  check_read_error("1,1,5\n1,2,3,5\n1,3,4\n", {parse_error, 2, 4});
  check_read_error("1,\"a\nb\",5\n1,2\n1,3,4\n", {parse_error, 3, 3});
  check_read_error("1,1,5\n1,\"2,3\n1,3,4\n", {parse_error, 2, 2});
  check_read_error("u,x,6\n", {invalid_input, 1, 3, "unrated"}, {.scale = Scale{1, 5}});
  for (const std::string& binary :
       {std::string("\x1F\x8B\x08"), std::string("\xFF\xFEu"), std::string("1\0,\0", 4)}) {
    check_read_error(binary, {parse_error, 1, 1});
  }
}

TEST_CASE("ambiguous columns are an error that names the columns option") {
  for (const auto& [text, column] :
       std::vector<std::pair<std::string, unsigned>>{{"1,1,3,5\n1,2,4,0\n", 4},
                                                     {"who,product,price\na,x,5.5\n", 3},
                                                     {"who,product,order_id\na,x,1001\n", 3},
                                                     {"1,1,978300760\n", 3},
                                                     {"1,1,2024-01-31\n", 3},
                                                     {"1,1,20240131\n1,2,20240201\n", 3},
                                                     {"1,1,31/01/2024\n", 3},
                                                     {"0,ana,Up\n1,ana,Jaws\n", 3},
                                                     {"1,1,1,1,5,2000-07-12\n", 5},
                                                     {"user,Up,Jaws\nana,5,3\nbob,4,\n", 2},
                                                     {"user,item,price\n1,2,9.99\n", 3},
                                                     {"user,item,step\n1,2,view\n", 3},
                                                     {"user,artist_id,track_id\n1,2,3\n", 3}}) {
    check_read_error(text, {ambiguous_input, 1, column, "columns"});
  }
  check_read_error("user,item,listens\na,x,50\n", {ambiguous_input, 1, 3, "columns"},
                   {.feedback = Feedback::clicks});
  CHECK(read_entries("user,item,price\na,x,50\n", {.feedback = Feedback::clicks}) == "a/x=1 ");
}

/// Concatenates `format_row(i)` for i from 0 to `count` - 1.
template <class FormatRow>
std::string make_rows(int count, FormatRow format_row) {
  std::string text;
  for (int i = 0; i < count; ++i) text += format_row(i) + "\n";
  return text;
}

TEST_CASE("an unnamed index or session column is an error that names the columns option") {
  const std::string indexed =
      make_rows(300, [](int i) { return fmt::format("{},{},{}", i, i / 10, i * 7 % 41); });
  check_read_error(indexed, {ambiguous_input, 1, 1, "columns"});
  CHECK(read_text(indexed, {.columns = {2, 3, "none"}}).size() == 300);
  check_read_error(
      make_rows(300, [](int i) { return fmt::format("{},u{},{}", i * 7 % 300, i % 30, i % 47); }),
      {ambiguous_input, 1, 1, "columns"});
  check_read_error(make_rows(15, [](int i) { return fmt::format("{},{},{}", i + 1, i / 5, 1 + i % 5); }),
                   {ambiguous_input, 1, 1, "columns"});
  for (const int session_count : {3, 1000}) {  // numbered per user, or globally
    check_read_error(make_rows(300,
                               [&](int i) {
                                 return fmt::format("{},{},{},{}", i / 15, i / 5 % session_count, i * 7 % 41,
                                                    1'700'000'000 + i);
                               }),
                     {ambiguous_input, 1, 3, "columns"});
  }
}

TEST_CASE("one rating per user, and repeated ratings, are not taken for an index or a session") {
  CHECK(read_text(make_rows(300, [](int i) {
          return fmt::format("{},{},{}", i, i % 41, 1 + i % 5);
        })).size() == 300);
  CHECK(read_text(make_rows(300, [](int i) {
          return fmt::format("{},{},{}", i % 7, i % 11, 1 + i % 5);
        })).size() == 77);
}

TEST_CASE("a number that may be a fraction or thousands is an error that names the decimal option") {
  for (const std::string text : {"1;1;1.234\n", "1,1,1.234\n1,2,228\n", "1\t1\t1,234\n"}) {
    check_read_error(text, {ambiguous_input, 1, 3, "decimal"});
  }
  check_read_error("user,item,plays\n1,1,1.234\n", {ambiguous_input, 2, 3, "decimal"});
  CHECK(read_entries("u;x;1.234\nu;y;1,234\n", {.decimal = ','}) == "u/x=1234 u/y=1.234 ");
  CHECK(read_entries("u,x,3.125\nu,y,4\n") == "u/x=3.125 u/y=4 ");
  CHECK(read_entries("u;x;1.234\nu;y;1.234,5\n") == "u/x=1234 u/y=1234.5 ");
}

TEST_CASE("a row may have max_line_length bytes, and no more") {
  const std::string id(max_line_length - 4, 'x');
  CHECK(read_text("1,1,5\n2," + id + ",3\n", {.separator = ","}).items()[1].size() == id.size());
  check_read_error("1,1,5\n2,x" + id + ",3\n", {parse_error, 2, 1}, {.separator = ","});
}

TEST_CASE("options select the columns, the separator and the header") {
  CHECK(read_entries("a,b,c\n5,x,u\n", {.columns = {.user = "C", .item = "2", .rating = 1}}) == "u/x=5 ");
  CHECK(read_entries("u~~x~~0\n", {.separator = "~~", .unrated = 0}) == "u/x=nan ");
  CHECK(read_entries("u,x,7\n", {.columns = {.rating = "none"}}) == "u/x=1 ");
  CHECK(read_entries("user,item\nu,x\n", {.header = false}) == "u/x=1 user/item=1 ");
  CHECK(read_entries("7,8,9\nu,x,3\n", {.header = true}) == "u/x=3 ");
  check_read_error("u,x,1\n", {invalid_input, 1, 1, "columns"}, {.columns = {.rating = "stars"}});
  check_read_error("u,x,1\n", {invalid_input, 1, 5, "columns"}, {.columns = {.rating = 5}});
  for (const auto& [options, option] :
       std::vector<std::pair<ReadOptions, std::string>>{{{.columns = {.user = 0}}, "columns"},
                                                        {{.columns = {.user = 1, .item = 1}}, "columns"},
                                                        {{.separator = "\""}, "separator"},
                                                        {{.decimal = ';'}, "decimal"}}) {
    const Error error = test::capture_error([&] { return read_text("u,x,1\n", options); });
    CHECK(error.code() == invalid_option);
    CHECK(error.option() == option);
  }
}

TEST_CASE("rows with a null value are skipped and counted, and add no ids") {
  for (const std::string marker : {"", "NA", "NULL", "\\N", "#N/A", "None"}) {
    const RatingsFile file =
        read_text_file("\"\",\"user\",\"item\",\"rating\"\n\"1\",a,x," + marker + "\n\"2\",b,y,2\n");
    CHECK(test::format_entries(file.ratings) == "b/y=2 ");
    CHECK(file.ratings.users().size() == 1);
    CHECK(file.ratings.skipped() == 1);
    CHECK(file.skipped.null_value_count == 1);
  }
}

TEST_CASE("rows with a null id are skipped and counted, and add no ids") {
  for (const std::string marker : {"", "\\N", "NULL", "null", "NA", "nan", "None"}) {
    CAPTURE(marker);
    const RatingsFile file = read_text_file(
        fmt::format("{0}\t30\t5\t100\n1\t10\t4\t200\n3\t{0}\t1\t300\n2\t10\t3\t400\n", marker));
    CHECK(test::format_entries(file.ratings) == "1/10=4@200 2/10=3@400 ");
    CHECK(file.ratings.users().size() == 2);
    CHECK(file.ratings.items().size() == 1);
    CHECK(file.ratings.skipped() == 2);
    CHECK(file.skipped.null_id_count == 2);
  }
  CHECK(read_entries("ana,x,1\nnan,x,2\n\\N,x,3\nNA,x,4\n") == "NA/x=4 ana/x=1 nan/x=2 ");
  CHECK(read_entries("1,x,1\n\\N,x,2\nNA,x,3\n", {.verbatim_ids = true}) == "1/x=1 NA/x=3 \\N/x=2 ");
}

TEST_CASE("integer ids in floating-point notation or with digit groups are read as integers") {
  CHECK(read_entries("user,item,rating\n1.0,10.00,4\n1,1e+05,3\nnan,7,1\n2.000000e+00,1.2e+07,5\n") ==
        "1/10=4 1/100000=3 2/12000000=5 ");
  CHECK(read_entries("1.0,1.000,4\n1.5,2.000,3\n") == "1.0/1.000=4 1.5/2.000=3 ");
  CHECK(read_entries("7;1.000;4\n\"1,204\";999;3\n") == "7/1000=4 1204/999=3 ");
  CHECK(read_entries("1.204,x,4\n1204,x,3\n") == "1204/x=3 1.204/x=4 ");
  CHECK(read_entries("1.0,2,4\n", {.verbatim_ids = true}) == "1.0/2=4 ");
  check_read_error("1,014044913X,4\n1,9.78044E+12,3\n", {ambiguous_input, 0, 2, "verbatim_ids"});
}

TEST_CASE("allow_empty accepts a file without data rows") {
  for (const char* text :
       {"", "user,item,rating\n", "user_id\titem_id\ttimestamp\n\n", "user,item,rating\n\\N,1,5\n"}) {
    CAPTURE(text);
    const auto ratings = read_text(text, {.allow_empty = true});
    CHECK(ratings.size() == 0);
    CHECK(ratings.users().size() == 0);
  }
}

TEST_CASE("an order export is read without options") {
  const RatingsFile file = read_text_file(
      "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country\n"
      "71,P1,\"CUP, RED\",4,3/4/2011 9:05,1.25,900,Oz\n"
      "71,P2,CLOCK,3,3/4/2011 9:05,8.5,900,Oz\n"
      "72,P2,CLOCK,1,3/5/2011 10:00,8.5,,Oz\n"
      "C73,P2,CLOCK,-1,3/6/2011 16:20,8.5,900,Oz\n"
      "74,P1,\"CUP, RED\",24,3/7/2011 8:15,1.25,901,Oz\n");
  CHECK(test::format_entries(file.ratings) == "900/P1=4 900/P2=2 901/P1=24 ");
  CHECK(file.ratings.matrix().feedback() == Feedback::clicks);
  CHECK(file.skipped.null_id_count == 1);
  CHECK(test::require_value(file.time_error).option() == "date_order");
}

TEST_CASE("describe lists the detected layout") {
  const Description expected{{"separator", "semicolon"},
                             {"decimal_mark", "comma"},
                             {"title_rows", "1"},
                             {"header", "yes"},
                             {"columns", "3"},
                             {"user_column", "2 (user)"},
                             {"item_column", "1 (film)"},
                             {"rating_column", "3 (stars)"},
                             {"time_column", "none"}};
  CHECK(describe(read_text_file("My ratings\nfilm;user;stars\nx;a;2,5\n").layout) == expected);
}

TEST_CASE("the thread count changes neither the ratings nor the reported error", "[threads]") {
  const std::string text =
      make_rows(30'000, [](int i) { return fmt::format("user-{},{},{}\r", i % 211, i % 97, 1 + i % 5); }) +
      "\\N,1,1\n";
  const auto expected = read_text(text);
  CHECK(expected.repeated() == 30'000 - 211 * 97);
  for (const unsigned thread_count : {2U, 7U}) {
    CHECK(test::format_entries(read_text(text, {}, thread_count)) == test::format_entries(expected));
    test::check_error([&] { return read_text(fmt::format("{0}a,b,c\n{0}a,b\n", text), {}, thread_count); },
                      {parse_error, 30'002, 3, "columns"});
  }
}

TEST_CASE("published files give their known counts", "[data]") {
  using Counts = std::tuple<Offset, Index, Index>;
  const auto read_counts = [](const std::string& file, const ReadOptions& options = {}) {
    const auto ratings = read_ratings(test::get_data_path("data/raw/" + file), options);
    return Counts(ratings.size(), ratings.users().size(), ratings.items().size());
  };
  CHECK(read_counts("ml-100k.data") == Counts(100'000, 943, 1682));
  CHECK(read_counts("ml-latest-small.csv") == Counts(5000, 32, 2427));
  CHECK(read_counts("movietweetings-10k.dat") == Counts(10'000, 3794, 3096));
  CHECK(read_counts("filmtrust.txt") == Counts(35'494, 1508, 2071));
  CHECK(read_counts("amazon-music.csv") == Counts(5000, 2109, 275));
  CHECK(read_counts("lastfm.dat") == Counts(92'834, 1892, 17'632));
  CHECK(read_counts("book-crossing-part.csv") == Counts(39'268, 4287, 29'248));
  CHECK(read_counts("ciaodvd.txt", {.columns = {1, 2, 5, 6}, .times = true}) == Counts(1959, 1205, 98));
  for (const char* file : {"ciaodvd.txt", "jester-wide.csv"}) {
    CHECK(test::capture_error([&] { return read_counts(file); }).option() == "columns");
  }
}

}  // namespace read_test
