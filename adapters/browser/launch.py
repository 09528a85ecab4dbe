"""Where a Chromium is, and how to start it. Nothing here imports Playwright."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted

# Chromium heeds only the last such flag, so this first repeats what Playwright turns off.
_UNUSED_FEATURES = (
    "AvoidCorsURLLoaderRestartOnRedirect,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "AimEnabled,LensOverlay,MediaRouter,OptimizationHints,PaintHolding,Translate,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,AvoidUnnecessaryBeforeUnloadCheckSync,"
    # These build a frame for each navigation, and processes for a toolbar that no one sees.
    "RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,InitialWebUI,"
    "PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup"
)
CHROMIUM_ARGS = (
    f"--disable-features={_UNUSED_FEATURES}",
    "--kiosk",  # even without a screen, Chromium paints its tab strip
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    # Whatever slips past interception (a WebSocket, a preconnect, WebRTC) finds no network.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)

_NAMES = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
_IN_PLAYWRIGHT_FOLDER = (
    "chromium_headless_shell-*/*/chrome-headless-shell*",
    "chromium_headless_shell-*/*/headless_shell*",
    "chromium-*/*/chrome",
    "chromium-*/*/chrome.exe",
    "chromium-*/*/*.app/Contents/MacOS/*",
)
_OFF_PATH = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def find_browser(browser_path: str | None) -> str | None:
    """Return the program to run. A `browser_path` that is no program has no stand-in."""
    candidates = [os.path.expanduser(browser_path)] if browser_path else _usual_places()
    return next(filter(None, map(shutil.which, candidates)), None)


def _usual_places() -> Iterator[str]:
    yield from _NAMES
    for pattern in _IN_PLAYWRIGHT_FOLDER:
        yield from natsorted(map(str, _playwright_folder().glob(pattern)), reverse=True)
    yield from _OFF_PATH


def _playwright_folder() -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    variable, default = {
        "darwin": ("", "~/Library/Caches"),
        "win32": ("LOCALAPPDATA", "~/AppData/Local"),
    }.get(sys.platform, ("XDG_CACHE_HOME", "~/.cache"))
    return Path(os.environ.get(variable) or os.path.expanduser(default), "ms-playwright")
