# Untested: this recipe has not been run with Spack.
# It builds a checkout, through `spack dev-build`; docs/install.md has the commands.
try:
    from spack_repo.builtin.build_systems.cmake import CMakePackage
except ImportError:
    pass  # before Spack 1.0, CMakePackage comes from spack.package

from spack.package import *


class Prentice(CMakePackage):
    """A profile explorer for the terminal, for CrayPat, Score-P, perf and other profilers."""

    has_code = False

    version("0.1.0")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for the runtime's demangler
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("cjson@1.7.13:")
    depends_on("libxml2@2.9.7:")
    depends_on("ncurses@6.1:")
    depends_on("otf2@2.3:")
    depends_on("sqlite@3.26:")
    depends_on("zlib-api")
    depends_on("zstd")
