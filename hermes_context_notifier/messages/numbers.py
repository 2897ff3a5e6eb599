"""Figures as every language shows them."""


def size(tokens: int) -> str:
    """A count of tokens, rounded: 950, 12K, 1.5M."""
    thousands = (tokens + 500) // 1000
    if tokens < 1000:
        return str(tokens)
    return f"{thousands}K" if thousands < 1000 else f"{tokens / 1e6:.1f}".removesuffix(".0") + "M"


def bar(share: float, width: int = 10, full: str = "▰", empty: str = "▱") -> str:
    """`share`, in percent, as a bar."""
    filled = min(width, round(share * width / 100))
    return full * filled + empty * (width - filled)
