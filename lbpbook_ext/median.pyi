import numpy as np

TILE_ROWS: int

def median_filter(images: np.ndarray, size: int, out: np.ndarray) -> None: ...
