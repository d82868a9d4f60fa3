#include "sim/transport/message_pool.h"

#include "tests/support/catch.h"

namespace hilsense::test {

TEST_CASE("a pooled buffer is reused only once its message is gone") {
  MessagePool pool;
  pool.reserve(100'000, 1);
  zmq::message_t first = pool.make(100'000);
  const void* address = first.data();
  const zmq::message_t second = pool.make(100'000);
  CHECK(second.data() != address);
  first.rebuild();
  CHECK(pool.make(100'000).data() == address);
}

}  // namespace hilsense::test
