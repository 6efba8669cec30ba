"""PyTorch on Kneecap's cases, for TorchBaseline.java. Cases come as JSON on stdin; each result is a line.

Every way that PyTorch has to do a case is checked against f32, and the fastest is reported. As for Kneecap's own
kernels, calls take turns among copies of the operands, and are replayed from a graph and timed by events.
"""
import sys

# Python puts the working folder first, where a stray torch.py or json.py would be run.
sys.path[:] = [folder for folder in sys.path if folder]

import itertools
import json

import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

DEVICE = "cuda"
TYPES = {"bf16": torch.bfloat16, "f16": torch.float16}
BACKENDS = {
    "flash": SDPBackend.FLASH_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
}
TOLERANCE = 0.05
ITERATIONS = 10


def draw(*sizes, dtype=torch.bfloat16, deviation=1.0):
    return torch.randn(*sizes, device=DEVICE, dtype=dtype) * deviation


def turns(case, *operands):
    return [operands] + [tuple(each.clone() for each in operands) for _ in range(case["copies"] - 1)]


def grouped(q, k, v, mask=None):
    """A KV head's query heads, as the tokens of one head."""
    return F.scaled_dot_product_attention(q.view(*k.shape[:2], -1, q.shape[-1]), k, v, mask).reshape(q.shape)


def gqa(q, k, v):
    return F.scaled_dot_product_attention(q.unsqueeze(2), k, v, enable_gqa=True).squeeze(2)


def on_each_backend(name, way):
    def on(backend):
        def call(copy):
            with sdpa_kernel(backend):
                return way(copy)

        return call

    return {f"{name} {key}": on(backend) for key, backend in BACKENDS.items()}


def attention(case):
    """Its KV is contiguous, since PyTorch's attention does not read pages."""
    shape, lengths, dtype = case["shape"], case["lengths"], TYPES[case["format"]]
    sizes = len(lengths), shape["kv_heads"], max(lengths), shape["head_size"]
    q = draw(len(lengths), shape["heads"], shape["head_size"], dtype=dtype)
    kv = turns(case, draw(*sizes, dtype=dtype, deviation=2.0), draw(*sizes, dtype=dtype))

    def one_by_one(way, copy, cast=lambda x: x):
        rows = ([q[i : i + 1]] + [x[i : i + 1, :, :n] for x in kv[copy]] for i, n in enumerate(lengths))
        return torch.cat([way(*map(cast, row)) for row in rows])

    exact = one_by_one(grouped, 0, torch.Tensor.float)
    if min(lengths) == max(lengths):
        ways = on_each_backend("gqa", lambda copy: gqa(q, *kv[copy]))
        return exact, ways | on_each_backend("grouped", lambda copy: grouped(q, *kv[copy]))

    def packed(x):
        return torch.cat([x[i, :, :n].transpose(0, 1) for i, n in enumerate(lengths)])

    mask = torch.arange(max(lengths), device=DEVICE) < torch.tensor(lengths, device=DEVICE).view(-1, 1, 1, 1)
    flat = turns(case, *map(packed, kv[0]))
    rows = torch.arange(len(lengths) + 1, device=DEVICE, dtype=torch.int32)
    starts = torch.tensor([0, *itertools.accumulate(lengths)], device=DEVICE, dtype=torch.int32)
    varlen = torch.ops.aten._flash_attention_forward
    ways = {"varlen flash": lambda copy: varlen(q, *flat[copy], rows, starts, 1, max(lengths), 0.0, False, False)[0]}
    ways |= on_each_backend("padded", lambda copy: grouped(q, *kv[copy], mask))
    return exact, ways | on_each_backend("looped", lambda copy: one_by_one(gqa, copy))


def matrix(outputs, inputs):
    return draw(outputs, inputs, deviation=inputs**-0.5)


def product(case):
    shape = case["shape"]
    x = draw(len(case["lengths"]), shape["inputs"])
    weights = turns(case, matrix(shape["outputs"], shape["inputs"]))

    def with_library(name):
        def call(copy):
            torch.backends.cuda.preferred_blas_library(name)
            try:
                return F.linear(x, *weights[copy])
            finally:
                torch.backends.cuda.preferred_blas_library("default")

        return call

    exact = F.linear(x.float(), weights[0][0].float())
    return exact, {"cuBLAS": with_library("cublas"), "cuBLASLt": with_library("cublaslt")}


