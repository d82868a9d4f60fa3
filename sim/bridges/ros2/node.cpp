#include "sim/bridges/ros2/node.h"

#include <bit>

#include <dds/dds.h>

#include "sim/bridges/ros2/messages/cdr.h"
#include "sim/bridges/ros2/messages/definitions.h"
#include "sim/bridges/ros2/raw_type.h"

namespace hilsense::bridges::ros2 {
namespace {

constexpr std::string_view topic_prefix = "rt/";

using Qos = std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)>;

Qos qos_for(std::string_view type, bool is_reliable) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  const std::string hash = "typehash=" + type_hash(type) + ";";
  constexpr dds_data_representation_id_t plain_cdr = DDS_DATA_REPRESENTATION_XCDR1;
  dds_qset_userdata(qos.get(), hash.data(), hash.size());
  dds_qset_data_representation(qos.get(), 1, &plain_cdr);
  dds_qset_reliability(qos.get(),
                       is_reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, 0);
  dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
  return qos;
}

std::pair<dds_entity_t, const ddsi_sertype*> make_topic(dds_entity_t participant,
                                                        const std::string& name,
                                                        std::string_view type) {
  ddsi_sertype* raw = make_raw_type(dds_name(type));
  const dds_entity_t topic =
      dds_create_topic_sertype(participant, name.c_str(), &raw, nullptr, nullptr, nullptr);
  return {checked(topic, "make a topic"), raw};
}

std::array<std::uint8_t, 16> gid_of(dds_entity_t entity) {
  dds_guid_t guid{};
  dds_get_guid(entity, &guid);
  return std::bit_cast<std::array<std::uint8_t, 16>>(guid);
}

dds_publication_matched_status_t matches_of(dds_entity_t writer) {
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(writer, &status);
  return status;
}

std::uint32_t departures_from(dds_entity_t writer) {
  const dds_publication_matched_status_t matches = matches_of(writer);
  return matches.total_count - matches.current_count;
}

}  // namespace

void Publisher::settle() {
  if (overrun_ == 0 || is_full()) return;
  (departures_from(writer_) == departures_ ? lost_ : abandoned_) += overrun_.exchange(0);
}

void Publisher::send(std::string_view message) {
  settle();
  if (is_full() && overrun_++ == 0) departures_ = departures_from(writer_);
  RawSample* sample = make_raw_sample(type_, message);
  sample->token = token_;
  ++(dds_writecdr(writer_, sample) < 0 ? lost_ : sent_);
}

std::uint32_t Publisher::readers() const { return matches_of(writer_).current_count; }

Node::Node(const Network& network, std::string name)
    : domain_(network),
      name_(std::move(name)),
      waitset_(checked(dds_create_waitset(domain_.participant()), "wait")),
      offers_(checked(dds_create_reader(domain_.participant(), DDS_BUILTIN_TOPIC_DCPSPUBLICATION,
                                        nullptr, nullptr),
                      "discover publishers")) {
  watch(offers_);
  add_writer("ros_discovery_info", "rmw_dds_common/ParticipantEntitiesInfo", 1, true);
}

std::int32_t Node::add_writer(const std::string& dds_topic, const std::string& type, int depth,
                              bool is_latched) {
  const auto [topic, raw] = make_topic(domain_.participant(), dds_topic, type);
  const Qos qos = qos_for(type, true);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, depth);
  dds_qset_writer_data_lifecycle(qos.get(), false);
  if (is_latched) dds_qset_durability(qos.get(), DDS_DURABILITY_TRANSIENT_LOCAL);
  const dds_entity_t writer =
      checked(dds_create_writer(domain_.participant(), topic, qos.get(), nullptr), "publish");
  publishers_.emplace_back(writer, raw, depth);
  return writer;
}

Publisher& Node::advertise(const std::string& topic, const std::string& type, int depth,
                           bool is_latched) {
  writers_.push_back(add_writer(std::string(topic_prefix) + topic, type, depth, is_latched));
  is_announced_ = false;
  return publishers_.back();
}

void Node::subscribe(const std::string& topic, std::string_view type, bool is_reliable, Take take) {
  constexpr int most_waiting = 1000;
  const Qos qos = qos_for(type, is_reliable);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_ALL, 0);
  dds_qset_resource_limits(qos.get(), most_waiting, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED);
  const dds_entity_t own =
      make_topic(domain_.participant(), std::string(topic_prefix) + topic, type).first;
  const dds_entity_t reader =
      checked(dds_create_reader(domain_.participant(), own, qos.get(), nullptr), "subscribe");
  watch(reader);
  subscriptions_.push_back({reader, std::move(take)});
  is_announced_ = false;
}

void Node::watch(std::int32_t reader) const {
  checked(dds_waitset_attach(waitset_, dds_create_readcondition(reader, DDS_ANY_STATE), 0), "wait");
}

/// ROS learns of a node, and of what is its, from this message alone.
void Node::announce() {
  Cdr cdr;
  cdr.add(gid_of(domain_.participant()), std::uint32_t{1}, "/", name_);
  cdr.add(static_cast<std::uint32_t>(subscriptions_.size()));
  for (const Subscription& subscription : subscriptions_) cdr.add(gid_of(subscription.reader));
  cdr.add(static_cast<std::uint32_t>(writers_.size()));
  for (const dds_entity_t writer : writers_) cdr.add(gid_of(writer));
  publishers_.front().send(cdr.bytes());
  is_announced_ = true;
}

void Node::spin(std::int64_t patience_ns, const std::function<void(const Offer&)>& on_offer) {
  if (!is_announced_) announce();
  dds_waitset_wait(waitset_, nullptr, 0, patience_ns);
  const auto own_gid = gid_of(domain_.participant());
  dds_sample_info_t info{};
  for (void* loan = nullptr; dds_take(offers_, &loan, &info, 1, 1) > 0; loan = nullptr) {
    const auto& found = *static_cast<const dds_builtintopic_endpoint_t*>(loan);
    if (info.valid_data && std::string_view(found.topic_name).starts_with(topic_prefix) &&
        !std::ranges::equal(found.participant_key.v, own_gid)) {
      dds_reliability_kind_t kind = DDS_RELIABILITY_RELIABLE;
      dds_qget_reliability(found.qos, &kind, nullptr);
      on_offer({found.topic_name + topic_prefix.size(), found.type_name,
                kind == DDS_RELIABILITY_RELIABLE, info.instance_handle});
    }
    dds_return_loan(offers_, &loan, 1);
  }
  for (const Subscription& subscription : subscriptions_) {
    for (ddsi_serdata* sample = nullptr;
         dds_takecdr(subscription.reader, &sample, 1, &info, DDS_ANY_STATE) > 0;) {
      if (info.valid_data)
        subscription.take(static_cast<RawSample*>(sample)->bytes, info.publication_handle);
      ddsi_serdata_unref(sample);
    }
  }
}

std::uint64_t Node::lost_messages() const {
  std::uint64_t count = 0;
  for (const Subscription& subscription : subscriptions_) {
    dds_sample_lost_status_t status{};
    dds_get_sample_lost_status(subscription.reader, &status);
    count += status.total_count;
  }
  return count;
}

}  // namespace hilsense::bridges::ros2
