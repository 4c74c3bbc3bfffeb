"""Cases of NNRT's operations with NumPy's answers, for the NNRT library and the .ms reader."""

from support.primitives import elementwise, layers, movement, reductions

CASES = [case for family in (elementwise, layers, movement, reductions) for case in family.cases()]
