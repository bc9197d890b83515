"""From generated source to machine code, by way of Numba and a cache on disk."""

import contextlib
import functools
import hashlib
import math
import os
import threading
from importlib.metadata import version
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
from platformdirs import user_cache_path

from tinygrad_edu.serialization.atomic import replacing

_lock = threading.Lock()
_loaded: dict[str, tuple[int, Any]] = {}  # the engine owns the code's memory


def cache_folder() -> Path:
    return Path(os.environ.get("TINYGRAD_EDU_CACHE") or user_cache_path("tinygrad_edu"))


def function_address(source: str, types: list[str]) -> int:
    """Where the compiled `epoch` is. A type is like "int64", or "float32*" for a buffer."""
    key = hashlib.sha256(f"{source}{types}{_surroundings()}".encode()).hexdigest()
    with _lock:
        if key not in _loaded:
            path = cache_folder() / f"{key}.bin"
            code = _read(path)
            if code is None:
                code = _compile(source, types)
                _write(path, code)
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _this_machine())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            _loaded[key] = engine.get_function_address("epoch"), engine
    return _loaded[key][0]


@functools.cache
def _surroundings() -> str:
    """Everything else that the machine code depends on."""
    ours = sorted(Path(__file__).parents[1].rglob("*.py"))
    cpu = (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name(),
        llvm.get_host_cpu_features().flatten(),
    )
    return str([cpu, version("numba"), version("llvmlite"), *(path.read_bytes() for path in ours)])


def _this_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, opt=2, jit=True)


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _read(path: Path) -> bytes | None:
    """A file that is missing, damaged or misnamed counts as absent, and is compiled again."""
    try:
        data = path.read_bytes()
    except OSError:
        return None
    return data[32:] if data[:32] == _checksum(path, data[32:]) else None


def _write(path: Path, code: bytes) -> None:
    with contextlib.suppress(OSError):  # with no cache, the next process only has to compile again
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(_checksum(path, code) + code)


def _compile(source: str, types: list[str]) -> bytes:
    module = _to_llvm(source, types)
    machine = _this_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.slp_vectorization = True  # Numba leaves this off, and short rows need it
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)  # type: ignore[no-any-return]


def _to_llvm(source: str, types: list[str]) -> Any:
    """Numba's front half. `numba.cfunc` would go on to make code that cannot be saved."""
    import numba
    from numba.core import compiler, compiler_lock, cpu, registry

    from tinygrad_edu.compiler.cpu import intrinsics, products, swapping

    names = vars(numba.types) | vars(intrinsics) | vars(products) | vars(swapping) | {"math": math}
    exec(source, names)
    parameters = [numba.types.CPointer(names[t[:-1]]) if t[-1] == "*" else names[t] for t in types]
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_rewrites = True
    flags.error_model, flags.fastmath = "numpy", cpu.FastMathOptions({"contract"})
    contexts = registry.cpu_target.typing_context, registry.cpu_target.target_context
    with compiler_lock.global_compiler_lock:
        result = compiler.compile_extra(
            *contexts, names["epoch"], parameters, numba.int64, flags, {}
        )
        module = llvm.parse_assembly(result.library.get_llvm_str())
    for function in module.functions:
        if function.name == result.fndesc.llvm_cfunc_wrapper_name:
            function.name = "epoch"
        elif not function.is_declaration:
            function.linkage = "internal"
    return module
