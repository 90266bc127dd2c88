"""Mesa's drivers, each made to compile for a GPU that is not there."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = "usr/lib/x86_64-linux-gnu"
PACKAGES = ["mesa-vulkan-drivers", "mesa-drm-shim", "libvulkan1", "vulkan-validationlayers"]

# For each family: its driver, the library that stands in for the kernel, and the variable that picks the model.
FAMILIES = {
    "amd": ("radeon", "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID"),
    "intel": ("intel", "libi915_shim.so", "VKP_INTEL_ID"),
    "adreno": ("freedreno", "libfreedreno_noop_drm_shim.so", "FD_GPU_ID"),
    "apple": ("asahi", "libasahi_noop_drm_shim.so", None),
    "nv": ("nouveau", "libnouveau_noop_drm_shim.so", "NOUVEAU_CHIPSET"),
    "lavapipe": ("lvp", None, None),
}
COMPILERS = [
    *("amd-polaris10", "amd-navi21", "amd-navi31"),
    *("intel-3e92", "intel-9a49", "intel-56a0"),
    *("adreno-630", "adreno-660", "adreno-740", "adreno-830"),
    *("apple", "nv-174", "lavapipe"),
]
INSTALLED_RADV = "installed-radv"

QUIET = {"MESA_SHADER_CACHE_DISABLE": "true", "NODEVICE_SELECT": "1"}


@dataclass(frozen=True)
class Driver:
    """What goes before a program's command line, and into its environment."""

    launcher: list[str]
    variables: dict[str, str]

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        environment = os.environ | QUIET | self.variables
        return subprocess.run([*self.launcher, *command], env=environment, capture_output=True, text=True, check=False)


def unpack_mesa(folder: Path) -> None:
    """Fetches Debian sid's Mesa from the mirror that apt uses, and installs nothing."""
    apt = folder / "apt"
    for part in ("lists/partial", "archives/partial", "empty"):
        (apt / part).mkdir(parents=True, exist_ok=True)
    (apt / "status").touch()
    mirrors = subprocess.check_output(["apt-get", "indextargets", "--format", "$(REPO_URI)"], text=True).split()
    mirror = next(uri for uri in mirrors if "security" not in uri)
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (apt / "sources.list").write_text(f"deb [signed-by={keyring}] {mirror} sid main\n")
    settings = {
        "Dir::Etc::SourceList": apt / "sources.list",
        "Dir::Etc::SourceParts": apt / "empty",
        "Dir::State::Lists": apt / "lists",
        "Dir::State::status": apt / "status",
        "Dir::Cache": apt,
        "Dir::Cache::archives": apt / "archives",
        "APT::Sandbox::User": "root",
        "Debug::NoLocking": "1",
    }
    command = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
    subprocess.run([*command, "update"], check=True)
    subprocess.run([*command, "install", "-y", "--download-only", "--no-install-recommends", *PACKAGES], check=True)
    for package in (apt / "archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "-x", package, apt / "root"], check=True)
    (apt / "root").rename(folder / "root")
    shutil.rmtree(apt)


def manifest_of(driver: str, root: Path) -> str:
    found = sorted((root / "usr/share/vulkan/icd.d").glob(f"{driver}_icd*.json"))
    if not found:
        raise FileNotFoundError(f"{root} has no Vulkan driver named {driver}")
    return str(found[0])


def unpacked_driver(name: str, root: Path, programs: Path) -> Driver:
    family, _, model = name.partition("-")
    driver, shim, variable = FAMILIES[family]
    libraries = root / LIBRARIES
    launcher = [str(libraries / "ld-linux-x86-64.so.2"), "--library-path", str(libraries)]
    if shim:
        launcher += ["--preload", str((programs if family == "intel" else libraries) / shim)]
    return Driver(launcher, {"VK_DRIVER_FILES": manifest_of(driver, root)} | ({variable: model} if variable else {}))


def installed_radv() -> Driver:
    return Driver([], {"VK_DRIVER_FILES": manifest_of("radeon", Path("/")), "RADV_FORCE_FAMILY": "navi21"})


def race_detector(root: Path) -> Driver:
    """lavapipe under a validation layer that is new enough to find races in shared memory."""
    lavapipe = unpacked_driver("lavapipe", root, root)
    other_checks = ("DESCRIPTOR_CHECKS", "POST_PROCESS_DESCRIPTOR_INDEXING", "BUFFERS_VALIDATION", "BUFFER_ADDRESS_OOB")
    variables = {f"VK_LAYER_GPUAV_{check}": "0" for check in other_checks} | {
        "VK_LAYER_PATH": str(root / "usr/share/vulkan/explicit_layer.d"),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_GPUAV_ENABLE": "1",
        "LP_NUM_THREADS": "1",
        "VKP_TEST_DEVICE": "llvmpipe",
        "VKP_TEST_VALIDATION": "0",
    }
    return Driver(lavapipe.launcher, lavapipe.variables | variables)
