#include "sim/wire/schema.h"

#include <unistd.h>

#include "sim/cli/commands.h"

namespace hilsense::cli {
namespace {

int schema(const Arguments& /*arguments*/) {
  if (isatty(STDOUT_FILENO) != 0)
    throw InputError(
        "the schema is binary; send it to a file, as in 'hilsense schema > hilsense.pb'");
  print(schema_bytes());
  return success;
}

}  // namespace

Command schema_command() {
  return {"schema",
          "",
          "Write the FileDescriptorSet of every message to standard output",
          "hilsense schema > hilsense.pb",
          {},
          schema};
}

}  // namespace hilsense::cli
