"""The web dashboard: pages rendered by the hub, and a small script that keeps them current."""
