"""The parameters of the tuned GLSL kernels on each device. common.glsl and the kernels describe them."""

from .tools import Device

# "*" applies to every workload. The -plain sets use only f32 storage buffers.
TUNING = {
    "swiftshader": {
        "*": "LOAD=1",
        "matmul": "LOAD=2 SHARE=2 TM=32 TN=8 KU=8 ORDER=0",
        "matmul_odd": "LOAD=2 SHARE=2 TM=32 TN=8 KU=8 ORDER=0",
        "matvec": "ROWS=4 U=1",
        "conv2d": "LOAD=2 SHARE=2 TF=8 TH=4 TW=8",
        "softmax": "",
        "layernorm": "ROWS=64",
        "sum": "GROUPS=64 U=4",
        "gelu": "U=1 STEPS=512",
    },
    "lavapipe-old": {
        "*": "LOAD=3 FMA=1",
        "matmul": "PANEL=1 TN=8 JB=8 ROWS=512",
        "matmul_odd": "PANEL=1 TN=16 JB=8 ROWS=125",
        "matvec": "ROWS=16 U=1",
        "conv2d": "STORE=2 TF=8 TH=2 TW=8",
        "softmax": "STORE=2",
        "layernorm": "STORE=2 ROWS=64",
        "sum": "GROUPS=64 U=16",
        "gelu": "STORE=2 U=1 STEPS=512",
    },
}
TUNING["lavapipe-new"] = dict(TUNING["lavapipe-old"], conv2d="TF=8 TH=2 TW=4", matvec="ROWS=8 U=2", sum="GROUPS=64 U=4")
TUNING["swiftshader-plain"] = dict(
    TUNING["swiftshader"],
    matmul="SHARE=2 TM=32 TN=8 KU=8 ORDER=0",
    matmul_odd="LOAD=0 SHARE=2 TM=32 TN=8 KU=8 ORDER=0",
    conv2d="LOAD=0 SHARE=2 TF=16 TH=2 TW=8",
)
TUNING["lavapipe-old-plain"] = {
    **TUNING["lavapipe-old"],
    "*": "LOAD=1 FMA=1",
    "matmul": "TM=64 TN=8 KU=4 ORDER=1",
    "matmul_odd": "LOAD=0 TM=64 TN=4 KU=4 ORDER=1",
    "conv2d": "LOAD=0 TF=32 TH=2 TW=4",
    "softmax": "",
    "layernorm": "ROWS=64",
    "gelu": "U=1 STEPS=512",
}
TUNING["lavapipe-new-plain"] = {
    **TUNING["lavapipe-new"],
    "*": "LOAD=1 FMA=1",
    "matmul": "PANEL=1 TN=16 JB=8 ROWS=512",
    "matmul_odd": "LOAD=0 TM=32 TN=4 KU=4 ORDER=1",
    "conv2d": "LOAD=0 TF=16 TH=2 TW=4",
    "softmax": "",
    "layernorm": "ROWS=64",
    "gelu": "U=1 STEPS=512",
}

# Flattens the UNROLL loops and turns local arrays into values. lavapipe does this well itself.
FLATTEN = [
    "--skip-validation",
    "--merge-return",
    "--inline-entry-points-exhaustive",
    "--eliminate-dead-functions",
    "--ssa-rewrite",
    "--ccp",
    "--eliminate-dead-branches",
    "--eliminate-dead-code-aggressive",
    "--loop-unroll",
    "--ccp",
    "--simplify-instructions",
    "--eliminate-dead-branches",
    "--merge-blocks",
    "--scalar-replacement=0",
    "--scalar-replacement=0",
    "--ssa-rewrite",
    "--simplify-instructions",
    "--redundancy-elimination",
    "--eliminate-dead-code-aggressive",
    "--compact-ids",
]


def profile(device: Device, plain: bool) -> str:
    """Returns the key of TUNING that suits a device."""
    key = device.kind
    if key == "lavapipe":
        key += "-new" if device.api >= (1, 4) else "-old"
    return key + "-plain" if plain else key


def defines(device: Device, plain: bool, workload: str) -> dict[str, int]:
    table = TUNING[profile(device, plain)]
    words = f"SG={min(device.subgroup, 8)} {table['*']} {table[workload]}".split()
    return {key: int(value) for key, value in (word.split("=") for word in words)}
