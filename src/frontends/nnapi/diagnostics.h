#pragma once

#include "abi/nnapi/support_library.h"

namespace nnferry::nnapi {

class Compilation;

// Tells the callbacks that a client of the support library has registered, if there are any.
void ReportCompilation(const Compilation& compilation, int result, uint64_t nanoseconds) noexcept;
void ReportExecution(const Compilation& compilation, ExecutionMode mode, int result,
                     uint64_t nanoseconds, uint64_t run_nanoseconds) noexcept;
bool WantsExecutionReports();

// Fills in the functions that register callbacks and that read a report.
void BindDiagnostics(SupportFunctions& functions);

}  // namespace nnferry::nnapi
