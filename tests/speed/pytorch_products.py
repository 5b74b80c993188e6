"""Times 8192^3 products through PyTorch, which drives cuBLAS in its own way, to check `vendor`."""

import statistics
import time

import torch

SIDE = 8192
SECONDS = 1.2


def uniform(dtype):
    return (torch.rand(SIDE, SIDE, device="cuda", dtype=torch.float64) * 2 - 1).to(dtype)


def product(a, b):
    if a.dtype == torch.float8_e4m3fn:
        one = torch.ones((), device="cuda")
        return lambda: torch._scaled_mm(a, b.t(), one, one, out_dtype=torch.float32, use_fast_accum=True)
    if a.dtype == torch.bfloat16:
        return lambda: torch.mm(a, b.t(), out_dtype=torch.float32)
    # The layouts are those of `clusterbench matmul`.
    return (lambda: a.t() @ b) if a.dtype == torch.float32 else (lambda: a @ b.t())


def teraflops(multiply):
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    multiply()
    stop.record()
    stop.synchronize()
    return 2 * SIDE**3 / start.elapsed_time(stop) / 1e9


INPUTS = {
    "f32": lambda: uniform(torch.float32),
    "f64": lambda: uniform(torch.float64),
    "f64 widened from f32": lambda: uniform(torch.float32).double(),
    "bf16": lambda: uniform(torch.bfloat16),
    "fp8 from -7 to 7": lambda: torch.randint(-7, 8, (SIDE, SIDE), device="cuda").to(torch.float8_e4m3fn),
    "fp8, normal": lambda: torch.randn(SIDE, SIDE, device="cuda").to(torch.float8_e4m3fn),
}

for name, make in INPUTS.items():
    multiply = product(make(), make())
    teraflops(multiply)
    time.sleep(1)
    rates, end = [], time.monotonic() + SECONDS
    while time.monotonic() < end:
        rates.append(teraflops(multiply))
    print(f"{name}: first three runs {statistics.median(rates[:3]):.1f},", end=" ")
    print(f"sustained {statistics.median(rates[len(rates) // 2 :]):.1f} TFLOP/s")
