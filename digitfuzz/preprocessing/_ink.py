"""Binary ink from a picture with even paper: threshold, polarity, specks."""

import numpy as np

from .._compile import compiled

_ENLARGED = 40  # pixels that a digit should span before it is thresholded
_SPECK = 0.04  # of the largest piece's area


@compiled
def otsu(grey: np.ndarray) -> tuple[float, float, float]:
    """Return Otsu's threshold, and the mean tones below and above it.

    The threshold lies midway between the two, so that it is the same for a negative.
    """
    pixels = grey.ravel()
    low, high = pixels[0], pixels[0]
    for value in pixels:
        low, high = min(low, value), max(high, value)
    if low == high:
        return low, low, low
    counts, sums = np.zeros(64), np.zeros(64)
    scale = 63.0 / (high - low)
    for value in pixels:
        if value > low:  # most pixels of a scan share the lowest bin, and would queue for it
            level = int((value - low) * scale + 0.5)
            counts[level] += 1
            sums[level] += value - low
    counts[0] += len(pixels) - counts.sum()
    total, n, below, best, dark, light = sums.sum(), 0.0, 0.0, -1.0, 0.0, 0.0
    for level in range(63):
        n, below = n + counts[level], below + sums[level]
        under, over = below / n, (total - below) / (len(pixels) - n)
        between = n * (len(pixels) - n) * (over - under) ** 2
        if between > best:
            best, dark, light = between, low + under, low + over
    return (dark + light) / 2, dark, light


@compiled
def pieces(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Label the 8-connected pieces from 1. Returns the labels and, by label, the areas."""
    height, width = mask.shape
    labels = np.zeros((height + 2, width + 2), np.int32)
    for y in range(height):
        for x in range(width):
            labels[y + 1, x + 1] = -1 if mask[y, x] else 0
    flat, row = labels.ravel(), width + 2
    stack = np.empty(mask.size, np.int32)
    areas = [0]
    for seed in range(len(flat)):
        if flat[seed] >= 0:
            continue
        label, area, depth = len(areas), 0, 1
        flat[seed], stack[0] = label, seed
        while depth:
            depth, area = depth - 1, area + 1
            here = stack[depth]
            for step in (-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1):
                if flat[here + step] < 0:
                    flat[here + step], stack[depth] = label, here + step
                    depth += 1
        areas.append(area)
    return labels[1:-1, 1:-1], np.array(areas)


@compiled
def bounds(mask: np.ndarray) -> tuple[int, int, int, int]:
    """Return top, bottom, left and right of the set pixels, as for slicing."""
    top, bottom, left, right = mask.shape[0], 0, mask.shape[1], 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x]:
                top, bottom, left, right = min(top, y), y + 1, min(left, x), max(right, x + 1)
    return top, bottom, left, right


@compiled
def _inkiness(mask: np.ndarray, area: int, edge: float) -> float:
    """How much one of two tones behaves like ink, given its area and its share of the border."""
    height, width = mask.shape
    labels, areas = pieces(mask)
    main = _keep(labels, areas == areas.max())
    top, bottom, left, right = bounds(main)
    spans = int(top == 0 and bottom == height) + int(left == 0 and right == width)
    corners = int(mask[0, 0]) + int(mask[0, -1]) + int(mask[-1, 0]) + int(mask[-1, -1])
    whole, share = areas.max() / area, area / mask.size
    if height >= 3 * width:  # a closely cropped 1 holds the corners and most of the border
        spans = int(bottom - top > 0.9 * height) + int(right - left > 0.9 * width)
        return 2 * whole + spans + share
    return whole + spans - corners - 2 * edge - 1.5 * share


@compiled
def ink_is_light(light: np.ndarray) -> bool:
    """Decide which tone of a thresholded picture is the ink.

    The tone that holds the border is paper. In a tight crop neither does, and ink may cover
    most of the picture; there the ink is the tone that forms one piece, reaches across and
    leaves the corners alone.
    """
    height, width = light.shape
    dark, area, on_edge, border = np.empty_like(light), 0, 0, 0
    for y in range(height):
        for x in range(width):
            outer = y == 0 or x == 0 or y == height - 1 or x == width - 1
            dark[y, x] = not light[y, x]
            area, on_edge, border = (
                area + light[y, x],
                on_edge + (outer & light[y, x]),
                border + outer,
            )
    edge = on_edge / border
    if min(edge, 1 - edge) < (0.1 if height < 3 * width else 1e-9):
        return edge < 0.5
    return _inkiness(light, area, edge) >= _inkiness(dark, light.size - area, 1 - edge)


@compiled
def _keep(labels: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    mask = np.empty(labels.shape, np.bool_)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            mask[y, x] = wanted[labels[y, x]]
    return mask


@compiled
def has_even_paper(grey: np.ndarray) -> bool:
    """Whether one threshold will do: most of the paper is within a narrow range of tones."""
    threshold, dark, light = otsu(grey)
    if dark == light:
        return True
    near = (light - dark) / 8
    close_dark, close_light, n_light = 0, 0, 0
    for value in grey.ravel():
        n_light += value > threshold
        close_dark += abs(value - dark) < near
        close_light += abs(value - light) < near
    if 2 * n_light > grey.size:
        return close_light > 0.7 * n_light
    return close_dark > 0.7 * (grey.size - n_light)


@compiled
def plain_ink(grey: np.ndarray) -> np.ndarray:
    """Return the ink of a float32 picture with even paper; nothing is set if it is blank."""
    threshold, dark, light = otsu(grey)
    height, width = grey.shape
    if dark == light:
        # One tone throughout is a blank, unless it has the shape of a closely cropped 1.
        return np.full((height, width), height >= 3 * width and width <= 8)
    sign = 1.0 if ink_is_light(grey > threshold) else -1.0
    depth = (grey - np.float32(threshold)) * np.float32(sign)
    top, bottom, left, right = bounds(depth > 0)
    factor = -(-_ENLARGED // max(bottom - top, right - left))
    crop = depth[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
    labels, areas = pieces(_enlarge_above_zero(crop, factor))
    return _keep(labels, areas > _SPECK * areas.max())


@compiled
def _enlarge_above_zero(depth: np.ndarray, factor: int) -> np.ndarray:
    """Threshold after bilinear enlargement, which keeps what grey edges know of the outline."""
    height, width = depth.shape
    wide = np.empty((height, width * factor), np.float32)
    for x in range(width * factor):
        at = min(max((x + 0.5) / factor - 0.5, 0.0), width - 1.0)
        near, far, share = int(at), min(int(at) + 1, width - 1), np.float32(at - int(at))
        for y in range(height):
            wide[y, x] = depth[y, near] + share * (depth[y, far] - depth[y, near])
    mask = np.empty((height * factor, width * factor), np.bool_)
    for y in range(height * factor):
        at = min(max((y + 0.5) / factor - 0.5, 0.0), height - 1.0)
        above, below, share = (
            wide[int(at)],
            wide[min(int(at) + 1, height - 1)],
            np.float32(at - int(at)),
        )
        for x in range(width * factor):
            mask[y, x] = above[x] + share * (below[x] - above[x]) > 0
    return mask
