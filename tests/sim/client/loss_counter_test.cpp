#include "sim/client/loss_counter.h"

#include "tests/support/catch.h"

namespace hilsense::test {
namespace {

TEST_CASE("a subscriber that joins late has lost nothing from before its first frame") {
  LossCounter late;
  CHECK(late.end_at(5) == 0);
  CHECK(late.add(7) == 0);
  CHECK(late.add(10) == 2);
  CHECK(late.end_at(12) == 1);
  CHECK(late.first() + late.received() + late.lost() == 12);
}

TEST_CASE("a subscriber from time zero is owed every frame, even of a topic that it never hears") {
  CHECK(LossCounter::from_zero().add(3) == 3);
  CHECK(LossCounter::from_zero().end_at(5) == 5);
}

}  // namespace
}  // namespace hilsense::test
