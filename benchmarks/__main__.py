"""Time lbpbook and its peers in one run: ``python -m benchmarks [SUITE...]``."""

import os
import platform
import warnings

import click
import cpuinfo
import numpy as np
import skimage

import lbpbook_ext

from . import (
    descriptors,
    family,
    features,
    images,
    interfaces,
    resources,
    scaling,
    table1,
    video,
    volumes,
)

SUITES = {
    "headline": images.headline,
    "threads": images.threads,
    "dtypes": images.dtypes,
    "content": images.content,
    "layouts": images.layouts,
    "operators": images.operators,
    "sizes": images.sizes,
    "avx2": images.avx2,
    "portable": images.portable,
    "pooling": descriptors.pooling,
    "descriptors": descriptors.later_descriptors,
    "family": family.family,
    "distances": descriptors.distances,
    "video": video.video,
    "volumes": volumes.volumes,
    "features": features.features,
    "command": interfaces.command,
    "start-up": interfaces.start_up,
    "dask": interfaces.dask,
    "table1": table1.table1,
    "scaling": scaling.scaling,
    "resources": resources.resources,
}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
def main(suites: tuple[str, ...]) -> None:
    """Run the named suites, or all of them. Leave the machine otherwise idle."""
    warnings.filterwarnings("ignore", "Applying `local_binary_pattern`")
    print(
        f"{cpuinfo.get_cpu_info().get('brand_raw')}, {os.cpu_count()} cores, "
        f"{lbpbook_ext.instruction_set()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, scikit-image {skimage.__version__}"
    )
    for name in suites or SUITES:
        print(f"\n{name}: {SUITES[name].__doc__}")
        for line in SUITES[name]():
            print(f"  {line}", flush=True)


if __name__ == "__main__":
    main()
