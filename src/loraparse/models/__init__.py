"""Model folders, their manifests and their base models."""
