"""The one table that every benchmark adds its rows to."""

HEADER = "| Measure | Myna | Beside | Ratio |\n|---|---|---|---|"


def row(measure: str, myna: str, beside: str = "", ratio: str = "") -> None:
    print(f"| {measure} | {myna} | {beside} | {ratio} |", flush=True)


def lasting(seconds: float) -> str:
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds:,.1f} s" if seconds >= 2 else f"{seconds * 1000:,.{int(seconds < 0.1)}f} ms"


def faster(ours: float, theirs: float) -> str:
    """From two times."""
    times = max(ours, theirs) / min(ours, theirs)
    return f"{times:,.{(times < 20) + (times < 3)}f}× as {'fast' if ours <= theirs else 'slow'}"


def growth(
    measure: str, large: float, small: float, small_input: str = "with a tenth of the input"
) -> None:
    row(measure, lasting(large), f"{small_input}: {lasting(small)}", f"{large / small:.1f}×")
