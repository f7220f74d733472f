"""Strips: five seats experiment on a sealed machine, and publish or hoard what they find."""
