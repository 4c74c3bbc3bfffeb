// The bindings, constants and index arithmetic of every shader. PARAMETERS, if it is defined, names
// the structure of the shader's own parameters.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_spirv_intrinsics : require

#include "interface.h"

// SignedZeroInfNanPreserve for 32 bits: without it, a driver may assume that floats are finite.
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

#define CONSTANT(name, id) layout(constant_id = id) const int name = 1

layout(local_size_x_id = kThreadsId) in;
const int kThreads = int(gl_WorkGroupSize.x);
CONSTANT(kKind, kKindId);
CONSTANT(kDomain, kDomainId);
CONSTANT(kAccess, kAccessId);
CONSTANT(kRank, kRankId);
CONSTANT(kLanes, kLanesId);
CONSTANT(kSplit, kSplitId);
CONSTANT(kHasBias, kBiasId);
CONSTANT(kWide, kWideId);

layout(binding = kParametersBinding, std140) uniform Parameters {
  CommonParameters all;
#ifdef PARAMETERS
  PARAMETERS p;
#endif
};

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NAN uintBitsToFloat(0x7fc00000u)
const int kLeastInt = int(0x80000000u);
const int kGreatestInt = 0x7fffffff;
const ivec4 kQuad = ivec4(0, 1, 2, 3);

// Workgroups are numbered along two axes, since one may hold as few as 65535.
int Workgroup() { return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x); }
int Thread() { return int(gl_LocalInvocationID.x); }
int Invocation() { return Workgroup() * kThreads + Thread(); }

// For an index from 0 up. GPUs have no instruction that divides integers.
int Quotient(int index, Axis axis) {
  uint high, low;
  umulExtended(uint(index), uint(axis.magic), high, low);
  return int((high + uint(index)) >> axis.shift);
}

// Gives the position along the axis, and leaves the index of what lies outside it.
int Peel(inout int index, Axis axis) {
  const int rest = Quotient(index, axis);
  const int position = index - rest * axis.size;
  index = rest;
  return position;
}

int Offset(int map, int rank, int index) {
  int offset = all.maps[map].offset;
  for (int axis = 0; axis < rank - 1; ++axis) {
    offset += Peel(index, all.maps[map].axes[axis]) * all.maps[map].axes[axis].stride;
  }
  return offset + index * all.maps[map].axes[rank - 1].stride;
}

int Offset(int map, int index) { return Offset(map, all.maps[map].rank, index); }

bool Inside(int position, int size) { return uint(position) < uint(size); }

#include "tensors.glsl"
