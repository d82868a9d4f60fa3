#include "sim/formats/tables/table_file.h"

#include "sim/formats/tables/time_column.h"
#include "tests/support/catch.h"

namespace hilsense::test {

namespace {

std::vector<double> numbers_in(const std::string& text, const Dialect& dialect = {}) {
  const TableFile table("log.csv", text, dialect);
  std::vector<double> numbers;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t column = 0; column < table.width(); ++column)
      numbers.push_back(table.number(row, column));
  }
  return numbers;
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      "t,a,b\n0,1.5,-2\n1,2.5,3e2\n", "0 1.5 -2\n1   2.5\t3e2", "t,a,b\ns,V,-\n0,1.5,-2\n1,2.5,300",
      "t;a;b\n0;1,5;-2\n1;2,5;300\n", "Bench run 7\n\nt;a;b;;\n;;;;\n0;1,5;-2;;\n\n1;2,5;300;;\n",
      "# t a b\n0 1.5 -2\n# pause\n1 2.5 300\n",
      "\"t\",\"a\",\"b\"\n\"0\",\"1,5\",\"-2\"\n\"1\",\"2,5\",\"300\"\n",
      "t\ta\tb\n[s]\t[V]\t[V]\n0\t1.5\t-2\n1\t2.5\t300\n");
  INFO(text);
  CHECK(numbers_in(text) == std::vector<double>{0, 1.5, -2, 1, 2.5, 300});
}

TEST_CASE("a broken or ambiguous table is refused with its line") {
  CHECK_THROWS_WITH(numbers_in("t,a,b\n0,1,2\n1,x,2\n2,1,2\n"),
                    contains("log.csv:3: 'x' in column 'a'"));
  CHECK_THROWS_WITH(numbers_in("t,a,b\nx,1,2\n1,1,2\n2,1,2\n"),
                    contains("log.csv:2: 'x' in column 't'"));
  CHECK_THROWS_WITH(numbers_in("a,b\n0,1\nx,2\n2,3\n3,4\n"),
                    contains("log.csv:3: 'x' in column 'a'"));
  CHECK_THROWS_WITH(numbers_in("0 1 2\n1 1\n2 1 2\n"), contains("log.csv:2: this row has 2 cells"));
  CHECK_THROWS_WITH(numbers_in("t,a\n0,inf\n1,2\n"), contains("not a finite number"));
  CHECK_THROWS_WITH(numbers_in("t,a,b\n0,1,2\n#N/A,1,2\n2,1,2\n"), contains("log.csv:3: '#N/A'"));
  CHECK_THROWS_WITH(numbers_in("just words\n"), contains("no rows of numbers"));
  CHECK_THROWS_WITH(numbers_in("t;a\n0;1.234\n1;2.500\n"), contains("decimals or thousands"));
  CHECK(numbers_in("t;a\n0;1.234\n", {0, ','}) == std::vector<double>{0, 1234});
}

TEST_CASE("a cell that is empty or says so is missing") {
  const std::string cell = GENERATE("", "nan", "NaN", "N/A", "null", "-");
  const std::vector<double> numbers = numbers_in("t,a,b\n0," + cell + ",2\n1,3,4\n");
  REQUIRE(numbers.size() == 6);
  CHECK(std::isnan(numbers[1]));
  CHECK(numbers[4] == 3);
}

TEST_CASE("Unix times in a table keep their nanoseconds") {
  const std::string text =
      GENERATE("time,a\n1403636579.758555392,1\n", "#timestamp [ns],a\n1403636579758555392,1\n",
               "t,a\n1403636579758555392,1\n", "date,a\n2014-06-24T19:02:59.758555392Z,1\n");
  const TableFile table("log.csv", text, {});
  CHECK(std::llround(read_times(table, {}, {}).ns.at(0)) == 1'403'636'579'758'555'392);
}

}  // namespace hilsense::test
