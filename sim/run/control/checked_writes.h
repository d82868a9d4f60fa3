#pragma once

#include "hilsense/v1/control.pb.h"
#include "sim/engine/inputs/inputs.h"

namespace hilsense {

/// A request's writes, which are all checked before any is carried out. They must outlive it.
class CheckedWrites {
 public:
  /// A write without a time gets `now_ns`, and none may lie after `latest_ns`. Throws InputError.
  CheckedWrites(const google::protobuf::RepeatedPtrField<v1::Write>& writes, Inputs& inputs,
                std::int64_t now_ns, std::int64_t latest_ns);

  /// `faults` holds the run's input faults.
  void carry_out(Tables faults, v1::Journal* journal) const;

 private:
  struct State {
    std::uint32_t variable;
    std::int64_t time_ns;
    std::vector<VariableInput::Piece> pieces;
  };

  void add(const v1::Write& write, std::int64_t latest_ns);

  const google::protobuf::RepeatedPtrField<v1::Write>& writes_;
  Inputs& inputs_;
  std::int64_t now_ns_;
  std::vector<State> states_;
  std::vector<std::vector<double>> converted_;
  std::map<std::uint32_t, std::size_t> latest_;  // each variable's place among them
};

}  // namespace hilsense
