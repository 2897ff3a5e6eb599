"""Inputs that several property tests share."""

from hypothesis import strategies as st

TEXT = st.text(st.characters() | st.just("\ud800"), max_size=12)
_KEYS = st.sampled_from(["role", "content", "type", "text", "function", "name", "arguments", "id", "messages"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=6,
)


def made_of(*pieces):
    """Text that mixes a format's own marks with anything else."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=4), max_size=10).map("".join)
