"""How a layer's settings show when it is printed."""


def settings(layer: object, *names: str) -> str:
    """``name=value`` for each of these attributes."""
    return ", ".join(f"{name}={getattr(layer, name)}" for name in names)


def unusual(layer: object, **defaults: object) -> str:
    """``, name=value`` for each attribute that is not at its default."""
    changed = [name for name, default in defaults.items() if getattr(layer, name) != default]
    return f", {settings(layer, *changed)}" if changed else ""
