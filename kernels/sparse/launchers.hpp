// Each launcher queues its kernels and returns. A fault shows in hipGetLastError().
#pragma once

#include <hip/hip_runtime_api.h>

#include "kernels/sparse/carries.hpp"
#include "kernels/sparse/sweep/source.hpp"
#include "kernels/sparse/tiles/layout.hpp"

namespace clusterbench::kernels {

void multiply_csr_naive(const CsrProduct& product, hipStream_t stream);

/// The analysis for the product by tiles. There is a cut for each tile and for the end. Given
/// those, the arrays of the layout are filled.
void cut_into_tiles(const CsrProduct& product, int length, tiles::Cut* cuts, hipStream_t stream);
void describe_tiles(const CsrProduct& product, const tiles::Cut* cuts, const tiles::Layout& layout,
                    hipStream_t stream);

void multiply_csr_tiles(const CsrProduct& product, const tiles::Layout& layout,
                        const Carries& carries, hipStream_t stream);

/// For entries picked at random: 1 if none shortly before it needs the same cache line of x, or 0.
void sample_new_lines(const CsrProduct& product, std::uint8_t* is_new, int samples,
                      hipStream_t stream);

/// The analysis for the sweep. The marks give the layout its `starts` and `order`. There is a key
/// of 64 bits for each entry, and once they are sorted, they give it the rest.
void mark_slots(const CsrProduct& product, sweep::Mark* marks, hipStream_t stream);
void make_sweep_keys(const CsrProduct& product, const sweep::Layout& layout, void* keys,
                     hipStream_t stream);
void fill_sweep(const CsrProduct& product, const sweep::Layout& layout, const void* sorted_keys,
                hipStream_t stream);

void multiply_csr_sweep(const CsrProduct& product, const sweep::Layout& layout,
                        const Carries& carries, hipStream_t stream);

/// The last step of both those products.
void add_carries(const CsrProduct& product, const Carries& carries, hipStream_t stream);

void pack_entries(const Packing& packing, hipStream_t stream);

}  // namespace clusterbench::kernels
