// Work on independent elements: making inputs, checking outputs, and the peer transport's sums and
// copies. A job has a `size()`, and is called with each index below that. It is written once, for
// the GPU and the CPU.
#pragma once

#include <variant>

#include "kernels/elements/checksum.hpp"
#include "kernels/elements/copy.hpp"
#include "kernels/elements/payload.hpp"
#include "kernels/elements/sums.hpp"
#include "kernels/math/mapping.hpp"
#include "kernels/sort/key_jobs.hpp"
#include "kernels/sparse/matrices/product_check.hpp"

namespace clusterbench {

using Generation =
    std::variant<MakeKeys, SampleKeys, CountKeys, MakeMathInput, MakePayload, MakeTerms, AddWords,
                 CopyPieces, MakeVector, MakeSawtooth, SumVector, AddScattered, MakeOffsets,
                 MakeColumns, MakeValues, SumPieces>;

/// These return a Tally.
using Inspection =
    std::variant<CheckKeys, CheckMapping, CheckPayload, Checksum, CheckSums, CheckProduct>;

/// The most partial tallies that an inspection writes.
inline constexpr int max_tallies = 4096;

}  // namespace clusterbench
