"""Daily prices, and 17 technical indicators of them."""

from pathlib import Path

import pandas as pd
import talib
from _tabular import numbers, read_cells

_COLUMNS = ["high", "low", "close", "volume"]


def read_prices(path: Path) -> pd.DataFrame:
    """Return high, low, close and volume by date, adjusted for splits if the file allows."""
    cells = read_cells(path)
    cells = cells.set_axis(cells.iloc[0].str.lower().str.replace("_", " "), axis=1).iloc[1:]
    if missing := [name for name in ("date", *_COLUMNS) if name not in cells]:
        raise ValueError(f"{path}: its first line names no column {', '.join(missing)}")
    dates = pd.to_datetime(cells.date.str[:10], format="%Y-%m-%d", errors="coerce")
    for line in cells.index[dates.isna() | dates.duplicated()][:1]:
        raise ValueError(
            f"{path}: {line}: '{cells.date[line]}' is repeated, or not written as YYYY-MM-DD"
        )
    prices = numbers(cells.filter([*_COLUMNS, "adj close"]), path).set_axis(dates).sort_index()
    if "adj close" in prices:
        prices[_COLUMNS[:3]] = prices[_COLUMNS[:3]].mul(prices["adj close"] / prices.close, axis=0)
    return prices[_COLUMNS]


def indicators(prices: pd.DataFrame) -> pd.DataFrame:
    """Return Kim's twelve indicators and five of ours, each known at that day's close.

    All are free of the price's unit, since adjusted prices carry a factor from later splits.
    """
    high, low, close, volume = (prices[name] for name in _COLUMNS)
    k, d = talib.STOCHF(high, low, close, 14, 3)
    upper, _, lower = talib.BBANDS(close, 20)
    rose = close.diff() > 0
    return pd.DataFrame(
        {
            "stochastic %K": k,
            "stochastic %D": d,
            "slow %D": talib.SMA(d, 3),
            "momentum": talib.MOM(close, 4) / close,
            "rate of change": talib.ROC(close, 10),
            "Williams %R": talib.WILLR(high, low, close, 10),
            "A/D oscillator": (high - close.shift()) / (high - low).clip(lower=1e-3 * close),
            "5-day disparity": close / talib.SMA(close, 5),
            "10-day disparity": close / talib.SMA(close, 10),
            "price oscillator": 1 - talib.SMA(close, 10) / talib.SMA(close, 5),
            "CCI": talib.CCI(high, low, close, 14),
            "RSI": talib.RSI(close, 14),
            "MACD": talib.MACD(close)[0] / close,
            "up days in 12": rose.rolling(12).mean(),
            "Bollinger %b": (close - lower) / (upper - lower),
            "ATR over close": talib.ATR(high, low, close, 14) / close,
            "up-day volume": (volume * rose).rolling(12).sum() / volume.rolling(12).sum(),
        }
    )
