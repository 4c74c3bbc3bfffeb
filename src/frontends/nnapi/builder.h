#pragma once

#include "frontends/nnapi/model.h"
#include "ops/emitter.h"

namespace nnferry::nnapi {

// What the lowering of one operation works with. Its operands have passed its signature, and the
// scalars that steer it are constants. Float16 operands are float32 here.
struct Builder : Emitter {
  // As the model declares them.
  const OperandType& declared(size_t input) const { return *input_types[input]; }
  const OperandType& declared_output(size_t output = 0) const { return *output_types[output]; }

  // These read the inputs in turn. Past the last, or if it is omitted, they give the default.
  TensorId Tensor() { return next < inputs.size() ? inputs[next++] : kNoTensor; }
  int32_t Int(int32_t otherwise = 0) { return Scalar(otherwise); }
  float Real() { return Scalar(0.0F); }
  bool Bool() { return Scalar(uint8_t{0}) != 0; }
  Result<Clamp> FusedActivation();

  // That the quantised outputs have the scale and zero point of an input.
  Status CheckKeepsScale(size_t input = 0) const;
  // Writes an output of the input's scale.
  Status YieldMoved(TensorId value, size_t input = 0) const;

  // Between the operation's layout and NHWC.
  TensorId FromLayout(TensorId image, bool nchw) const;
  TensorId ToLayout(TensorId image, bool nchw) const;
  // NNAPI has no tensors of rank 0: such a result is [1].
  TensorId WithRank(TensorId id) const;

  OperandTypes input_types;
  OperandTypes output_types;
  size_t next = 0;

 private:
  template <typename T>
  T Scalar(T otherwise) {
    const TensorId id = Tensor();
    return id == kNoTensor ? otherwise : graph[id].data.as<T>()[0];
  }
};

}  // namespace nnferry::nnapi
