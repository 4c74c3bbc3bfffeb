// The arithmetic that reductions and pools share, on the words of kDomain. kKind is a fold.

const bool kIsFloat = kDomain == kFloatDomain;
const bool kAdds = kKind == kSumFold || kKind == kMeanFold;
const bool kSeeksGreatest = kKind == kMaxFold || kKind == kArgMaxFold;

uint EmptyFold() {
  if (kAdds) return 0u;
  if (kIsFloat) return floatBitsToUint(kSeeksGreatest ? -INFINITY : INFINITY);
  return uint(kSeeksGreatest ? kLeastInt : kGreatestInt);
}

// False if either is NaN.
bool Beats(uint a, uint b) {
  const uvec2 order = kSeeksGreatest ? uvec2(a, b) : uvec2(b, a);
  return kIsFloat ? uintBitsToFloat(order.x) > uintBitsToFloat(order.y) : int(order.x) > int(order.y);
}

uint Fold(uint total, uint value) {
  if (!kAdds) return Beats(value, total) ? value : total;
  return kIsFloat ? floatBitsToUint(uintBitsToFloat(total) + uintBitsToFloat(value)) : total + value;
}

// From the fold of `count` stored values.
uvec4 Conclude(uvec4 total, int count, int zero_point, float multiplier) {
  if (kIsFloat) return Clamped(uintBitsToFloat(total) * (kAdds ? multiplier : 1));
  if (kDomain != kQuantizedDomain) return total;
  if (kAdds) return Requantize(ivec4(total) - count * zero_point, vec4(multiplier), all.rounding);
  return Round(vec4(ivec4(total) - all.rounding.zero_point), all.rounding);
}
