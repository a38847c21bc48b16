"""Makes a release's npm packages, installers and Homebrew formula from the archives of `action/package.sh`.

Everything is written into the folder of the archives, and nothing is published.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
PROJECT = PACKAGING.parent
CRATE: dict[str, str] = tomllib.loads((PROJECT / "Cargo.toml").read_text())["package"]


@dataclass
class Platform:
    target: str
    # These two are as Node.js names them.
    system: str
    processor: str

    @property
    def archive(self) -> str:
        return f"lodemap-{self.target}.tar.gz"

    @property
    def npm_name(self) -> str:
        return f"lodemap-{self.system}-{self.processor}"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("x86_64-apple-darwin", "darwin", "x64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64"),
]
HOMEBREW_BLOCKS = {"darwin": "on_macos", "linux": "on_linux", "x64": "on_intel", "arm64": "on_arm"}
HOMEBREW_METHODS = """\
  def install
    bin.install "lodemap"
    generate_completions_from_executable(bin/"lodemap", "completions")
  end

  test do
    (testpath/"cookie.py").write "def parse_cookie(header): pass"
    assert_match "cookie.py", shell_output("#{bin}/lodemap locate parse the cookie")
  end
end
"""


def pack_for_npm(contents: Path, fields: dict[str, object], output: Path) -> None:
    manifest = {key: CRATE[key] for key in ("version", "description", "license")} | fields
    (contents / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    subprocess.run(["npm", "pack", "--silent", "--pack-destination", output], cwd=contents, check=True)


def write_platform_package(platform: Platform, folder: Path) -> None:
    fields: dict[str, object] = {"name": platform.npm_name, "os": [platform.system], "cpu": [platform.processor]}
    if platform.system == "linux":
        fields["libc"] = ["glibc"]
    with tempfile.TemporaryDirectory() as contents, tarfile.open(folder / platform.archive) as archive:
        archive.extractall(contents, filter="data")
        pack_for_npm(Path(contents), fields, folder)


def write_launcher_package(platforms: list[Platform], folder: Path) -> None:
    fields: dict[str, object] = {
        "name": "lodemap",
        "type": "module",
        "bin": {"lodemap": "lodemap.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {platform.npm_name: CRATE["version"] for platform in platforms},
    }
    with tempfile.TemporaryDirectory() as contents:
        for file in (PACKAGING / "npm/lodemap.js", PROJECT / "README.md", PROJECT / "LICENSE"):
            shutil.copy(file, contents)
        pack_for_npm(Path(contents), fields, folder)


def homebrew_formula(platforms: list[Platform], folder: Path, repository_url: str, release_url: str) -> str:
    lines = [
        "class Lodemap < Formula",
        '  desc "Shows where to look in a repository, what a change touches and why"',
        f'  homepage "{repository_url}"',
        f'  version "{CRATE["version"]}"',
        f'  license "{CRATE["license"]}"',
    ]
    for system in sorted({platform.system for platform in platforms} & HOMEBREW_BLOCKS.keys()):
        lines += ["", f"  {HOMEBREW_BLOCKS[system]} do"]
        for platform in platforms:
            if platform.system == system:
                lines += [
                    f"    {HOMEBREW_BLOCKS[platform.processor]} do",
                    f'      url "{release_url}/{platform.archive}"',
                    f'      sha256 "{hashlib.sha256((folder / platform.archive).read_bytes()).hexdigest()}"',
                    "    end",
                ]
        lines.append("  end")
    return "\n".join(lines) + "\n\n" + HOMEBREW_METHODS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds the archives")
    parser.add_argument("repository_url", help="the address of the repository whose release this is")
    arguments = parser.parse_args()
    folder: Path = arguments.folder.resolve()
    release_url = f"{arguments.repository_url}/releases/download/v{CRATE['version']}"
    platforms = [platform for platform in PLATFORMS if (folder / platform.archive).is_file()]
    if not platforms:
        sys.exit(f"{folder} has no archive; run action/package.sh first")

    for platform in platforms:
        write_platform_package(platform, folder)
    write_launcher_package(platforms, folder)
    for installer in ("install.sh", "install.ps1"):
        (folder / installer).write_text((PACKAGING / installer).read_text().replace("@RELEASE_URL@", release_url))
    (folder / "lodemap.rb").write_text(homebrew_formula(platforms, folder, arguments.repository_url, release_url))


if __name__ == "__main__":
    main()
