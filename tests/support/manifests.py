from generate_manifests import PLUGIN, ROOT

__all__ = ["PLUGIN", "ROOT"]
