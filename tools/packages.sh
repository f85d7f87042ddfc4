# shellcheck shell=bash
# Sourced by `run` and `test`: makes sure of the system packages that they need.

# Rust links with a C compiler, and the Vulkan loader finds a driver. Mesa's drivers include a software one.
BASE_PACKAGES=(gcc libc6-dev libvulkan1 mesa-vulkan-drivers)
# What winit loads to open a window under X11 or Wayland.
# shellcheck disable=SC2034 # Used by the scripts that source this one.
WINDOW_PACKAGES=(libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0)

# Installs whichever of the base packages and the named Debian packages are missing.
require_packages() {
    if ! command -v cargo >/dev/null; then
        echo "Halyard needs Rust 1.95 or later. Install it from https://rustup.rs and run this again." >&2
        exit 1
    fi
    # macOS and Windows come with Metal or Direct3D and a window system.
    if [[ $(uname -s) != Linux ]]; then
        return
    fi

    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "If what follows fails, install this system's versions of: ${BASE_PACKAGES[*]} $*" >&2
        return
    fi
    for package in "${BASE_PACKAGES[@]}" "$@"; do
        if [[ $(dpkg-query --show --showformat='${Status}\n' "$package" 2>/dev/null) != *"ok installed"* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi

    if (($(id -u) != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "Some system packages are missing. As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing missing system packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
    # One unreachable source fails the update, yet the packages may well come from another.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
