#pragma once

namespace nnferry {

// The process's affinity mask is its main thread's: another thread may be pinned to one core.

// How many processors the process's mask holds.
int ProcessorsInAffinityMask();

// Gives the calling thread the process's mask, in place of the one that it inherited.
void AdoptProcessAffinity();

}  // namespace nnferry
