#include "sim/bridges/ros2/domain.h"

#include <filesystem>
#include <set>
#include <system_error>

#include <arpa/inet.h>
#include <dds/dds.h>
#include <fmt/core.h>
#include <ifaddrs.h>
#include <linux/filter.h>
#include <net/if.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense::bridges::ros2 {
namespace {

/// Fast DDS nodes on this host announce its outside addresses alone, and Cyclone answers such a
/// node only if it has one itself. The packets still pass through loopback.
std::string any_outside_interface() {
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return "";
  std::string element;
  for (const ifaddrs* one = list; one != nullptr && element.empty(); one = one->ifa_next) {
    if (one->ifa_addr == nullptr || one->ifa_addr->sa_family != AF_INET ||
        (one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP)
      continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(one->ifa_addr)->sin_addr, text.data(),
              text.size());
    element = fmt::format(R"(<NetworkInterface address="{}"/>)", text.data());
  }
  freeifaddrs(list);
  return element;
}

// Without multicast, nodes are found by calling at each one's port, so a late one waits for the
// next round. Frequent heartbeats have a lost fragment sent again within a frame's period. Cyclone
// asks for an acknowledgement only after a pause as long as their interval, so with a longer one a
// fast topic would never get any.
std::string configuration(const Network& network) {
  const bool is_local = network.interface.empty() || network.interface == "lo";
  return fmt::format(
      R"(<General>
           <Interfaces><NetworkInterface name="{}"/>{}</Interfaces>
           <AllowMulticast>{}</AllowMulticast> {}
         </General>
         <Discovery>
           <ParticipantIndex>auto</ParticipantIndex>
           <MaxAutoParticipantIndex>119</MaxAutoParticipantIndex> {}
         </Discovery>
         <Internal>
           <HeartbeatInterval min="2ms" minsched="5ms">100us</HeartbeatInterval>
           <SocketReceiveBufferSize max="16MB"/>
         </Internal>)",
      is_local ? "lo" : network.interface, is_local ? any_outside_interface() : "",
      is_local ? "false" : "spdp",
      is_local ? "<MaxMessageSize>65000B</MaxMessageSize><FragmentSize>64000B</FragmentSize>" : "",
      is_local ? R"(<Peers><Peer address="127.0.0.1"/></Peers><SPDPInterval>500ms</SPDPInterval>)"
               : "");
}

/// Those that take from anyone, as Cyclone's do and those of other bridges to one peer do not.
std::set<int> udp_sockets() {
  std::set<int> sockets;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int number = std::stoi(entry.path().filename());
    int protocol = 0;
    socklen_t size = sizeof protocol;
    sockaddr_storage peer{};
    socklen_t peer_size = sizeof peer;
    if (getsockopt(number, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) == 0 &&
        protocol == IPPROTO_UDP &&
        getpeername(number, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0)
      sockets.insert(number);
  }
  return sockets;
}

/// Cyclone listens on every address, whatever its interface, so the kernel drops what comes in by
/// any other.
void confine(int socket, const Network& network) {
  std::array<sock_filter, 5> steps{
      {{BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(SKF_AD_OFF + SKF_AD_IFINDEX)},
       {BPF_JMP | BPF_JEQ | BPF_K, 2, 0, if_nametoindex("lo")},
       {BPF_JMP | BPF_JEQ | BPF_K, 1, 0, if_nametoindex(network.interface.c_str())},
       {BPF_RET | BPF_K, 0, 0, 0},
       {BPF_RET | BPF_K, 0, 0, UINT32_MAX}}};
  const sock_fprog filter{steps.size(), steps.data()};
  if (setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot keep DDS to its interface");
}

}  // namespace

void Network::check() const {
  if (interface.empty()) return;
  if (if_nametoindex(interface.c_str()) == 0 || interface.find_first_of("\"<&$,") != npos)
    throw InputError("--interface: this host has none called " + in_quotes(interface));
}

std::int32_t checked(std::int32_t result, const char* doing) {
  if (result < 0)
    throw std::runtime_error(fmt::format("DDS cannot {}: {}", doing, dds_strretcode(result)));
  return result;
}

Domain::Domain(const Network& network) {
  network.check();
  const auto id = static_cast<dds_domainid_t>(network.domain);
  const std::set<int> others = udp_sockets();
  domain_ = dds_create_domain(id, configuration(network).c_str());
  if (domain_ == DDS_RETCODE_PRECONDITION_NOT_MET)
    throw InputError(fmt::format("another bridge of this run is on domain {}", id));
  checked(domain_, "join the domain");
  try {
    for (const int socket : udp_sockets()) {
      if (!others.contains(socket)) confine(socket, network);
    }
    const std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)> qos(dds_create_qos(), dds_delete_qos);
    constexpr std::string_view mark_of_ros = "enclave=/;";
    dds_qset_userdata(qos.get(), mark_of_ros.data(), mark_of_ros.size());
    participant_ = checked(dds_create_participant(id, qos.get(), nullptr), "join the domain");
  } catch (...) {
    dds_delete(domain_);
    throw;
  }
}

Domain::~Domain() { dds_delete(domain_); }

}  // namespace hilsense::bridges::ros2