def layer(case):
    """With stacked projections and the fused norm, as a careful user would write it."""
    shape, batch, context = case["shape"], len(case["lengths"]), case["lengths"][0]
    hidden, ffn, heads, kv_heads, size = (shape[name] for name in ("hidden", "ffn", "heads", "kv_heads", "head_size"))
    cache = [draw(batch, kv_heads, context, size, dtype=TYPES[case["format"].split("+")[1]]) for _ in "kv"]
    sizes = ((heads + 2 * kv_heads) * size, hidden), (hidden, heads * size), (2 * ffn, hidden), (hidden, ffn)
    operands = turns(case, draw(2, hidden), *(matrix(*each) for each in sizes), *cache)
    start = draw(batch, hidden, deviation=0.3)
    angles = (context - 1) * 5e5 ** -torch.arange(0, 1, 2 / size, device=DEVICE).repeat(2)
    cos, sin = angles.cos().to(start.dtype), angles.sin().to(start.dtype)

    def step(x, norms, qkv_weights, output_weights, gate_up_weights, down_weights, keys, values):
        qkv = F.linear(F.rms_norm(x, (hidden,), norms[0], 1e-5), qkv_weights).view(batch, -1, size)
        qk, v = qkv.split([heads + kv_heads, kv_heads], 1)
        first, second = qk.chunk(2, -1)
        q, k = (qk * cos + torch.cat([-second, first], -1) * sin).split([heads, kv_heads], 1)
        keys[:, :, -1], values[:, :, -1] = k, v
        x = x + F.linear(gqa(q.to(keys.dtype), keys, values).to(x.dtype).flatten(1), output_weights)
        gate, up = F.linear(F.rms_norm(x, (hidden,), norms[1], 1e-5), gate_up_weights).chunk(2, -1)
        return x + F.linear(F.silu(gate) * up, down_weights)

    exact = step(*(each.float() for each in (start, *operands[0])))
    return exact, {"graph": lambda copy: step(start, *operands[copy])}


def check(way, exact):
    error = ((way(0).float() - exact).abs().max() / exact.abs().max()).item()
    if not error <= TOLERANCE:
        raise RuntimeError(f"its error against f32 is {error:.3g}")


def ms_per_call(run, case, iterations):
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    times = []
    for _ in range(iterations):
        run()
        start.record()
        run()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / case["calls"])
    return times


def eager(way, case):
    def run():
        for call in range(case["calls"]):
            way(call % case["copies"])

    return run


def captured(way, case):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        eager(way, case)()
    return graph.replay


def results(case):
    exact, ways = {"attention": attention, "product": product, "layer": layer}[case["kernel"]](case)
    replays, failure = {}, None
    for path, way in ways.items():
        try:
            check(way, exact)
            replays[path] = captured(way, case)
        except RuntimeError as error:
            # A backend need not take every shape.
            failure = error
    if not replays:
        raise failure
    best = min(replays, key=lambda path: min(ms_per_call(replays[path], case, 2)))
    yield {"implementation": "torch", "path": "torch " + best, "ms": ms_per_call(replays[best], case, ITERATIONS)}
    if case["kernel"] == "layer":
        times = ms_per_call(eager(ways[best], case), case, ITERATIONS)
        yield {"implementation": "torch-eager", "path": "torch eager", "ms": times}


def main():
    cases = json.load(sys.stdin)
    if not torch.cuda.is_available():
        sys.exit(f"PyTorch {torch.__version__} sees no GPU")
    torch.manual_seed(1)
    # A side stream, as capturing needs its libraries to have run on one.
    with torch.no_grad(), torch.cuda.stream(torch.cuda.Stream()):
        for number, case in enumerate(cases):
            try:
                rows = list(results(case))
            except RuntimeError as error:
                rows = [{"skipped": str(error).partition("\n")[0]}]
            for row in rows:
                print("kneecap-result", json.dumps({"case": number, **row}), flush=True)
            torch.cuda.empty_cache()
    print("kneecap-result done", flush=True)


if __name__ == "__main__":
    main()
