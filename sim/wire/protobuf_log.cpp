#include "sim/wire/protobuf_log.h"

#include <iostream>

#include <google/protobuf/message.h>

namespace hilsense {

void silence_protobuf() {
#if GOOGLE_PROTOBUF_VERSION < 4022000  // later ones log through Abseil
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char* file, int line, const std::string& message) {
        if (level == google::protobuf::LOGLEVEL_FATAL)
          std::cerr << "error: Protobuf, at " << file << ':' << line << ": " << message << '\n';
      });
#endif
}

}  // namespace hilsense
