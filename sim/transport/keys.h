// CURVE keys, each as the 40 characters of Z85 that ZeroMQ takes. A key's file is one line:
// `secret KEY` or `public KEY`.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace hilsense {

enum class KeyKind { secret, public_key };

struct ServerKeys {
  std::string secret;
  std::set<std::string> clients;  // public
};

struct ClientKeys {
  std::string secret;
  std::string server;  // public
};

/// Throws InputError if the file holds no key of that kind.
std::string read_key(const std::filesystem::path& path, KeyKind kind);

/// Writes NAME.key, which only its owner can read, and NAME.pub. Replaces neither.
void write_new_keys(const std::string& name);

std::string public_key_of(const std::string& secret);

}  // namespace hilsense
